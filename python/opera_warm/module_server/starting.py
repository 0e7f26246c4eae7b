"""Starts a module server with the command that would have started a module, and sends it its code."""

from __future__ import annotations

import os
import select
import socket
import subprocess
import time
from pathlib import Path

import opera_host
from opera_host.channel import Channel

from .routes import GREETING, Route

MOST_PREAMBLE_BYTES = 64 * 1024

#: In the order in which they import each other.
HOST_FILES = (
    "__init__",
    "channel",
    "file_commands",
    "freshness",
    "polling",
    "packages",
    "supervision",
    "module",
    "server",
)

#: Imports the files, without the working folder on the search path, and leaves no name behind for a module to meet.
LOADER = """
if sys.version_info < (3, 8):
    sys.exit(1)
sys.path[:] = filter(None, sys.path)
for name, source in FILES:
    module = sys.modules[name] = type(sys)(name)
    module.__package__ = "opera_host"
    exec(compile(source, name, "exec"), vars(module))
modules = [sys.modules.pop(name) for name, _ in FILES]
module.main(PYTHON, LOGIN_HOME)
"""

FILES = [
    (f"opera_host.{name}".removesuffix(".__init__"), Path(opera_host.__path__[0], f"{name}.py").read_text())
    for name in HOST_FILES
]


def start_server(route: Route) -> int:
    """Returns the descriptor of its channel. Raises OSError or EOFError if it does not come up."""
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            spawn_detached(route, theirs.fileno())
        home = login_home_in(read_to_greeting(ours, route.timeout))
        channel = Channel(ours.fileno(), ours.fileno())
        program = f"FILES = {FILES!r}\nPYTHON = {route.python!r}\nLOGIN_HOME = {home!r}\n{LOADER}"
        channel.write(f"{program!a}\n".encode())
        channel.receive()
        return ours.detach()


def spawn_detached(route: Route, channel: int) -> None:
    """Other operations will use the server, so it must not be among the processes that end when this one is stopped."""
    pid = os.fork()
    if pid == 0:
        try:
            subprocess.Popen(
                route.words,
                stdin=channel,
                stdout=channel,
                stderr=subprocess.DEVNULL,
                cwd=route.start_folder,
                env=route.environment,
                start_new_session=True,
            )
        finally:
            os._exit(0)
    os.waitpid(pid, 0)


def read_to_greeting(channel: socket.socket, seconds: float) -> bytes:
    """`become` and the user's shell may print first."""
    deadline = time.monotonic() + seconds
    tail = b""
    while not tail.endswith(GREETING.encode()):
        if not select.select([channel], [], [], max(0, deadline - time.monotonic()))[0]:
            raise TimeoutError
        chunk = channel.recv(4096)
        if not chunk:
            raise EOFError
        tail = tail[-MOST_PREAMBLE_BYTES:] + chunk
    return tail


def login_home_in(preamble: bytes) -> str:
    """Raises EOFError if it is not there."""
    parts = preamble.split(b"\0")
    if len(parts) < 3:
        raise EOFError
    return os.fsdecode(parts[-2])
