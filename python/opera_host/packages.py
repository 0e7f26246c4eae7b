"""Keeps the zip files that Ansible makes of modules, compiled, and imports from them."""

from __future__ import annotations

import base64
import gc
import importlib
import io
import sys
import warnings
import zipfile
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType

from .polling import quicken_fact_polling

#: Compiled code names its file, and each task's zip has another path. Nobody can put a file at this one.
ROOT = "/dev/null/ansible_payload.zip/"

MOST_PACKAGES = 100

#: Imported once, from the first package that has them. Importing these reads nothing that a task can change.
SHARED_MODULE_UTILS = (
    "ansible.module_utils.basic",
    "ansible.module_utils._internal._ansiballz._loader",
    "ansible.module_utils._internal._json._profiles._module_legacy_c2m",
    "ansible.module_utils._internal._json._profiles._module_legacy_m2c",
    "ansible.module_utils.facts.default_collectors",
)

#: What Ansible's wrapper and its commonest modules import besides.
SHARED_LIBRARY = ("encodings.cp437", "filecmp", "pkgutil", "runpy", "shutil", "tempfile", "zipimport")


class Package:
    def __init__(self, encoded: bytes) -> None:
        self.encoded = encoded.decode()
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(encoded))) as archive:
            self.sources = {ROOT + name: archive.read(name) for name in archive.namelist()}

    def file_of(self, module: str) -> str | None:
        path = ROOT + module.replace(".", "/")
        return next((file for file in (f"{path}/__init__.py", f"{path}.py") if file in self.sources), None)


class Packages:
    """Also a finder for `sys.meta_path`, of the modules in the package that is in use."""

    def __init__(self) -> None:
        self._by_digest: dict[str, Package] = {}
        self._compiled: dict[tuple[str, bytes], CodeType] = {}
        self._in_use: Package | None = None
        #: The file of each module that every fork inherits.
        self._shared: dict[str, str] = {}
        self._hidden: list[object] = []
        for name in SHARED_LIBRARY:
            importlib.import_module(name)
        sys.meta_path.insert(0, self)

    def get(self, digest: str) -> Package | None:
        return self._by_digest.get(digest)

    def add(self, digest: str, encoded: bytes) -> Package:
        if len(self._by_digest) >= MOST_PACKAGES:
            self._by_digest.clear()
            self._compiled.clear()
        package = self._in_use = self._by_digest[digest] = Package(encoded)
        for file, source in package.sources.items():
            self._compile(file, source)
        for name in filter(package.file_of, SHARED_MODULE_UTILS):
            importlib.import_module(name)
        quicken_fact_polling()
        for name, module in sys.modules.items():
            loader = getattr(getattr(module, "__spec__", None), "loader", None)
            if isinstance(loader, Loader):
                self._shared[name] = loader.path
        # A fork that collected these objects would copy every page of them.
        gc.freeze()
        return package

    def use(self, package: Package) -> None:
        """In a fork: leaves imported only what this package has."""
        self._in_use = package
        for name, file in self._shared.items():
            if file not in package.sources:
                parent, _, attribute = name.rpartition(".")
                self._hidden.append(sys.modules.pop(name))
                if self._shared.get(parent) in package.sources:
                    vars(sys.modules[parent]).pop(attribute, None)

    def read(self, file: str) -> bytes | None:
        return self._in_use.sources.get(file) if self._in_use else None

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        file = self._in_use and self._in_use.file_of(name)
        if not self._in_use or not file:
            return None
        code = self._compiled.get((file, self._in_use.sources[file]))
        spec = spec_from_file_location(name, file, loader=Loader(name, file, self, code))
        # In a fork, Ansible's wrapper has put the real zip first, where `pkgutil` can list a package's modules.
        if spec and spec.submodule_search_locations and sys.path[0].endswith("_payload.zip"):
            spec.submodule_search_locations = [f"{sys.path[0]}/{name.replace('.', '/')}"]
        return spec

    def _compile(self, file: str, source: bytes) -> None:
        """A file with a mistake or a warning is left to the module's process, which reports it."""
        if (file, source) not in self._compiled:
            with warnings.catch_warnings(), suppress(SyntaxError, ValueError):
                warnings.simplefilter("error")
                self._compiled[file, source] = compile(source, file, "exec", dont_inherit=True)


class Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, packages: Packages, code: CodeType | None) -> None:
        super().__init__(name, path)
        self._packages = packages
        self._code = code

    def get_data(self, path: str) -> bytes:
        data = self._packages.read(path)
        return super().get_data(path) if data is None else data

    def get_code(self, fullname: str) -> CodeType:
        return self._code or compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)
