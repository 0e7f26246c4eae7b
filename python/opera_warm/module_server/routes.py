"""Works out how a task would reach its Python, and so which module server can stand in for that."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.become.su import BecomeModule as Su
from ansible.plugins.become.sudo import BecomeModule as Sudo
from ansible.plugins.connection.local import Connection as Local
from ansible.plugins.connection.ssh import Connection as Ssh
from ansible.plugins.shell.sh import ShellModule as Sh

from opera_host.module import PLACEHOLDER

from .idle import Label

SHELL = "/bin/sh"
GREETING = "@^@@^^@@@^^^"

#: For `python -c`. It has few words, since a task's `pgrep -f` sees them. A terminal would garble the channel.
BOOTSTRAP = f'import os,sys;os.isatty(0)or os.write(1,b"{GREETING}")and exec(eval(sys.stdin.buffer.readline()))'

#: Runs before `become`, and prints the login's home between two NULs.
TELL_HOME = 'printf "\\0%s\\0" "$HOME"; '

#: Variables that Python or a library may read as it starts, so that setting them in a fork would come too late.
READ_AT_START = re.compile(
    r"(_*PYTHON|LC_|LD_|DYLD_|MALLOC_|GLIBC_|OPENSSL_|RES_).*|LANG|LANGUAGE|LOCPATH|TZ|TZDIR|HOME"
)

SSH_CONFIGS = ("~/.ssh/config", "/etc/ssh/ssh_config")

#: As it was before any operation added its own variables.
HELPER_ENVIRONMENT = dict(os.environ)


@dataclass(frozen=True)
class Route:
    label: Label
    python: str
    #: The command that starts a server, its folder and its environment.
    words: list[str]
    start_folder: str
    environment: dict[str, str]
    timeout: float
    #: The ssh command, up to the host. None on this machine.
    ssh: list[str] | None = None
    #: Where to run a module, if not where the server starts.
    folder: str | None = None

    def is_open(self) -> bool:
        """A server never logs in: Ansible does that, and reports what goes wrong."""
        return not self.ssh or tell_master(self.ssh, "check")

    def leave_if_silent(self) -> bool:
        """True if the host does not answer. The next ssh then logs in anew, and running sessions are left alone."""
        if self.ssh and self.is_open():
            try:
                succeeds([*self.ssh, "true"], self.timeout)
            except subprocess.TimeoutExpired:
                return tell_master(self.ssh, "stop")
        return False


def tell_master(ssh: list[str], order: str) -> bool:
    return succeeds([*ssh[:-1], "-O", order, ssh[-1]])


def succeeds(words: list[str], timeout: float | None = None) -> bool:
    nothing = subprocess.DEVNULL
    return subprocess.call(words, stdin=nothing, stdout=nothing, stderr=nothing, timeout=timeout) == 0


def is_supported(connection: Any) -> bool:
    """Exact types, since a project's own plugin may extend Ansible's or take its name."""
    return (
        type(connection) in (Local, Ssh)
        and type(connection._shell) is Sh
        and connection._play_context.executable == SHELL == constants.DEFAULT_EXECUTABLE
        and not constants.DEFAULT_KEEP_REMOTE_FILES
    )


def is_supported_become(become: Any, play_context: Any) -> bool:
    """A password would have to hold for longer than its task."""
    return type(become) in (Sudo, Su) and not become.get_option("become_pass", playcontext=play_context)


def become_method_in(command: str, connection: Any) -> str | None:
    """Ansible leaves `become` out for a user who would stay the same."""
    become = connection.become
    return become.name if become and become.success and become.success in command else None


def route_to(connection: Any, command: str, python: str, guest: str = "") -> Route:
    """`command` is what Ansible would give the connection. `guest` is the `become_user`, if that is unprivileged."""
    # Each command that `become` builds has a random word of its own.
    word = connection.become and connection.become.success
    same_command = command.replace(word, "") if word else command
    # A shell joins this to the quoted word that follows.
    command = command.replace(f"{SHELL} -c ", f"{SHELL} -c {shlex.quote(TELL_HOME)}", 1)
    operation = current_operation() if guest else ""
    environment = dict(os.environ) if guest else shared_environment()
    timeout = patience_with(connection)
    if type(connection) is Local:
        folder = os.fsdecode(connection.cwd or os.getcwd())
        # An unprivileged user may be unable to enter the operation's folder, but can be started in it.
        start_folder = folder if guest else "/"
        label = Label(digest(same_command, environment, start_folder, operation), "", guest, operation)
        words = [SHELL, "-c", command]
        return Route(label, python, words, start_folder, environment, timeout, folder=None if guest else folder)
    program, *arguments = ssh = ssh_command(connection)
    name = name_of_connection(ssh)
    label = Label(digest(same_command, environment, name, operation), name, guest, operation)
    batch = [program, "-o", "BatchMode=yes", *arguments]
    return Route(label, python, [*batch, command], os.getcwd(), environment, timeout, ssh=batch)


def patience_with(connection: Any) -> float:
    """In seconds, as long as Ansible waits for `become` to answer."""
    return 2 + float(connection._play_context.timeout or 10)


def current_operation() -> str:
    return os.environ.get("OPERA_JOB", "")


def own_variables() -> dict[str, str]:
    """Those of this operation alone."""
    return {
        name: text
        for name, text in os.environ.items()
        if HELPER_ENVIRONMENT.get(name) != text and not READ_AT_START.fullmatch(name)
    }


def shared_environment() -> dict[str, str]:
    return {**os.environ, **dict.fromkeys(own_variables(), PLACEHOLDER)}


def ssh_command(connection: Any) -> list[str]:
    """Ansible's own, up to the host, without the `sshpass` that an open connection has no need of."""
    program = connection.get_option("ssh_executable")
    connection.host = connection.get_option("host") or connection._play_context.remote_addr
    words = [os.fsdecode(word) for word in connection._build_command(program, "ssh", connection.host)]
    if words[0] == "sshpass":
        for descriptor in connection.sshpass_pipe:
            os.close(descriptor)
    return words[words.index(program) :]


def name_of_connection(ssh: list[str]) -> str:
    """The same words lead to another machine once a task has changed ssh's settings."""
    named = [ssh[index + 1] if word == "-F" else word[2:] for index, word in enumerate(ssh[:-1]) if word[:2] == "-F"]
    paths = [Path(os.path.expanduser(path)) for path in named or SSH_CONFIGS]
    return digest(ssh, [path.read_bytes() if os.access(path, os.R_OK) and path.is_file() else None for path in paths])


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
