"""Feeds quick modules to Python over SSH, in one round trip instead of five, unless the user has chosen either way."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.action import ActionBase
from ansible.plugins.connection import ConnectionBase

#: A pipelined module has no terminal, whose hang-up is what ends it on a host when we stop. These end by themselves.
QUICK_ACTIONS = frozenset(
    (
        "blockinfile",
        "copy",
        "file",
        "gather_facts",
        "lineinfile",
        "ping",
        "replace",
        "setup",
        "slurp",
        "stat",
        "template",
    )
)

SETTINGS = ("ansible_pipelining", "ansible_ssh_pipelining")
SSH_OPTIONS = ("ssh_args", "ssh_common_args", "ssh_extra_args")
SSH_CONFIGS = ("~/.ssh/config", "/etc/ssh/ssh_config")


def pipeline_quick_modules() -> None:
    is_enabled = ActionBase._is_pipelining_enabled
    update_vars = ConnectionBase.update_vars

    # After this call every task has the variable, so it no longer shows what the user has set.
    def note_choice_and_update_vars(connection: Any, variables: dict[str, Any]) -> None:
        connection.opera_may_pipeline = not any(name in variables for name in SETTINGS)
        update_vars(connection, variables)

    def is_enabled_or_safe(action: Any, module_style: str, wrap_async: bool = False) -> bool:
        if is_enabled(action, module_style, wrap_async):
            return True
        return module_style == "new" and not wrap_async and is_safe_to_pipeline(action)

    ConnectionBase.update_vars = note_choice_and_update_vars
    ActionBase._is_pipelining_enabled = is_enabled_or_safe


def is_safe_to_pipeline(action: Any) -> bool:
    connection = action._connection
    # sudo and su may insist on a terminal.
    if connection.become or constants.DEFAULT_KEEP_REMOTE_FILES or action._task.delegate_to:
        return False
    if not getattr(connection, "opera_may_pipeline", False) or is_configured():
        return False
    if action._task.action.removeprefix("ansible.builtin.") not in QUICK_ACTIONS:
        return False
    # On localhost there is no round trip to save, and with PYTHONUNBUFFERED set Python reads stdin byte by byte.
    return type(connection).__module__.endswith(".ssh") and not may_force_terminal(connection)


def is_configured() -> bool:
    return any(name.upper() in os.environ for name in SETTINGS) or mentions(constants.CONFIG_FILE, b"pipelining")


def may_force_terminal(connection: Any) -> bool:
    """On a terminal, Python would wait for ever for the end of its input."""
    options = " ".join(connection.get_option(name) or "" for name in SSH_OPTIONS)
    if re.search(r"(?<!\S)-\w*t|(?i:RequestTTY)", options):
        return True
    return any(mentions(os.path.expanduser(path), b"requesttty") for path in SSH_CONFIGS)


def mentions(path: str | None, word: bytes) -> bool:
    try:
        return path is not None and word in Path(path).read_bytes().lower()
    except OSError:
        return False
