"""Makes Ansible's own modules cheaper to package and start."""

from __future__ import annotations

import fcntl
import importlib.util
import inspect
import marshal
import os
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import ansible
from ansible import constants
from ansible.executor import module_common
from ansible.plugins.loader import module_utils_loader

from .pipelining import QUICK_ACTIONS

ANSIBLE = Path(ansible.__path__[0])

UNCHECKED_BYTECODE = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def share_packaged_modules(shared: Path) -> None:
    """Points Ansible's cache of packaged modules at a shared folder, for packages made of its own files alone."""
    package = module_common._find_module_utils
    add_module = module_common._add_module_to_zip
    parameters = inspect.signature(package)
    compiled, source_only = shared / "compiled", shared / "source"
    compiled.mkdir(parents=True)
    source_only.mkdir()

    def package_once(*args: Any, **keywords: Any) -> Any:
        given = parameters.bind(*args, **keywords).arguments
        module = Path(given["module_path"])
        if module.parent != ANSIBLE / "modules" or has_other_module_utils():
            return package(*args, **keywords)
        # Bytecode is more to send and another host may have no use for it, so it goes where pipelining repays that.
        is_local = given["task_vars"].get("ansible_connection") == "local"
        folder = compiled if is_local or module.stem in QUICK_ACTIONS else source_only
        private = constants.DEFAULT_LOCAL_TMP
        # Ansible's own lock does not reach other playbooks. This one is freed if its holder is killed.
        with open(folder / f"{module.stem}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            constants.DEFAULT_LOCAL_TMP = str(folder)
            try:
                return package(*args, **keywords)
            finally:
                constants.DEFAULT_LOCAL_TMP = private

    def add_module_and_bytecode(archive: ZipFile, *args: Any, **keywords: Any) -> None:
        add_module(archive, *args, **keywords)
        if str(compiled) == constants.DEFAULT_LOCAL_TMP:
            add_bytecode(archive)

    module_common._find_module_utils = package_once
    module_common._add_module_to_zip = add_module_and_bytecode


def has_other_module_utils() -> bool:
    folders = module_utils_loader._get_paths(subdirs=False)
    return any(os.path.isdir(folder) and not Path(folder).is_relative_to(ANSIBLE) for folder in folders)


def add_bytecode(archive: ZipFile) -> None:
    """Compiling is most of a module's start. A Python that cannot use the bytecode reads the source beside it."""
    for name in archive.namelist():
        if name.endswith(".py"):
            code = compile(archive.read(name), name, "exec", dont_inherit=True)
            archive.writestr(f"{name}c", UNCHECKED_BYTECODE + marshal.dumps(code))
