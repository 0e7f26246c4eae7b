"""Recognises the modules and commands that a module server can run exactly as Ansible's own way would."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opera_host.module import PACKAGE_VARIABLE

from ..modules import ANSIBLE, other_module_utils
from .routes import BOOTSTRAP, READ_AT_START, is_supported, is_supported_become

#: What comes before the base64 of the zip in Ansible's wrapper. No argument can look like it, as each is on one line.
PACKAGE_START = re.compile(rb"\n(?:    ZIPDATA = |zip_data=)(\"\"\"|')")

OWN_MODULE_UTILS = set(os.listdir(ANSIBLE / "module_utils")) - {"__init__.py", "__pycache__"}

#: Those of READ_AT_START that hold no secret, and so may stay on a server's command line after their task.
HARMLESS_AT_START = re.compile(
    r"HOME|LANG|LANGUAGE|LOCPATH|TZ|TZDIR|LD_LIBRARY_PATH|OPENSSL_CONF"
    r"|LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)"
    r"|PYTHON(DONTWRITEBYTECODE|HOME|IOENCODING|NOUSERSITE|PATH|UNBUFFERED|USERBASE|UTF8|WARNINGS)"
)

#: Text that means the same to a shell whether or not it is quoted.
PATH = r"/[\w@%+=:,./-]*"
FILE_COMMANDS = {
    "find_home": re.compile(r"echo ~((?:[A-Za-z_][\w.-]*)?)"),
    "make_folder": re.compile(
        rf'\( umask 77 && mkdir -p "` echo ({PATH}) `" ?&& mkdir "` echo ({PATH}) `" && echo ([\w.-]+)="` echo \2 `" \)'
    ),
    "add_permissions": re.compile(rf"chmod u\+([rwx]+)((?: {PATH})+)"),
    "remove_folder": re.compile(rf"rm -f -r ({PATH}/ansible-tmp-[\d.-]+/?) > /dev/null 2>&1"),
}


@dataclass(frozen=True)
class ModuleCall:
    name: str
    is_builtin: bool
    python: str
    environment: dict[str, str]
    package: bytes
    #: Ansible's wrapper, with the arguments and without the package.
    wrapper: bytes
    #: Whether Ansible would have sent the module as a file. Over SSH, it then runs on a terminal.
    is_sent_as_file: bool
    #: The `become_user`, if that is unprivileged.
    guest: str

    def start_command(self) -> str:
        """For the server that suits this call."""
        early = {name: text for name, text in self.environment.items() if HARMLESS_AT_START.fullmatch(name)}
        return start_command(self.python, early)


def start_command(python: str, environment: dict[str, str]) -> str:
    assignments = [f"{name}={shlex.quote(text)}" for name, text in sorted(environment.items())]
    return " ".join([*assignments, python, "-c", shlex.quote(BOOTSTRAP)])


def may_serve(action: Any) -> bool:
    task, connection = action._task, action._connection
    # Ansible leaves a module running when its task times out.
    if task.async_val or task.timeout or not is_supported(connection):
        return False
    if connection.become and not is_supported_become(connection.become, action._play_context):
        return False
    # A server has imported Ansible's own files of these names.
    return not any(OWN_MODULE_UTILS.intersection(os.listdir(folder)) for folder in other_module_utils())


def module_call(action: Any, built: tuple[Any, ...], is_sent_as_file: bool) -> ModuleCall | None:
    """`built` is what Ansible's `_configure_module` returned, whose shape changed in 2.19."""
    *parts, path = built
    style, shebang, data = (
        parts if len(parts) == 3 else (parts[0].module_style, parts[0].shebang, parts[0].b_module_data)
    )
    if style != "new" or b"\n_ANSIBALLZ_WRAPPER = True" not in data or not re.fullmatch(f"#!{PATH}", shebang or ""):
        return None
    start = PACKAGE_START.search(data)
    environment = environment_of(action)
    if start is None or environment is None:
        return None
    if any(READ_AT_START.fullmatch(name) and not HARMLESS_AT_START.fullmatch(name) for name in environment):
        return None
    end = data.index(start[1], start.end())
    return ModuleCall(
        name=Path(path).stem,
        is_builtin=Path(path).parent == ANSIBLE / "modules",
        python=shebang[2:],
        environment=environment,
        package=data[start.end() : end],
        wrapper=data[: start.start(1)] + PACKAGE_VARIABLE.encode() + data[end + len(start[1]) :],
        is_sent_as_file=is_sent_as_file,
        guest=str(action.get_become_option("become_user")) if action._is_become_unprivileged() else "",
    )


def environment_of(action: Any) -> dict[str, str] | None:
    """None if a shell would make something else of it than assignments."""
    given: dict[object, object] = {}
    action._compute_environment_string(given)
    environment = {str(name): str(value) for name, value in given.items()}
    is_plain = all(
        re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and "\0" not in text for name, text in environment.items()
    )
    return environment if is_plain else None


def file_command(command: str) -> tuple[str, list[str]] | None:
    """The name and arguments for opera_host/file_commands.py."""
    for name, pattern in FILE_COMMANDS.items():
        if match := pattern.fullmatch(command):
            return name, list(match.groups())
    return None
