"""Appends each task's result to $SCRATCH/results, as a line of JSON."""

import json
import os
from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "record"
    CALLBACK_NEEDS_ENABLED = False

    def v2_runner_on_ok(self, result: Any, ignore_errors: bool = False) -> None:
        fields = result.result if hasattr(result, "result") else result._result
        with open(os.path.join(os.environ["SCRATCH"], "results"), "a") as file:
            print(json.dumps({"task": result.task_name, **fields}, default=str), file=file)

    v2_runner_on_failed = v2_runner_on_unreachable = v2_runner_on_ok
