#!/usr/bin/python
"""Reports what a module can find out about its process, and then spoils all of that for whatever shares it."""

import json
import locale
import os
import pkgutil
import platform
import resource
import signal
import sys
import tempfile
import time

from ansible.module_utils import basic

# A host name that was cached before the module began may be out of date.
knows_host_name = platform._uname_cache is not None
module = basic.AnsibleModule({})
umask = os.umask(0o777)
found = {
    "environment": dict(os.environ),
    "folder": os.getcwd(),
    "umask": umask,
    "ids": [os.getuid(), os.geteuid(), os.getgid(), os.getgroups()],
    "terminals": [os.isatty(number) for number in range(3)],
    "descriptors": sorted(os.listdir("/dev/fd")),
    "signals": [str(signal.getsignal(number)) for number in range(1, 32)],
    "open_files": resource.getrlimit(resource.RLIMIT_NOFILE),
    "search_path": sys.path,
    "module_utils": [name for name in sys.modules if "facts" in name or "opera" in name],
    "packaged_file": len(pkgutil.get_data("ansible.module_utils", "basic.py")),
    "encodings": [sys.getfilesystemencoding(), sys.stdout.encoding, locale.setlocale(locale.LC_ALL)],
    "knows_host_name": knows_host_name,
    "zone": time.tzname,
    "temporary": [tempfile.gettempdir(), module._tmpdir],
    "spoiled": [hasattr(basic, "spoiled"), hasattr(json, "spoiled")],
}
os.chdir("/")
os.environ["SPOILED"] = "yes"
basic.spoiled = json.spoiled = True
module.exit_json(**found)
