"""Quickens Ansible's searches for plugins. Its own folders never change, and most of the others do not exist."""

from __future__ import annotations

import glob
import os
from types import SimpleNamespace
from typing import Any

from ansible.plugins import loader as loaders

from .plugins import EVERY_PLUGIN_OF

#: For each kind of plugin that is looked up by name, one that Ansible's own folder has.
KNOWN_PLUGIN = {
    "action": "debug",
    "become": "sudo",
    "cache": "memory",
    "connection": "local",
    "inventory": "yaml",
    "lookup": "env",
    "module": "ping",
    "shell": "sh",
    "strategy": "linear",
}


def quicken_listings() -> None:
    """Ansible lists every folder of a kind of plugin dozens of times."""
    own = {
        pattern: glob.glob(pattern)
        for kind in EVERY_PLUGIN_OF
        for pattern in [os.path.join(os.path.dirname(loaders.__file__), kind, "*.py")]
    }

    def search(pattern: str) -> list[str]:
        if pattern in own:
            return list(own[pattern])
        folder = os.path.dirname(pattern)
        while glob.has_magic(folder):
            folder = os.path.dirname(folder)
        return glob.glob(pattern) if os.path.isdir(folder) else []

    loaders.glob = SimpleNamespace(glob=search, iglob=glob.iglob)


def index_own_plugins() -> None:
    """Every task's worker indexes Ansible's own folders again. A loader with a user's folder is left to that."""
    find = loaders.PluginLoader._find_plugin_legacy
    indexed = {}
    for kind, name in KNOWN_PLUGIN.items():
        real = getattr(loaders, f"{kind}_loader")
        # Loaders of one name share their caches.
        indexed[real] = loaders.PluginLoader(f"own {kind}", real.package, None, real.subdir)
        indexed[real].find_plugin(name)

    def find_with_index(loader: Any, *args: Any, **keywords: Any) -> Any:
        own = indexed.pop(loader, None)
        if own and not loader._searched_paths and not has_users_folder(loader):
            loader._plugin_path_cache.update(own._plugin_path_cache)
            loader._searched_paths.update(own._searched_paths)
        return find(loader, *args, **keywords)

    loaders.PluginLoader._find_plugin_legacy = find_with_index


def has_users_folder(loader: Any) -> bool:
    return any(not path.internal and os.path.isdir(path.path) for path in loader._get_paths_with_context())
