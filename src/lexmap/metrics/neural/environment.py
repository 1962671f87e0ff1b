"""Building a second Python environment with uv, for a package that cannot share ours."""

import filecmp
import os
import shutil
import subprocess
import sys
from pathlib import Path

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath

# COMET's numpy 1 has no wheels for later versions.
_NEWEST_PYTHON = (3, 12)

_SIGNS = {
    "the disk is full; free some space, or move UV_CACHE_DIR": ("no space left", "quota exceeded"),
    "offline: the package index cannot be reached": (
        "error sending request",
        "network was disabled",
        "network connectivity is disabled",
    ),
}


def build_environment(requirements: StrPath, folder: StrPath) -> Path:
    """The Python of an environment at `folder` with `requirements`, built unless it is there."""
    folder = Path(folder)
    python, built_from = folder / "bin/python", folder / "requirements.txt"
    if python.exists() and built_from.exists() and filecmp.cmp(built_from, requirements, False):
        return python
    print(f"lexmap: building an environment in {folder}, once", file=sys.stderr)
    ours = sys.version_info[:2] <= _NEWEST_PYTHON
    base = sys.executable if ours else ".".join(map(str, _NEWEST_PYTHON))
    install = ["pip", "install", "--python", str(python), "--requirements", str(requirements)]
    # pip reads this variable and uv does not. It is how a machine offers its own build of torch.
    for links in os.environ.get("PIP_FIND_LINKS", "").split():
        install += ["--find-links", links]
    _uv(["venv", "--clear", "--no-project", "--python", base, str(folder)], requirements)
    try:
        _uv(install, requirements)
    except LexmapError:
        shutil.rmtree(folder)
        raise
    shutil.copyfile(requirements, built_from)
    return python


def _uv(arguments: list[str], requirements: StrPath) -> None:
    command = [sys.executable, "-m", "uv", "--color", "never", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        said = " ".join(result.stderr.split())
        causes = [cause for cause, signs in _SIGNS.items() if any(s in said.lower() for s in signs)]
        cause = causes[0] if causes else "uv failed"
        raise LexmapError(f"cannot build the environment {requirements}: {cause} ({said[-400:]})")
