"""A fingerprint of library code, so that a workflow can redo what changed code has made."""

import hashlib
from pathlib import Path

_ROOT = Path(__file__).parent


def revision(*parts: str) -> str:
    """A hash of the named packages and modules, such as `search` or `metrics/bleu.py`."""
    digest = hashlib.sha256()
    for part in parts:
        path = _ROOT / part
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if not file.is_dir() and "__pycache__" not in file.parts:
                digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
