"""Telling damaged weights from sound ones. A file that is half zeros still loads."""

import hashlib
from pathlib import Path
from typing import Any

from lexmap.errors import LexmapError

KEY = "sha256"


def checksums_of(folder: Path) -> dict[str, dict[str, str]]:
    """What a model's description says about its files of weights."""
    return {KEY: {path.name: _sha256(path) for path in sorted(folder.glob("*.safetensors"))}}


def check_weights(description: dict[str, Any], path: Path) -> None:
    """`path` holds `description`, and lies beside the weights. The first folders had no sums."""
    expected, found = description.get(KEY, {}), {}
    if not isinstance(expected, dict):
        raise LexmapError(f"{path}: {KEY} must give a checksum for each file of weights")
    if expected:
        found = checksums_of(path.parent)[KEY]
    for name, checksum in expected.items():
        if found.get(name) != checksum:
            raise LexmapError(
                f"{path.parent / name} is damaged or missing: it does not have the checksum in "
                f"{path.name}. Copy it again, or if you changed it on purpose, delete {KEY} there"
            )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
