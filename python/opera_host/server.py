"""Answers one request at a time on stdin and stdout, until they close.

Whatever may hold a secret (arguments, results, files) is handled by a fork that ends with the request. That fork first
says that it is ready, and only then is given its work. So if a channel closes before "ready", nothing has begun: this
is how a server that is out of date, or that cannot do what is asked, says so.
"""

from __future__ import annotations

import gc
import os
import select
import subprocess
import sys
from typing import Any, cast

from .channel import Channel
from .file_commands import run_file_command
from .freshness import Freshness
from .module import Module, Task
from .packages import Package, Packages
from .supervision import Streams

#: As long as an idle SSH connection is kept.
IDLE_SECONDS = 60


def main(python: str, login_home: str) -> None:
    """`python` is the path that Ansible would run, and `login_home` what HOME was before `become`."""
    # A wrapper, or a relative path, may choose differently for each task.
    search_path = os.environ.get("PYTHONPATH") or "/"
    if python != sys.executable or not all(map(os.path.isabs, search_path.split(os.pathsep))):
        return
    gc.disable()
    module = Server(login_home).serve()
    if module is None:
        os._exit(0)
    module.run()


class Server:
    def __init__(self, login_home: str) -> None:
        self._channel = Channel(os.dup(0), os.dup(1))
        with open(os.devnull, "r+b") as nothing:
            for number in range(3):
                os.dup2(nothing.fileno(), number)
        self._freshness = Freshness(login_home)
        self._packages = Packages()
        self._first_folder = os.getcwd()
        # Staying would keep a file system busy, but after `become` there may be no way back.
        if os.access(self._first_folder, os.X_OK):
            os.chdir("/")

    def serve(self) -> Module | None:
        """Returns a module in that module's process, and None in any other whose work is done."""
        channel = self._channel
        channel.send()
        while select.select([channel.reader], [], [], IDLE_SECONDS)[0]:
            request, _ = channel.receive()
            if request["kind"] == "file_command":
                channel.send(printed=run_file_command(request["name"], request["arguments"]))
                continue
            if not self._freshness.holds():
                break
            package = self._fetch_package(request["digest"]) if request["kind"] == "module" else None
            pid = os.fork()
            if pid == 0:
                return self._handle(request, package)
            if os.waitpid(pid, 0)[1] != 0:
                break
        return None

    def _fetch_package(self, digest: str) -> Package:
        package = self._packages.get(digest)
        if package is None:
            self._channel.send(needs_package=True)
            package = self._packages.add(digest, self._channel.receive()[1])
        return package

    def _handle(self, request: dict[str, Any], package: Package | None) -> Module | None:
        os.setsid()
        self._enter_folder(request.get("folder"))
        streams = Streams(request["terminal_from"]) if package else None
        self._channel.send(ready=True, pid=os.getpid())
        work, data = self._channel.receive()
        if package and streams:
            module = Module(self._packages, package, cast(Task, work), data)
            return module if module.start(self._channel, streams, request["is_local"]) else None
        if request["kind"] == "command":
            done = subprocess.run(work["words"], input=data, capture_output=True)
            self._channel.send(done.stdout + done.stderr, status=done.returncode, stdout_size=len(done.stdout))
        elif request["kind"] == "put":
            with open(os.open(work["path"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, work["mode"]), "wb") as copy:
                self._channel.receive_file(copy)
            self._channel.send()
        else:
            with open(work["path"], "rb") as original:
                self._channel.send(mode=os.fstat(original.fileno()).st_mode & 0o777)
                self._channel.send_file(original)
        return None

    def _enter_folder(self, wanted: str | None) -> None:
        """A server that is given folders was started in the root. If it found itself elsewhere, `become` chose that."""
        if wanted and self._first_folder == "/":
            os.chdir(wanted)
            if "PWD" in os.environ:
                os.environ["PWD"] = os.getcwd()
        elif os.getcwd() != self._first_folder:
            os.chdir(self._first_folder)
