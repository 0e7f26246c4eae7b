"""Makes a fork of the helper into what a new ansible-playbook process would be."""

from __future__ import annotations

import atexit
import json
import logging
import multiprocessing
import os
import signal
import site
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn, TypedDict

from ansible import constants
from ansible.cli.playbook import main as ansible_playbook
from ansible.plugins.loader import callback_loader

from .memory import copy_heap_now

SAMPLE_PLAY = {
    "hosts": "all",
    "connection": "local",
    "gather_facts": False,
    "become": False,
    "strategy": "linear",
    "tags": ["always"],
    "tasks": [{"set_stats": {"data": {"seen": "{{ word }} {{ playbook_dir | basename }}"}}}],
}


class Launch(TypedDict):
    cwd: str
    args: list[str]
    env: dict[str, str]
    stdout: str
    stderr: str


class WaitingFork(NamedTuple):
    pid: int
    pipe: int

    def give(self, launch: Launch) -> int:
        with open(self.pipe, "wb") as pipe:
            pipe.write(json.dumps(launch).encode())
        return self.pid


class Forker:
    def __init__(self, program: str) -> None:
        #: Descriptors of the helper that a playbook must not inherit.
        self.private_files: list[int] = []
        self._program = program
        self._has_own_config = os.path.abspath("ansible.cfg") == constants.CONFIG_FILE
        self._installed = self._survey_installed()
        self._spare: WaitingFork | None = None
        #: A fork writes its process id and status here, as a line. Its exit then takes milliseconds more.
        self.endings, self._announce_ending = os.pipe()
        self.private_files.append(self.endings)

    def start(self, launch: Launch) -> int:
        """Returns the playbook's process id. After an OSError nothing has begun."""
        if self._survey_installed() != self._installed:
            raise OSError("Python packages, collections or Ansible's settings have changed")
        fork, self._spare = self._spare or self._fork(), None
        return fork.give(launch)

    def prepare_spare(self) -> None:
        """Makes the fork for the next playbook ahead of time, which pays while a processor is free."""
        with suppress(OSError):
            self._spare = self._spare or self._fork(copy_heap_now)

    def check(self) -> None:
        """Raises unless a fork runs a playbook, in its own folder and with its own variables."""
        folder = helper_folder() / "check"
        folder.mkdir()
        (folder / "play.json").write_text(json.dumps([SAMPLE_PLAY]))
        (folder / "hosts.json").write_text(json.dumps({"all": {"hosts": {"localhost": None}}}))
        report, log = folder / "report", folder / "log"
        report.touch()
        log.touch()
        launch = Launch(
            cwd=str(folder),
            args=["-i", "hosts.json", "-e", "word=hello", "play.json"],
            env={"OPERA_REPORT": str(report), "ANSIBLE_LOCAL_TEMP": str(folder)},
            stdout=os.devnull,
            stderr=str(log),
        )
        fork = self._fork(leave_no_trace)
        # A fork that has died already fails by its status.
        with suppress(BrokenPipeError):
            fork.give(launch)
        _, status = os.waitpid(fork.pid, 0)
        if status != 0 or "hello check" not in report.read_text():
            raise RuntimeError(f"its self-check failed. {log.read_text().strip()[-300:]}".strip())

    def _survey_installed(self) -> list[object]:
        """Changes when an operation installs something that a new process would notice while it starts."""
        paths = [*sys.path[1:], site.getusersitepackages()]
        if constants.CONFIG_FILE:
            paths.append(constants.CONFIG_FILE)
        collections = [os.path.join(path, "ansible_collections") for path in constants.COLLECTIONS_PATHS]
        return [
            *(os.path.exists(path) and os.stat(path).st_mtime_ns for path in paths),
            *map(os.path.isdir, collections),
        ]

    def _fork(self, prepare: Callable[[], None] = lambda: None) -> WaitingFork:
        sys.stdout.flush()
        sys.stderr.flush()
        receiving, sending = os.pipe()
        pid = os.fork() or self._run(receiving, sending, prepare)
        os.close(receiving)
        return WaitingFork(pid, sending)

    def _run(self, receiving: int, sending: int, prepare: Callable[[], None]) -> NoReturn:
        status = 1
        try:
            self._leave_helper([sending, *self.private_files])
            prepare()
            with open(receiving, "rb") as pipe:
                launch: Launch | None = json.loads(pipe.read() or "null")
            if launch is None:
                # The helper has ended, and had no playbook for this spare.
                os._exit(0)
            self._enter(launch)
            self._reset_ansible()
            sys.argv = [self._program, *launch["args"]]
            ansible_playbook()
        except SystemExit as end:
            if isinstance(end.code, str):
                print(end.code, file=sys.stderr)
            else:
                status = end.code or 0
        except BaseException:
            traceback.print_exc()
        finally:
            exit_quickly(status, self._announce_ending)

    def _leave_helper(self, descriptors: list[int]) -> None:
        os.setsid()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for descriptor in descriptors:
            os.close(descriptor)

    def _enter(self, launch: Launch) -> None:
        for descriptor, path in ((1, launch["stdout"]), (2, launch["stderr"])):
            with open(path, "ab") as file:
                os.dup2(file.fileno(), descriptor)
        os.chdir(launch["cwd"])
        os.environ.update(launch["env"])

    def _reset_ansible(self) -> None:
        """Redoes the little that Ansible makes for one process while it is imported."""
        os.makedirs(os.environ["ANSIBLE_LOCAL_TEMP"], exist_ok=True)
        constants.DEFAULT_LOCAL_TMP = tempfile.mkdtemp(prefix="ansible-local-", dir=os.environ["ANSIBLE_LOCAL_TEMP"])
        if self._has_own_config:
            constants.CONFIG_FILE = os.path.abspath("ansible.cfg")
        # Forks would share these, and one that was killed while holding a lock would block the rest.
        locks = getattr(sys.modules.get("ansible.executor.action_write_locks"), "action_write_locks", {})
        if locks:
            locks.update(dict.fromkeys(locks, multiprocessing.get_context("fork").Lock()))


def helper_folder() -> Path:
    """The helper's private folder. It may work in another: the copy of a project."""
    return Path(os.environ["OPERA_JOB"])


def leave_no_trace() -> None:
    """Keeps the self-check from the user's log, callbacks, fact cache and password scripts."""
    logging.disable()
    callback_loader.config = [str(Path(__file__).parent.parent / "callback_plugins")]
    callback_loader._clear_caches()
    constants.CALLBACKS_ENABLED, constants.DEFAULT_VAULT_IDENTITY_LIST = [], []
    constants.DEFAULT_VAULT_PASSWORD_FILE = constants.BECOME_PASSWORD_FILE = constants.CONNECTION_PASSWORD_FILE = None
    constants.DEFAULT_STDOUT_CALLBACK = "default"
    constants.CACHE_PLUGIN = "memory"


def exit_quickly(status: int, endings: int) -> NoReturn:
    """Does what Python does at exit, short of freeing every object."""
    try:
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os.write(endings, f"{os.getpid()} {status % 256}\n".encode())
    finally:
        os._exit(status)
