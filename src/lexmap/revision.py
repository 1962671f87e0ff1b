"""A fingerprint of library code, so that a workflow can redo what changed code has made."""

import functools
import hashlib
import re
from pathlib import Path

_ROOT = Path(__file__).parent
_IMPORT = re.compile(r"^from (lexmap[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def revision(*parts: str) -> str:
    """A hash of the named packages and modules, such as `search` or `metrics/bleu.py`."""
    digest = hashlib.sha256()
    for part in parts:
        path = _ROOT / part
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if not file.is_dir() and "__pycache__" not in file.parts:
                digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


@functools.cache
def module_revision(module: str) -> str:
    """A hash of one of our modules, and of all of ours that it imports, directly or not."""
    files, waiting = set(), [module]
    while waiting:
        file = "/".join(waiting.pop().split(".")[1:]) + ".py"
        if file not in files and (_ROOT / file).is_file():
            files.add(file)
            waiting += _imports(file)
    return revision(*sorted(files))


@functools.cache
def _imports(file: str) -> list[str]:
    """Every name that could be a module."""
    found = _IMPORT.findall((_ROOT / file).read_text(encoding="utf-8"))
    inside = [f"{module}.{name}" for module, names in found for name in re.findall(r"\w+", names)]
    return [module for module, _ in found] + inside
