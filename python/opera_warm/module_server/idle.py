"""Keeps module servers between tasks, each of which Ansible runs in a worker process of its own."""

from __future__ import annotations

import fcntl
import json
import math
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

MOST_SERVERS = 32
#: Each takes one of the sessions that sshd allows a connection: ten, by default.
MOST_SERVERS_ON_A_CONNECTION = 4
MOST_NOTES = 200
MESSAGE_BYTES = 128 * 1024


class Label(NamedTuple):
    #: Servers with equal keys are interchangeable.
    key: str
    connection: str
    #: Set for a server of an unprivileged `become_user`: the user, and the operation that it ends with.
    guest: str
    operation: str


@dataclass
class Contents:
    #: With the descriptor of each one's channel; the one that was used last comes last.
    servers: list[tuple[Label, int]] = field(default_factory=list)
    notes: dict[str, tuple[str, float]] = field(default_factory=dict)


class IdleServers:
    """Their channels wait in a single message, on a pair of sockets that every fork of the helper inherits.

    So a channel is open in just one place. It closes, which ends its server, if the worker that has taken it is killed,
    and otherwise when the helper ends.
    """

    def __init__(self, lock: Path) -> None:
        self._lock = lock
        self._sender, self._receiver = socket.socketpair(type=socket.SOCK_DGRAM)
        self._sender.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MESSAGE_BYTES)
        self._receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, MESSAGE_BYTES)
        self._receiver.setblocking(False)

    def take(self, key: str) -> int | None:
        with self._open() as contents:
            found = [server for server in contents.servers if server[0].key == key]
            if not found:
                return None
            contents.servers.remove(found[-1])
            return found[-1][1]

    def take_all(self, test: Callable[[Label], bool]) -> list[int]:
        with self._open() as contents:
            taken = [descriptor for label, descriptor in contents.servers if test(label)]
            contents.servers = [server for server in contents.servers if server[1] not in taken]
            return taken

    def give_back(self, label: Label, descriptor: int) -> None:
        with self._open() as contents:
            servers = contents.servers
            servers.append((label, descriptor))
            neighbours = [server for server in servers if label.connection and server[0].connection == label.connection]
            for server in neighbours[:-MOST_SERVERS_ON_A_CONNECTION] or servers[:-MOST_SERVERS]:
                servers.remove(server)
                os.close(server[1])

    def note(self, subject: str, text: str) -> None:
        """Tells later workers something."""
        with self._open() as contents:
            contents.notes.pop(subject, None)
            contents.notes[subject] = (text, time.monotonic())

    def recall(self, subject: str) -> tuple[str | None, float]:
        """With its age in seconds."""
        with self._open() as contents:
            text, written = contents.notes.get(subject, (None, -math.inf))
            return text, time.monotonic() - written

    @contextmanager
    def _open(self) -> Iterator[Contents]:
        lock = os.open(self._lock, os.O_CREAT | os.O_RDWR, 0o600)
        contents = Contents()
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with suppress(BlockingIOError):
                message, descriptors, _, _ = socket.recv_fds(self._receiver, MESSAGE_BYTES, MOST_SERVERS)
                labels, contents.notes = json.loads(message)
                for label, descriptor in zip(labels, descriptors):
                    os.set_inheritable(descriptor, False)
                    contents.servers.append((Label(*label), descriptor))
            yield contents
            notes = dict(list(contents.notes.items())[-MOST_NOTES:])
            message = json.dumps([[label for label, _ in contents.servers], notes]).encode()
            # Losing them costs only time.
            with suppress(OSError):
                socket.send_fds(self._sender, [message], [descriptor for _, descriptor in contents.servers])
        finally:
            for _, descriptor in contents.servers:
                os.close(descriptor)
            os.close(lock)
