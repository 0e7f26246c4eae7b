"""Fact gathering looks ten times a second whether its threads have measured the mounts, which takes milliseconds."""

from __future__ import annotations

import sys
import time
from types import SimpleNamespace

POLL_SECONDS = 0.002


def quicken_fact_polling() -> None:
    """Its time limit goes by the clock, so only the waiting changes."""
    facts = sys.modules.get("ansible.module_utils.facts.hardware.linux")
    if facts and vars(facts).get("time") is time:
        vars(facts)["time"] = SimpleNamespace(**{**vars(time), "sleep": lambda _: time.sleep(POLL_SECONDS)})
