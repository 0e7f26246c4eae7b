"""Makes requests of module servers. opera_host/server.py describes the conversation."""

from __future__ import annotations

import hashlib
import os
import select
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from opera_host.channel import Channel
from opera_host.module import Task

from .idle import IdleServers, Label
from .routes import Route, current_operation
from .starting import start_server

#: A command's status, stdout and stderr.
Outcome = tuple[int, bytes, bytes]

FAREWELL_SECONDS = 5
#: How long a server that did not come up is not tried again.
RETRY_SECONDS = 60


class Declined(Exception):
    """Nothing has begun, so Ansible's own way is safe."""


class Lost(Exception):
    """The server ended after it was given its work, which therefore may have begun."""


class Client:
    def __init__(self, idle: IdleServers) -> None:
        self.idle = idle

    def run_module(
        self, route: Route, package: bytes, wrapper: bytes, task: Task, terminal_from: str | None
    ) -> Outcome:
        is_local = route.ssh is None
        request = {
            "kind": "module",
            "digest": hashlib.sha256(package).hexdigest(),
            "folder": route.folder,
            "terminal_from": terminal_from,
            "is_local": is_local,
        }
        with self._ask(route, request, package) as (channel, reply), adopting(reply["pid"] if is_local else None):
            channel.send(wrapper, **task)
            return receive_outcome(channel)

    def run_command(self, route: Route, words: list[str], stdin: bytes) -> Outcome:
        with self._ask(route, {"kind": "command"}) as (channel, _):
            channel.send(stdin, words=words)
            return receive_outcome(channel)

    def run_file_command(self, route: Route, name: str, arguments: list[str]) -> str | None:
        with self._ask(route, {"kind": "file_command", "name": name, "arguments": arguments}) as (_, reply):
            printed: str | None = reply["printed"]
            return printed

    def put_file(self, route: Route, source: str, target: str) -> None:
        """Like sftp, gives a new file the permissions of the original, less the umask."""
        with open(source, "rb") as file, self._ask(route, {"kind": "put"}) as (channel, _):
            channel.send(path=target, mode=os.fstat(file.fileno()).st_mode & 0o777)
            channel.send_file(file)
            channel.receive()

    def fetch_file(self, route: Route, source: str, target: str) -> None:
        with self._ask(route, {"kind": "fetch"}) as (channel, _):
            channel.send(path=source)
            mode = channel.receive()[0]["mode"] & 0o777 | 0o200
            with open(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
                channel.receive_file(file)

    def end_servers(self, test: Callable[[Label], bool], wait: bool) -> None:
        for descriptor in self.idle.take_all(test):
            with socket.socket(fileno=descriptor) as channel, suppress(OSError):
                channel.shutdown(socket.SHUT_WR)
                select.select([channel], [], [], FAREWELL_SECONDS if wait else 0)

    @contextmanager
    def _ask(
        self, route: Route, request: dict[str, Any], package: bytes = b""
    ) -> Iterator[tuple[Channel, dict[str, Any]]]:
        """Lends the channel of a server that has accepted the request, with its answer."""
        for descriptor in self._candidates(route):
            channel = Channel(descriptor, descriptor)
            reply = None
            try:
                reply = offer(channel, request, package)
                yield channel, reply
            except BaseException as problem:
                channel.close()
                if not isinstance(problem, (OSError, EOFError, ValueError)):
                    raise
                if reply is not None:
                    raise Lost from problem
            else:
                self.idle.give_back(route.label, descriptor)
                return
        raise Declined

    def _candidates(self, route: Route) -> Iterator[int]:
        """Idle servers, which may have ended or be out of date, and then a new one."""
        key = route.label.key
        yield from iter(lambda: self.idle.take(key), None)
        _, since_failure = self.idle.recall(key)
        if since_failure < RETRY_SECONDS or not route.is_open():
            return
        try:
            descriptor = start_server(route)
        except (OSError, EOFError):
            pass
        else:
            yield descriptor
        self.idle.note(key, "no server works here")


def offer(channel: Channel, request: dict[str, Any], package: bytes) -> dict[str, Any]:
    channel.send(**request)
    reply, _ = channel.receive()
    if reply.get("needs_package"):
        channel.send(package)
        reply, _ = channel.receive()
    return reply


def receive_outcome(channel: Channel) -> Outcome:
    reply, printed = channel.receive()
    return reply["status"], printed[: reply["stdout_size"]], printed[reply["stdout_size"] :]


@contextmanager
def adopting(pid: int | None) -> Iterator[None]:
    """Counts a process of this machine among the operation's, for src/runners/process/reaper.ts to find."""
    marker = Path(current_operation(), f"adopted.{int(pid)}") if pid and current_operation() else None
    if marker:
        marker.touch()
    try:
        yield
    finally:
        if marker:
            marker.unlink(missing_ok=True)
