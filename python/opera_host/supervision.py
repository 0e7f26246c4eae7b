"""Gives a module's process the streams that sshd or Ansible would have, and collects what it prints."""

from __future__ import annotations

import fcntl
import os
import select
import signal
import termios
import time
from contextlib import suppress

from .channel import CHUNK_BYTES, Channel

#: How long a module that is being stopped is given before each signal. At first opera signals it, if it may.
STOPPING = ((0.5, signal.SIGINT), (1.0, signal.SIGKILL))


class Streams:
    """Made by the leader of a new session, whose end hangs up the terminal as the end of an SSH session does."""

    def __init__(self, terminal_from: str | None) -> None:
        """`terminal_from` is the last program that would have passed a terminal on: ssh, su or sudo."""
        self.terminal: str | None = None
        # su starts a session that has no controlling terminal.
        self._is_controlling = terminal_from in ("ssh", "sudo")
        # sudo takes its terminal back before it ends, so the hang-up misses a module's background jobs.
        self._takes_back = terminal_from == "sudo"
        if terminal_from:
            master, slave = os.openpty()
            if self._is_controlling:
                fcntl.ioctl(slave, termios.TIOCSCTTY, 0)
            self.terminal = os.ttyname(slave)
            self._ours, self._modules = [master], [slave] * 3
        else:
            (stdin, nothing), (out, stdout), (errors, stderr) = os.pipe(), os.pipe(), os.pipe()
            os.close(nothing)
            self._ours, self._modules = [out, errors], [stdin, stdout, stderr]

    def attach(self) -> None:
        """In the module's process."""
        if self.terminal:
            os.setpgid(0, 0)
        if self._is_controlling:
            self._take_foreground()
        for number, descriptor in enumerate(self._modules):
            os.dup2(descriptor, number)
        for descriptor in {*self._ours, *self._modules}:
            os.close(descriptor)

    def collect(self, pid: int, channel: Channel) -> tuple[int, bytes, bytes]:
        """The module's status as a shell gives it, its stdout and its stderr. Raises EOFError if the worker goes."""
        if not self.terminal:
            for descriptor in self._modules:
                os.close(descriptor)
        child_ended, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)

        printed = {descriptor: bytearray() for descriptor in self._ours}
        unfinished = list(self._ours)
        status = status_if_ended(pid)
        while status is None or unfinished:
            # Pipes are read until every process has closed them, but a terminal only until the module has ended.
            timeout = 0 if self.terminal and status is not None else None
            readable, _, _ = select.select([*unfinished, child_ended, channel.reader], [], [], timeout)
            if not readable:
                break
            if channel.reader in readable:
                raise EOFError
            if child_ended in readable:
                os.read(child_ended, 4096)
                status = status_if_ended(pid) if status is None else status
            for descriptor in set(unfinished).intersection(readable):
                chunk = os.read(descriptor, CHUNK_BYTES)
                printed[descriptor] += chunk
                if not chunk:
                    unfinished.remove(descriptor)
        if self._takes_back:
            # The module may have taken the terminal away.
            with suppress(OSError):
                self._take_foreground()
        stdout, stderr, *_ = [*map(bytes, printed.values()), b""]
        return status or 0, stdout, stderr

    def hang_up(self, pid: int) -> None:
        """Signals the module's group itself, which the end of a terminal that does not control it would miss."""
        if self.terminal:
            # The module may not have made its group yet.
            with suppress(OSError):
                os.setpgid(pid, pid)
            os.killpg(pid, signal.SIGHUP)

    def _take_foreground(self) -> None:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])
        os.tcsetpgrp(self._modules[0], os.getpgrp())
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def status_if_ended(pid: int) -> int | None:
    ended, status = os.waitpid(pid, os.WNOHANG)
    if not ended:
        return None
    return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def stop_session(pid: int) -> None:
    """Ends the module `pid` and what it has started, and then this process."""
    for seconds, number in STOPPING:
        deadline = time.monotonic() + seconds
        with suppress(ChildProcessError):
            while status_if_ended(pid) is None and time.monotonic() < deadline:
                time.sleep(0.02)
        os.killpg(0, number)
