"""Reports a playbook's tasks, failures and stats to opera, as JSON lines in the file named by OPERA_REPORT."""

from __future__ import annotations

import datetime
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ansible.executor.stats import AggregateStats
from ansible.plugins.callback import CallbackBase

HIDDEN = "The details are hidden because the task sets no_log."


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "opera_report"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        # Taken out of the environment, so that an ansible-playbook started by a task reports nothing.
        self._path = os.environ.pop("OPERA_REPORT", None)
        self.disabled = self._path is None
        self._matched_plays = 0
        self._stats_so_far = AggregateStats()
        self._has_unsent_stats = False

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._matched_plays += 1

    def v2_playbook_on_no_hosts_matched(self) -> None:
        self._matched_plays -= 1

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self._report_unsent_stats()
        self._report("task", name=task.get_name().strip())

    def v2_playbook_on_handler_task_start(self, task: Any) -> None:
        self.v2_playbook_on_task_start(task, False)

    def v2_runner_on_ok(self, result: Any) -> None:
        """Follow set_stats, since a playbook that is cut short never gets to its totals."""
        for item in items_of(fields_of(result)):
            stats = item.get("ansible_stats")
            if not isinstance(stats, Mapping) or stats.get("per_host", True):
                continue
            so_far = self._stats_so_far
            record = so_far.update_custom_stats if stats.get("aggregate") else so_far.set_custom_stats
            for name, value in plain(stats.get("data") or {}).items():
                record(name, value)
                self._has_unsent_stats = True

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        if not ignore_errors and not is_rescued(result.task if hasattr(result, "task") else result._task):
            self._report_problem("failed", result)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self._report_problem("unreachable", result)

    def v2_playbook_on_stats(self, stats: Any) -> None:
        self._report_stats(stats)
        self._report(
            "end",
            matched=self._matched_plays > 0,
            failed=any(stats.failures.values()),
            unreachable=any(stats.dark.values()),
        )

    def _report_unsent_stats(self) -> None:
        if self._has_unsent_stats:
            self._has_unsent_stats = False
            self._report_stats(self._stats_so_far)

    def _report_stats(self, stats: Any) -> None:
        self._report("stats", json=json.dumps(plain(stats.custom.get("_run", {}))))

    def _report_problem(self, event: str, result: Any) -> None:
        self._report(event, task=result.task_name.strip(), message=explain(fields_of(result)))

    def _report(self, event: str, **fields: object) -> None:
        if self._path is not None:
            with open(self._path, "a", encoding="ascii") as report:
                report.write(json.dumps({"event": event, **fields}) + "\n")


def fields_of(result: Any) -> Mapping[str, Any]:
    """What a task returned. The public name is new in 2.19."""
    fields: Mapping[str, Any] = result.result if hasattr(result, "result") else result._result
    return fields


def is_rescued(task: Any) -> bool:
    parent = task._parent
    if parent is None:
        return False
    has_rescue = getattr(parent, "rescue", None) and any(step._uuid == task._uuid for step in parent.block)
    return bool(has_rescue) or is_rescued(parent)


def items_of(fields: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The results of a loop's items, or the task's own."""
    results = fields.get("results")
    items = [item for item in results if isinstance(item, Mapping)] if isinstance(results, list) else []
    return items or [fields]


def explain(fields: Mapping[str, Any]) -> str:
    if "censored" in fields:
        return HIDDEN
    failed = [
        item for item in items_of(fields) if item is not fields and (item.get("failed") or item.get("unreachable"))
    ]
    if failed:
        return "\n".join(f"{label_of(item)}{explain(item)}" for item in failed)
    texts = [text_of(fields[name]) for name in ("msg", "reason", "message") if fields.get(name)]
    # From 2.19, an action that gives its reason under another key gets this stock `msg`.
    message = min(texts, key=lambda text: text.endswith("Unknown error."), default="")
    streams = (text_of(fields.get(name) or "") for name in ("stderr", "module_stderr", "stdout", "module_stdout"))
    details = "\n".join(next((text for text in streams if text), "").splitlines()[-20:])
    if fields.get("failed_when_result") is True:
        message = f"The failed_when condition was met. {message}".strip()
    return "\n".join(part for part in (message, "" if details == message else details) if part) or "The task failed."


def label_of(item: Mapping[str, Any]) -> str:
    label = item.get("_ansible_item_label", item.get(item.get("ansible_loop_var", "item")))
    return "" if label is None else f"item {text_of(label)}: "


def text_of(value: object) -> str:
    data = plain(value)
    return data.strip() if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def plain(value: object) -> Any:
    """A copy made of JSON's types only. Ansible's own encoder would wrap some strings."""
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else text_of(key): plain(item) for key, item in value.items()}
    # A vaulted string is iterable too.
    if isinstance(value, Iterable) and not hasattr(value, "splitlines"):
        return [plain(item) for item in value]
    return str(value)
