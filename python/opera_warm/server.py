"""Talks to opera in JSON lines.

It first says {"ready": true} or {"unfit": reason}. Each request is a `Launch` with an `id`, and is answered by
{"id", "pid"} and later {"id", "status"}, or else by {"id", "declined": reason}, which promises that nothing began.
"""

from __future__ import annotations

import gc
import json
import os
import select
import signal
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .forking import Forker


class Channel:
    """Takes over stdin and stdout, so that nothing that Ansible prints or reads can disturb the protocol."""

    def __init__(self) -> None:
        self.requests = os.dup(0)
        self.replies = os.dup(1)
        self._partial_line = b""
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)

    def send(self, **message: object) -> None:
        os.write(self.replies, json.dumps(message).encode() + b"\n")

    def receive(self) -> list[bytes] | None:
        """The lines that have arrived whole, or None at the end."""
        data = os.read(self.requests, 65536)
        *lines, self._partial_line = (self._partial_line + data).split(b"\n")
        return lines if data else None


def serve(program: str) -> None:
    channel = Channel()
    # Collecting while importing only costs time, and afterwards it would make every fork copy the whole heap.
    gc.disable()
    try:
        from .warming import warm_up

        forker = warm_up(program)
        forker.private_files += [channel.requests, channel.replies]
        gc.freeze()
        # A playbook makes many short-lived containers, and few cycles.
        gc.set_threshold(50_000)
        gc.enable()
        forker.check()
    except (Exception, SystemExit) as problem:
        channel.send(unfit=str(problem) or type(problem).__name__)
        return
    channel.send(ready=True)
    answer_requests(channel, forker)
    # Nothing is left to tidy, and tearing the interpreter down is slow.
    os._exit(0)


def answer_requests(channel: Channel, forker: Forker) -> None:
    """Returns once the requests have ended and every playbook has too."""
    child_ended, wake = os.pipe()
    os.set_blocking(wake, False)
    forker.private_files += [child_ended, wake]
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)

    running: dict[int, int] = {}
    processors = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
    watched = [child_ended, forker.endings, channel.requests]
    while running or channel.requests in watched:
        readable, _, _ = select.select(watched, [], [])
        announced = read_endings(forker.endings) if forker.endings in readable else []
        for pid, status in [*announced, *(reap(child_ended) if child_ended in readable else [])]:
            if pid in running:
                channel.send(id=running.pop(pid), status=status)
        if channel.requests in readable:
            lines = channel.receive()
            if lines is None:
                watched.remove(channel.requests)
            for request in map(json.loads, lines or []):
                try:
                    pid = forker.start(request)
                except OSError as problem:
                    channel.send(id=request["id"], declined=str(problem))
                else:
                    running[pid] = request["id"]
                    channel.send(id=request["id"], pid=pid)
            if lines and len(running) < processors:
                forker.prepare_spare()


def read_endings(pipe: int) -> list[tuple[int, int]]:
    """Each line was written at once, and all that a pipe holds fits in one read."""
    return [(int(pid), int(status)) for pid, status in map(bytes.split, os.read(pipe, 65536).splitlines())]


def reap(wakeups: int) -> list[tuple[int, int]]:
    """The process ids and statuses of the forks that have exited."""
    os.read(wakeups, 4096)
    ended = []
    with suppress(ChildProcessError):
        while (child := os.waitpid(-1, os.WNOHANG))[0]:
            ended.append((child[0], os.waitstatus_to_exitcode(child[1])))
    return ended
