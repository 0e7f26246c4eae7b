"""Notices when a new login, or a new Python, would start differently from the way that this server did."""

from __future__ import annotations

import glob
import os
import pwd
import site
import sys
from contextlib import suppress

#: Read by sshd, sudo, su, PAM, a shell or a library as a process starts. A folder stands for its files too.
SYSTEM_SETTINGS = """
    /etc/passwd /etc/group /etc/shadow /etc/nsswitch.conf /etc/resolv.conf /etc/localtime /etc/login.defs
    /etc/environment /etc/default/locale /etc/locale.conf /usr/lib/locale /usr/lib/locale/locale-archive
    /etc/profile /etc/profile.d/ /etc/bashrc /etc/bash.bashrc /etc/zshenv /etc/zsh/zshenv /etc/ssh/sshrc
    /etc/sudoers /etc/sudoers.d/ /etc/pam.d/ /etc/security/pam_env.conf /etc/security/limits.conf
    /etc/security/limits.d/ /etc/ld.so.cache /etc/ld.so.preload /etc/selinux/config
    /etc/hostname /etc/os-release /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/crypto-policies/config
"""
#: A stock login file adds the last two to PATH only if they exist.
USER_SETTINGS = """
    .bashrc .bashrc.d/ .bash_profile .bash_login .profile .zshenv .cshrc .tcshrc .config/fish/config.fish
    .pam_environment .ssh/environment .ssh/rc bin .local/bin
"""


class Freshness:
    def __init__(self, login_home: str) -> None:
        # Not HOME, which `become` or the task may have set after the login files were read.
        homes = {login_home}
        with suppress(KeyError):
            homes.add(pwd.getpwuid(os.getuid()).pw_dir)
        settings = SYSTEM_SETTINGS.split()
        settings += [os.path.join(home, name) for home in homes for name in USER_SETTINGS.split()]
        packages = [*sys.path, *site.getsitepackages(), site.getusersitepackages()]
        path_files = [file for path in packages for file in glob.glob(f"{glob.escape(path)}/*.pth")]
        self._paths = [
            *settings,
            *(file for path in settings if path.endswith("/") for file in glob.glob(f"{glob.escape(path)}*")),
            *packages,
            *path_files,
            *(folder for file in path_files for folder in folders_named_in(file)),
            sys.executable,
            os.path.join(sys.prefix, "pyvenv.cfg"),
        ]
        self._stamps = self._survey()

    def holds(self) -> bool:
        return self._survey() == self._stamps

    def _survey(self) -> list[object]:
        return [stamp_of(path) for path in self._paths]


def folders_named_in(path_file: str) -> list[str]:
    """Python leaves out of `sys.path` those that do not exist yet."""
    try:
        with open(path_file, "rb") as file:
            lines = [os.fsdecode(line.rstrip()) for line in file]
    except OSError:
        return []
    names = [line for line in lines if line and not line.startswith(("#", "import ", "import\t"))]
    return [os.path.join(os.path.dirname(path_file), name) for name in names]


def stamp_of(path: str) -> object:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
