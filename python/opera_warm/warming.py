"""Does, once, the work that every ansible-playbook process repeats and that depends on no playbook."""

from __future__ import annotations

import atexit
import os
import sys
from collections import abc
from pathlib import Path
from typing import Any

import ansible.cli.playbook
import jinja2
from ansible import constants
from ansible.release import __version__
from ansible.utils.collection_loader import _collection_finder
from ansible.utils.path import cleanup_tmp_file

from .forking import Forker, helper_folder

#: The helper leans on Ansible's internals, so a version is added only after test/runners passes on it.
TESTED_VERSIONS = ("2.14", "2.15", "2.16", "2.17", "2.19", "2.20")

OFF = ("0", "f", "false", "n", "no", "off")


def warm_up(program: str) -> Forker:
    if ".".join(__version__.split(".")[:2]) not in TESTED_VERSIONS:
        raise RuntimeError(f"it has not been tested with ansible-core {__version__}")
    refuse_relative_settings()
    # The helper's temporary folder would go with the first fork to exit.
    atexit.unregister(cleanup_tmp_file)

    from .modules import share_packaged_modules
    from .plugins import preload_plugins
    from .searches import index_own_plugins, quicken_listings
    from .shortcuts import build_parser_once, reuse_own_vars_plugins, wake_on_results

    remember_builtin_routing()
    preload_plugins()
    quicken_listings()
    index_own_plugins()
    fill_small_caches()
    classify_value_types()
    build_parser_once(program)
    reuse_own_vars_plugins()
    wake_on_results()
    share_packaged_modules(helper_folder() / "modules")
    forker = Forker(program)
    if os.environ.get("OPERA_MODULE_SERVER", "").strip().lower() not in OFF:
        from .module_server.hooks import use_module_servers

        # Only the forks run their exit functions.
        atexit.register(use_module_servers(helper_folder() / "servers.lock"))
    return forker


def refuse_relative_settings() -> None:
    """A relative path has by now been resolved against the helper's folder, where a playbook means its own."""
    job = str(helper_folder())
    settings = {**vars(constants), "PYTHONPATH": sys.path[1:]}
    for name, value in settings.items():
        if not name.isupper() or name in ("CONFIG_FILE", "DEFAULT_LOCAL_TMP"):
            continue
        if any(
            isinstance(path, str) and path.startswith(job) for path in (value if isinstance(value, list) else [value])
        ):
            raise RuntimeError(f"the setting {name} holds a relative path")
    if not os.path.isabs(os.path.expanduser(os.environ.get("ANSIBLE_CONFIG") or "/")):
        raise RuntimeError("ANSIBLE_CONFIG holds a relative path")


def fill_small_caches() -> None:
    """Compiles the patterns of Jinja's lexer and, before 2.16, asks ssh whether it can keep connections open."""
    from ansible.utils import ssh_functions

    jinja2.Environment(trim_blocks=True).from_string("{{ warm | string }}")
    if constants.DEFAULT_TRANSPORT == "smart":
        ssh_functions.check_for_controlpersist("ssh")


def classify_value_types() -> None:
    """The first time that Python is asked whether a type is, say, a Mapping, it searches every class that is one."""
    plain = (str, int, float, list, dict, set, tuple, type(None))
    for value_type in (*plain, *(derived for base in (str, int, list, dict) for derived in base.__subclasses__())):
        if value_type.__module__.startswith(("builtins", "ansible")):
            for kind in (abc.Mapping, abc.MutableMapping, abc.Sequence, abc.MutableSequence, abc.Set):
                issubclass(value_type, kind)


def remember_builtin_routing() -> None:
    """From 2.15 this large file is parsed only after the command line has been."""
    if "ansible_collections.ansible.builtin" in sys.modules:
        return
    parse = _collection_finder._meta_yml_to_dict
    text = (Path(ansible.__path__[0]) / "config" / "ansible_builtin_runtime.yml").read_bytes()
    # Each fork has a copy of its own, and takes it once.
    parsed = {text.decode(): parse(text, ("ansible.builtin", "runtime.yml"))}

    def parse_unless_known(data: bytes | str, content_id: object) -> Any:
        return parsed.pop(data.decode(errors="replace") if isinstance(data, bytes) else data, None) or parse(
            data, content_id
        )

    _collection_finder._meta_yml_to_dict = parse_unless_known
