"""A copy of a config that no later edit reaches, for jobs that wait in a queue."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from lexmap.errors import LexmapError
from lexmap.io.files import replacing


def frozen(config: Mapping[str, Any]) -> Path:
    """It is plain UTF-8, which is all that Snakemake reads. Its URLs may hold passwords."""
    text = yaml.safe_dump(dict(config), sort_keys=False)
    copy = Path(".snakemake/configs", f"{hashlib.sha256(text.encode()).hexdigest()[:12]}.yaml")
    try:
        with replacing(copy) as scratch:
            scratch.touch(0o600)
            scratch.write_text(text, "utf-8")
    except OSError as error:
        raise LexmapError(f"cannot write {copy.absolute()}: {error.strerror}") from None
    return copy
