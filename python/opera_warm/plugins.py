"""Imports Ansible's own plugins ahead of time, while leaving every search for a plugin to the playbook's process."""

from __future__ import annotations

import importlib
import importlib.util
import pkgutil
import sys
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins import loader as loaders

#: Ansible loads all of these kinds for every playbook, or for its first template.
EVERY_PLUGIN_OF = ("become", "callback", "connection", "filter", "inventory", "shell", "test", "vars")

COMMON_PLUGINS = {
    "action": "assert command copy debug fail gather_facts include_vars normal set_fact set_stats shell template",
    "cache": "memory",
    "lookup": "env file items",
    "strategy": "linear",
}

#: Ansible imports these late, some of them again in every worker. Not all are in every version.
LATE_IMPORTS = (
    "ansible._internal._json._profiles._inventory_legacy",
    "ansible.module_utils._internal._json._profiles._module_legacy_c2m",
    "ansible.module_utils._internal._json._profiles._module_legacy_m2c",
    "ansible.modules",
    "ansible.playbook.handler_task_include",
    "ansible.playbook.role.include",
    "ansible.playbook.role_include",
    "multiprocessing.popen_fork",
    "multiprocessing.synchronize",
)


def preload_plugins() -> None:
    imported_by_ansible = set(sys.modules)
    names = {kind: text.split() for kind, text in COMMON_PLUGINS.items()}
    for kind in EVERY_PLUGIN_OF:
        package = importlib.import_module(f"ansible.plugins.{kind}")
        names[kind] = [module.name for module in pkgutil.iter_modules(package.__path__)]

    for kind, plugins in names.items():
        for name in plugins:
            module = import_if_possible(f"ansible.plugins.{kind}.{name}")
            if module is not None:
                getattr(loaders, f"{kind}_loader")._load_config_defs(name, module, module.__file__)
    for name in LATE_IMPORTS:
        import_if_possible(name)
    import_report_plugin()

    # Reading the plugins' options searched for documentation fragments.
    loaders.fragment_loader._clear_caches()
    give_way_to_namesakes(set(sys.modules) - imported_by_ansible)


def import_if_possible(name: str) -> Any:
    """If it matters, the playbook's process meets the same error and reports it."""
    try:
        return importlib.import_module(name)
    except Exception:
        return None


def import_report_plugin() -> None:
    """Its folder may be read-only, so that every playbook would compile it."""
    path = Path(__file__).parent.parent / "callback_plugins" / "opera_report.py"
    spec = importlib.util.spec_from_file_location("ansible.plugins.callback.opera_report", path)
    if spec and spec.loader:
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])


def give_way_to_namesakes(preloaded: set[str]) -> None:
    """Ansible reuses any imported module of a plugin's name, which would hide a playbook's action_plugins/copy.py."""
    load = loaders.PluginLoader._load_module_source

    def load_from_path(loader: Any, *args: str, **keywords: str) -> Any:
        path = Path(keywords.get("path") or args[1])
        name = f"{loader.package}.{path.stem}"
        if name in preloaded and "ansible_collections" not in path.parts:
            # The first to be loaded keeps the name, as in a new process.
            preloaded.remove(name)
            if sys.modules[name].__file__ != str(path):
                del sys.modules[name]
                constants.config._plugins.get(loader.package.rpartition(".")[2], {}).pop(path.stem, None)
        return load(loader, *args, **keywords)

    loaders.PluginLoader._load_module_source = load_from_path
