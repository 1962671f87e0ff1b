"""A fingerprint of code, so that what changed code has made is made again."""

import functools
import hashlib
import importlib.util
import re
from collections.abc import Iterator
from pathlib import Path

_FROM = re.compile(r"^ *from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_IMPORT = re.compile(r"^ *import ([\w.]+)", re.MULTILINE)
_NAMED = re.compile(r"""["']([\w.]+):\w+["']""")
# A table names all its entries, and a result depends on only those that it uses.
_TABLES = ("lexmap.registry", "lexmap.study.analyses")


@functools.cache
def revision(*targets: str) -> str:
    """A hash of some modules, and of all that they import from their own packages and from lexmap.

    A target is a module or a `"module:attribute"`. A string of that form counts as an import.
    """
    waiting = [target.partition(":")[0] for target in targets]
    packages = {"lexmap", *(module.partition(".")[0] for module in waiting)}
    found: dict[str, bytes] = {}
    while waiting:
        module = waiting.pop()
        ours = module not in found and module.partition(".")[0] in packages
        if ours and (source := _source(module)):
            found[module], imports = source
            waiting += imports
    return hashlib.sha256(b"".join(found[module] for module in sorted(found))).hexdigest()[:12]


@functools.cache
def _source(module: str) -> tuple[bytes, list[str]] | None:
    """A module's checksum, and every name in it that could be a module. Nothing is imported."""
    top, *inside = module.split(".")
    spec = importlib.util.find_spec(top)
    if spec is None:
        return None
    paths = [Path(root, *inside) for root in spec.submodule_search_locations or []]
    files = [each for path in paths for each in (path / "__init__.py", path.with_suffix(".py"))]
    files += [Path(spec.origin)] if spec.origin and not inside else []
    if (file := next(filter(Path.is_file, files), None)) is None:
        return None
    content = file.read_bytes()
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    names = [] if module in _TABLES else list(_imports(content.decode(errors="replace"), package))
    return hashlib.sha256(content).digest(), names


def _imports(text: str, package: str) -> Iterator[str]:
    yield from _IMPORT.findall(text) + _NAMED.findall(text)
    for module, names in _FROM.findall(text):
        if module.startswith("."):
            module = importlib.util.resolve_name(module, package)
        yield module
        yield from (f"{module}.{name}" for name in re.findall(r"\w+", names))
