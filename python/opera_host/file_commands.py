"""Does without a shell what Ansible's commands for temporary folders do. Each would start several processes."""

from __future__ import annotations

import os
import pwd
import shutil
import stat


def run_file_command(name: str, arguments: list[str]) -> str | None:
    """What the command would print. After None it is left to the shell, which words the error as Ansible expects."""
    try:
        return COMMANDS[name](arguments)
    except (OSError, KeyError):
        return None


def find_home(arguments: list[str]) -> str:
    (user,) = arguments
    return f"{pwd.getpwnam(user).pw_dir if user else os.environ['HOME']}\n"


def make_folder(arguments: list[str]) -> str:
    parent, folder, label = arguments
    umask = os.umask(0o77)
    try:
        os.makedirs(parent, exist_ok=True)
        os.mkdir(folder)
    finally:
        os.umask(umask)
    return f"{label}={folder}\n"


def add_permissions(arguments: list[str]) -> str:
    letters, paths = arguments
    bits = sum({"r": stat.S_IRUSR, "w": stat.S_IWUSR, "x": stat.S_IXUSR}[letter] for letter in set(letters))
    for path in paths.split():
        os.chmod(path, stat.S_IMODE(os.stat(path).st_mode) | bits)
    return ""


def remove_folder(arguments: list[str]) -> str:
    (folder,) = arguments
    shutil.rmtree(folder.rstrip("/"))
    return ""


COMMANDS = {command.__name__: command for command in (find_home, make_folder, add_permissions, remove_folder)}
