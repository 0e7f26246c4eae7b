"""Makes a fork of the server into the Python that Ansible would have started, and runs Ansible's wrapper in it."""

from __future__ import annotations

import atexit
import gc
import io
import os
import platform
import signal
import sys
import tempfile
import threading
from types import ModuleType
from typing import NoReturn, TypedDict

from .channel import Channel
from .packages import Package, Packages
from .supervision import Streams, stop_session

#: A server is started with this as the value of each variable that differs between operations.
PLACEHOLDER = "(set for each task)"

#: In a wrapper, this name stands in for the package's text.
PACKAGE_VARIABLE = "_OPERA_PACKAGE"


class Task(TypedDict):
    """Comes with the wrapper, and like it may hold secrets."""

    #: The task's `environment`.
    environment: dict[str, str]
    #: The values for placeholders. `become` may have dropped or changed the variable.
    inherited: dict[str, str]
    #: The worker's TERM, which ssh would pass on with a terminal.
    term: str | None
    #: Whether the module is one of Ansible's own.
    is_builtin: bool


class Module:
    def __init__(self, packages: Packages, package: Package, task: Task, wrapper: bytes) -> None:
        self._packages = packages
        self._package = package
        self._task = task
        self._wrapper = wrapper

    def start(self, channel: Channel, streams: Streams, is_local: bool) -> bool:
        """True in the module's new process. In this one, False once the result has been sent."""
        pid = os.fork()
        if pid == 0:
            channel.close()
            streams.attach()
            self._set_environment(streams.terminal)
            return True
        # What is meant for the module's whole group must not cut the report short.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        try:
            status, stdout, stderr = streams.collect(pid, channel)
        except EOFError:
            # On another host, as with ssh, a terminal is hung up and a module without one is left to finish.
            if is_local:
                stop_session(pid)
            else:
                streams.hang_up(pid)
            raise
        channel.send(stdout + stderr, status=status, stdout_size=len(stdout))
        return False

    def run(self) -> None:
        """Returns or raises as a script does, so that Python closes the files and objects that a module left open."""
        self._packages.use(self._package)
        forget_cached_answers()
        sys.argv = [""]
        main = sys.modules["__main__"] = ModuleType("__main__")
        setattr(main, PACKAGE_VARIABLE, self._package.encoded)
        gc.enable()
        try:
            exec(compile(self._wrapper, "<stdin>", "exec", dont_inherit=True), vars(main))
            return
        except SystemExit as end:
            if not (self._task["is_builtin"] and isinstance(end.code, int)):
                raise
            ending: int | Exception = end.code
        except Exception as problem:
            ending = problem
        # Not while the exception is being handled, which a module's own hooks would notice.
        if isinstance(ending, int):
            exit_quickly(ending)
        modules_frames = ending.__traceback__ and ending.__traceback__.tb_next
        sys.excepthook(type(ending), ending.with_traceback(modules_frames), modules_frames)
        sys.exit(1)

    def _set_environment(self, terminal: str | None) -> None:
        task = self._task
        os.environ.update({name: text for name, text in task["inherited"].items() if os.getenv(name) == PLACEHOLDER})
        if terminal:
            if task["term"]:
                os.environ["TERM"] = task["term"]
            if "SSH_CONNECTION" in os.environ:
                os.environ["SSH_TTY"] = terminal
            if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.write_through:
                sys.stdout.reconfigure(line_buffering=True)
        # A shell would have passed on UTF-8, whatever this Python's locale is.
        for name, text in task["environment"].items():
            os.environb[name.encode()] = text.encode(errors="surrogateescape")


def forget_cached_answers() -> None:
    """The server's imports have asked for some, such as the host's name, which a task may have changed since."""
    tempfile.tempdir = None
    vars(platform).update(_uname_cache=None, _os_release_cache=None, _platform_cache={})


def exit_quickly(status: int) -> NoReturn:
    """Does what Python does at exit, short of freeing the objects that were inherited from the server."""
    try:
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        gc.collect()
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)
