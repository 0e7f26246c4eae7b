"""Packages each of Ansible's own modules once in a run."""

from __future__ import annotations

import fcntl
import inspect
import os
from pathlib import Path
from typing import Any

import ansible
from ansible import constants
from ansible.executor import module_common
from ansible.plugins.loader import module_utils_loader

ANSIBLE = Path(ansible.__path__[0])


def share_packaged_modules(shared: Path) -> None:
    """Points Ansible's cache of packaged modules at a shared folder, for packages made of its own files alone."""
    package = module_common._find_module_utils
    parameters = inspect.signature(package)
    shared.mkdir()

    def package_once(*args: Any, **keywords: Any) -> Any:
        module = Path(parameters.bind(*args, **keywords).arguments["module_path"])
        if module.parent != ANSIBLE / "modules" or other_module_utils():
            return package(*args, **keywords)
        private = constants.DEFAULT_LOCAL_TMP
        # Ansible's own lock does not reach other playbooks. This one is freed if its holder is killed.
        with open(shared / f"{module.stem}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            constants.DEFAULT_LOCAL_TMP = str(shared)
            try:
                return package(*args, **keywords)
            finally:
                constants.DEFAULT_LOCAL_TMP = private

    module_common._find_module_utils = package_once


def other_module_utils() -> list[str]:
    """The folders of `module_utils` that the playbook, its roles or the user bring."""
    folders = module_utils_loader._get_paths(subdirs=False)
    return [folder for folder in folders if os.path.isdir(folder) and not Path(folder).is_relative_to(ANSIBLE)]
