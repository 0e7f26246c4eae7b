"""Sends Ansible's modules, file transfers and housekeeping commands through module servers, where that is the same."""

from __future__ import annotations

import os
import re
import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.plugins.connection.local import Connection as Local
from ansible.plugins.connection.ssh import Connection as Ssh
from ansible.utils.display import Display

from opera_host.file_commands import run_file_command
from opera_host.module import Task

from .calls import ModuleCall, file_command, may_serve, module_call, start_command
from .client import Client, Declined, Lost, Outcome
from .idle import IdleServers
from .routes import (
    SHELL,
    Route,
    become_method_in,
    current_operation,
    is_supported,
    name_of_connection,
    own_variables,
    patience_with,
    route_to,
    ssh_command,
)

#: These start no program that could mind another user's processes, as `userdel` and `usermod` do.
FILE_MODULES = frozenset(
    ("blockinfile", "copy", "file", "find", "lineinfile", "ping", "replace", "setup", "slurp", "stat", "tempfile")
)

LOST = "The module server ended while it was running this task, which is not run again."


def wrap(owner: type, name: str, hook: Callable[..., Any]) -> None:
    """Replaces a method by `hook`, which is given the original first."""
    original = getattr(owner, name)

    def method(*args: Any, **keywords: Any) -> Any:
        return hook(original, *args, **keywords)

    setattr(owner, name, method)


def use_module_servers(lock: Path) -> Callable[[], None]:
    """Returns what to call when a playbook ends."""
    client = Client(IdleServers(lock))
    wrap(ActionBase, "_execute_module", execute_module)
    wrap(ActionBase, "_configure_module", configure_module)
    wrap(ActionBase, "_is_pipelining_enabled", is_pipelining_enabled)
    wrap(ActionBase, "_low_level_execute_command", execute_command)
    hooks = ConnectionHooks(client)
    for connection in (Local, Ssh):
        wrap(connection, "exec_command", hooks.exec_command)
        wrap(connection, "reset", hooks.reset)
    wrap(Ssh, "put_file", hooks.put_file)
    wrap(Ssh, "fetch_file", hooks.fetch_file)
    return hooks.end_guests


class Attempt:
    """Stays on an action while it tries a server. Ansible builds the module as ever, then takes it as pipelined."""

    call: ModuleCall | None = None


def execute_module(original: Any, action: Any, *args: Any, **keywords: Any) -> Any:
    if may_serve(action) and not keywords.get("wrap_async"):
        action.opera_attempt = Attempt()
        try:
            return original(action, *args, **keywords)
        except Declined:
            pass
        finally:
            action.opera_attempt = None
    return original(action, *args, **keywords)


def configure_module(original: Any, action: Any, *args: Any, **keywords: Any) -> Any:
    built = original(action, *args, **keywords)
    if attempt := getattr(action, "opera_attempt", None):
        attempt.call = module_call(action, built, is_sent_as_file=not action._is_pipelining_enabled("new"))
    return built


def call_of(action: Any) -> ModuleCall | None:
    attempt = getattr(action, "opera_attempt", None)
    return attempt.call if attempt else None


def is_pipelining_enabled(original: Any, action: Any, *args: Any, **keywords: Any) -> Any:
    return call_of(action) is not None or original(action, *args, **keywords)


def execute_command(original: Any, action: Any, cmd: str, *args: Any, **keywords: Any) -> Any:
    """Ansible wraps the server's command in `become` and a shell, as it would have wrapped the module's."""
    call = call_of(action)
    if call and keywords.get("in_data"):
        return original(action, call.start_command(), in_data=call)
    return original(action, cmd, *args, **keywords)


class ConnectionHooks:
    def __init__(self, client: Client) -> None:
        self._client = client

    def exec_command(
        self, original: Any, connection: Any, cmd: str, in_data: Any = None, sudoable: bool = True
    ) -> Outcome:
        if type(connection) is Ssh:
            self._mind_silence(connection)
        if isinstance(in_data, ModuleCall):
            return self._run_module(connection, cmd, in_data)
        if sudoable:
            self.end_guests()
        elif is_supported(connection):
            with suppress(Declined):
                return self._run_housekeeping(connection, cmd, in_data or b"")
        outcome: Outcome = original(connection, cmd, in_data=in_data, sudoable=sudoable)
        return outcome

    def put_file(self, original: Any, connection: Any, in_path: Any, out_path: Any) -> Any:
        return self._transfer(self._client.put_file, original, connection, in_path, out_path)

    def fetch_file(self, original: Any, connection: Any, in_path: Any, out_path: Any) -> Any:
        return self._transfer(self._client.fetch_file, original, connection, in_path, out_path)

    def reset(self, original: Any, connection: Any) -> Any:
        """Ends them all, since `meta: reset_connection` may see other settings than the tasks did."""
        self.end_guests()
        self._client.end_servers(lambda _: True, wait=False)
        return original(connection)

    def end_guests(self, but: str = "") -> None:
        """A user who has a process cannot be changed or removed."""
        operation = current_operation()
        self._client.end_servers(lambda label: label.operation == operation and label.guest not in ("", but), wait=True)

    def _mind_silence(self, connection: Any) -> None:
        """A server's session keeps ControlPersist from closing a connection that has died while it was idle."""
        # A task's commands come in quick succession, and looking for each would slow them.
        if time.monotonic() < getattr(connection, "opera_trusted_until", 0):
            return
        connection.opera_trusted_until = time.monotonic() + patience_with(connection)
        name = name_of_connection(ssh_command(connection))
        python, quiet_seconds = self._client.idle.recall(name)
        if python and quiet_seconds > patience_with(connection):
            if self._login_route(connection).leave_if_silent():
                self._client.end_servers(lambda label: label.connection == name, wait=False)
            self._client.idle.note(name, python)

    def _run_module(self, connection: Any, command: str, call: ModuleCall) -> Outcome:
        if not (call.is_builtin and call.name in FILE_MODULES):
            self.end_guests(but=call.guest)
        route = route_to(connection, command, call.python, call.guest)
        is_ssh = type(connection) is Ssh
        task = Task(
            environment=call.environment,
            inherited={} if is_ssh else own_variables(),
            term=os.environ.get("TERM"),
            is_builtin=call.is_builtin,
        )
        has_terminal = is_ssh and call.is_sent_as_file and connection.get_option("use_tty")
        terminal_from = (become_method_in(command, connection) or "ssh") if has_terminal else None
        try:
            outcome = self._client.run_module(route, call.package, call.wrapper, task, terminal_from)
        except Lost:
            if is_ssh:
                raise AnsibleConnectionFailure(LOST) from None
            return 1, b"", LOST.encode()
        Display().vvv(f"The module server ran {call.name}.", host=connection._play_context.remote_addr)
        if is_ssh:
            self._client.idle.note(route.label.connection, call.python)
        return outcome

    def _run_housekeeping(self, connection: Any, command: str, stdin: bytes) -> Outcome:
        """Ansible runs these as the user who logged in, and without a terminal."""
        match = re.fullmatch(rf"{SHELL} -c '([^']*) && sleep 0'", command)
        known = file_command(match[1]) if match else None
        if type(connection) is Local:
            printed = known and run_file_command(*known)
            if printed is None:
                raise Declined
            return 0, os.fsencode(printed), b""
        if not command.startswith(f"{SHELL} -c '"):
            raise Declined
        route = self._login_route(connection)
        printed = known and self._client.run_file_command(route, *known)
        if printed is not None:
            return 0, os.fsencode(printed), b""
        try:
            return self._client.run_command(route, [SHELL, "-c", command], stdin)
        except Lost:
            raise AnsibleConnectionFailure(LOST) from None

    def _transfer(self, copy: Any, original: Any, connection: Any, source: Any, target: Any) -> Any:
        """Copying again does no harm, so any failure is left for Ansible to meet and to report."""
        if is_supported(connection) and os.path.isabs(source) and os.path.isabs(target):
            with suppress(Declined, Lost, OSError):
                copy(self._login_route(connection), os.fsdecode(source), os.fsdecode(target))
                return 0, b"", b""
        return original(connection, source, target)

    def _login_route(self, connection: Any) -> Route:
        """Such work names no Python, so it uses the one that last ran a module over this connection."""
        python, _ = self._client.idle.recall(name_of_connection(ssh_command(connection)))
        if python is None:
            raise Declined
        command = f"{start_command(python, {})} && sleep 0"
        return route_to(connection, f"{SHELL} -c {shlex.quote(command)}", python)
