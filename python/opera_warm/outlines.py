"""Spares Ansible from parsing every file of `module_utils` again for each module that it packages."""

from __future__ import annotations

import ast
import hashlib
import os
from pathlib import Path
from typing import Any

from ansible.executor import module_common


def share_outlines(cache: Path) -> None:
    """The cache is by content, so it also serves a collection's files and a project's."""
    find = module_common.recursive_finder
    cache.mkdir()

    def find_in_outlines(name: str, fqn: str, module: bytes, *args: Any, **keywords: Any) -> Any:
        def parse(source: bytes | str, filename: str, *_: object) -> ast.Module:
            if source is module or isinstance(source, str):
                return ast.parse(source, filename)
            return parse_imports(source, filename, cache)

        # Hides the built-in function from that file, which uses it only to parse.
        module_common.compile = parse
        try:
            return find(name, fqn, module, *args, **keywords)
        finally:
            del module_common.compile

    module_common.recursive_finder = find_in_outlines


def parse_imports(source: bytes, filename: str, cache: Path) -> ast.Module:
    """A tree with the imports of `source` and nothing else, which is all that Ansible looks for in such a file."""
    path = cache / hashlib.sha256(source).hexdigest()
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(outline(ast.parse(source, filename)).encode())
        draft.rename(path)
    return ast.parse(path.read_bytes())


def outline(tree: ast.Module) -> str:
    """Ansible takes an import as optional unless it is at the top level."""
    required = [ast.unparse(node) for node in tree.body if isinstance(node, (ast.Import, ast.ImportFrom))]
    optional = [f"if True: {ast.unparse(node)}" for statement in tree.body for node in nested_imports(statement)]
    return "\n".join(required + optional)


def nested_imports(node: ast.AST) -> list[ast.AST]:
    found: list[ast.AST] = []
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.Import, ast.ImportFrom)):
            found.append(child)
        elif not isinstance(child, ast.expr):
            found += nested_imports(child)
    return found
