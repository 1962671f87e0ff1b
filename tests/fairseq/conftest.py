import hashlib
import os
from pathlib import Path

import pytest

from lexmap.fairseq.environment import build_environment, conda_tool

SPECIFICATION = Path(__file__).parents[2] / "envs/fairseq.yaml"


@pytest.fixture(scope="session")
def environment():
    """fairseq's environment, built once under LEXMAP_TEST_CACHE."""
    cache = Path(os.environ.get("LEXMAP_TEST_CACHE", Path.home() / ".cache/lexmap-tests"))
    folder = cache / f"fairseq-{hashlib.sha256(SPECIFICATION.read_bytes()).hexdigest()[:12]}"
    if not (folder / "built").exists():
        if conda_tool() is None and os.environ.get("CI") != "true":
            pytest.skip("fairseq's environment needs micromamba, mamba or conda on PATH")
        (build_environment(SPECIFICATION, folder) / "built").touch()
    return folder
