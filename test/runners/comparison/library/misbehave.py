#!/usr/bin/python
"""Ends in one of the ways that a careless module may."""

import atexit
import os
import sys
import threading

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.common.respawn import has_respawned, respawn_module

module = AnsibleModule({"how": {}, "path": {}})
how, path = module.params["how"], module.params["path"]
if how == "raise":
    raise ValueError("out of luck")
if how == "exit":
    print("no JSON here")
    sys.exit(3)
if how == "leave work":
    os.unflushed = open(f"{path}.unflushed", "w")
    os.unflushed.write("flushed at exit")
    atexit.register(os.mkdir, f"{path}.atexit")
    threading.Timer(0.1, os.mkdir, [f"{path}.thread"]).start()
if how == "respawn" and not has_respawned():
    respawn_module(sys.executable)
if how == "warn":
    print("noise before the result")
    module.warn("mind the gap")
    module.deprecate("old habit", version="99.0")
if how != "return":
    module.exit_json(respawned=has_respawned())
