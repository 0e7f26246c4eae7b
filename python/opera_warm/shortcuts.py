"""Spares a playbook's process work whose outcome is already known."""

from __future__ import annotations

import threading
import time
from collections import deque
from types import SimpleNamespace
from typing import Any

from ansible import constants
from ansible.cli.playbook import PlaybookCLI
from ansible.plugins import strategy
from ansible.plugins.loader import vars_loader

from .searches import has_users_folder

#: How late a worker that died, or a request to stop, may be noticed.
LONGEST_WAIT_SECONDS = 0.05


def wake_on_results() -> None:
    """A strategy looks for results a thousand times a second, which takes the processor from the task it waits for."""
    arrived = threading.Event()

    class Results(deque[Any]):
        def append(self, result: Any) -> None:
            super().append(result)
            arrived.set()

    def sleep(seconds: float) -> None:
        if seconds == constants.DEFAULT_INTERNAL_POLL_INTERVAL:
            arrived.wait(LONGEST_WAIT_SECONDS)
            arrived.clear()
        else:
            time.sleep(seconds)

    strategy.deque = Results
    strategy.time = SimpleNamespace(**{**vars(time), "sleep": sleep})


def build_parser_once(program: str) -> None:
    """The command line's parser depends on the settings alone."""
    sample = PlaybookCLI([program])
    sample.init_parser()

    def init_parser(cli: Any) -> None:
        cli.parser = sample.parser

    PlaybookCLI.init_parser = init_parser


def reuse_own_vars_plugins() -> None:
    """Before 2.16 they are found and set up again six times for each task. Those of a user are left to that."""
    load_all = vars_loader.all
    own: list[Any] = []

    def load_all_unless_known(**keywords: Any) -> Any:
        if keywords or has_users_folder(vars_loader):
            return load_all(**keywords)
        if not own:
            own.extend(load_all())
        return iter(own)

    vars_loader.all = load_all_unless_known
