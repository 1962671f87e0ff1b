"""A fingerprint of code, so that what changed code has made is made again."""

import ast
import functools
import hashlib
import importlib.util
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from lexmap.errors import LexmapError

_FROM = re.compile(r"^ *from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_IMPORT = re.compile(r"^ *import ([\w., ]+)", re.MULTILINE)
_NAMED = re.compile(r"""["']([\w.]+):\w+["']""")
# A table names all its entries, and a result depends on only those that it uses.
_TABLES = ("lexmap.registry", "lexmap.study.analyses")

# A file's checksum, and every name in it that could be a module.
Parsed = tuple[str, list[str]]


class _WhatRuns(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        only_typed = getattr(node.test, "id", "") == "TYPE_CHECKING"
        return node.orelse if only_typed else self.generic_visit(node)


def parsed(file: Path) -> Parsed:
    """Comments, docstrings, layout and imports for type checkers make no difference."""
    try:
        return _summary(ast.unparse(_WhatRuns().visit(ast.parse(file.read_bytes()))))
    except SyntaxError as error:
        raise LexmapError(f"{file}, line {error.lineno}: {error.msg}") from None


def verbatim(file: Path) -> Parsed:
    """Any edit makes a difference. It is quicker than `parsed`."""
    return _summary(file.read_text("utf-8", errors="replace"))


@functools.cache
def revision(*targets: str, read: Callable[[Path], Parsed] = parsed) -> str:
    """A hash of some modules, and of all that they import from their own packages and from lexmap.

    A target is a module or a `"module:attribute"`. A string of that form counts as an import.
    """
    return revision_of(modules(targets, _once(read)))


_once = functools.cache(functools.cache)


def revision_of(found: Mapping[str, tuple[Path, str]]) -> str:
    return hashlib.sha256("".join(found[m][1] for m in sorted(found)).encode()).hexdigest()[:12]


def modules(targets: Iterable[str], read: Callable[[Path], Parsed]) -> dict[str, tuple[Path, str]]:
    """The file and the checksum of each module that `revision` covers. Nothing is imported."""
    waiting = [target.partition(":")[0] for target in targets]
    packages = {"lexmap", *(module.partition(".")[0] for module in waiting)}
    found: dict[str, tuple[Path, str]] = {}
    while waiting:
        module = waiting.pop()
        if module not in found and module.partition(".")[0] in packages and (file := _file(module)):
            checksum, names = read(file)
            found[module] = file, checksum
            package = module if file.name == "__init__.py" else module.rpartition(".")[0]
            if module not in _TABLES:
                waiting += (importlib.util.resolve_name(name, package) for name in names)
    return found


@functools.cache
def _file(module: str) -> Path | None:
    top, *inside = module.split(".")
    spec = importlib.util.find_spec(top)
    if spec is None:
        return None
    paths = [Path(root, *inside) for root in spec.submodule_search_locations or []]
    files = [each for path in paths for each in (path / "__init__.py", path.with_suffix(".py"))]
    files += [Path(spec.origin)] if spec.origin and not inside else []
    return next(filter(Path.is_file, files), None)


def _summary(text: str) -> Parsed:
    return hashlib.sha256(text.encode()).hexdigest(), list(_imports(text))


def _imports(text: str) -> Iterator[str]:
    yield from (name for names in _IMPORT.findall(text) for name in re.findall(r"\w[\w.]*", names))
    yield from (name for name in _NAMED.findall(text) if not name.startswith("."))
    for module, names in _FROM.findall(text):
        yield module
        dot = "" if module.endswith(".") else "."
        yield from (f"{module}{dot}{name}" for name in re.findall(r"\w+", names))


def commit(folder: Path = Path(__file__).parent) -> str:
    """The commit of the checkout that tracks `folder`, and whether it was edited since."""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        # An installed copy may lie inside some other project's checkout.
        git("ls-files", "--error-unmatch", ".")
        edited = git("status", "--porcelain", "--untracked-files=no")
        return git("rev-parse", "HEAD") + (", with uncommitted changes" if edited else "")
    except (OSError, subprocess.CalledProcessError):
        return "unknown (not a git checkout)"
