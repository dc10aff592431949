"""A digest of the code behind a cached result, so that an upgrade or an edit makes it anew."""

import ast
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path

from lmms_pl.storage.cache import digest_files

_INSTALLED = [Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")]


def code_digest(*classes: type) -> str:
    """Digest the modules of some classes and of their bases, and all that those import.

    Installed libraries are left out, unless they define one of the classes.
    """
    packages = {kind.__module__.partition(".")[0] for kind in classes} | {"lmms_pl"}
    waiting = {base.__module__ for kind in classes for base in kind.__mro__}
    files: dict[str, Path | None] = {}
    while waiting:
        files[name := waiting.pop()] = None
        top = name.partition(".")[0]
        if top not in packages and not _is_users_own(top):
            continue
        if (spec := _find(name)) and spec.origin and spec.origin.endswith(".py"):
            files[name] = file = Path(spec.origin)
            waiting |= _imports(file.read_bytes(), spec.parent or "") - files.keys()
    return digest_files(file for _, file in sorted(files.items()) if file)


def _is_users_own(module: str) -> bool:
    spec = None if module in sys.stdlib_module_names else _find(module)
    places = spec and (spec.submodule_search_locations or [spec.origin or ""])
    return any(not any(map(Path(place).is_relative_to, _INSTALLED)) for place in places or ())


def _find(name: str) -> ModuleSpec | None:
    """Locate a module without importing it or its package."""
    if spec := getattr(sys.modules.get(name), "__spec__", None):
        return spec if isinstance(spec, ModuleSpec) else None
    if "." not in name:
        return PathFinder.find_spec(name)
    package, _, last = name.rpartition(".")
    folders = (parent := _find(package)) and parent.submodule_search_locations
    if found := folders and PathFinder.find_spec(last, list(folders)):
        found.name = name
    return found or None


@cache
def _imports(source: bytes, package: str) -> frozenset[str]:
    """Return every name that the source imports and that may be a module's."""
    return frozenset(name for node in ast.walk(ast.parse(source)) for name in _named(node, package))


def _named(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and (package or not node.level):
        yield (module := resolve_name("." * node.level + (node.module or ""), package))
        yield from (f"{module}.{alias.name}" for alias in node.names)
