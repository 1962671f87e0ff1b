"""Fetch one file: SETTINGS OUTPUT."""

import sys
from pathlib import Path

from lexmap.data.download import fetch
from lexmap.data.settings import Download
from lexmap.errors import exit_on_error

settings, output = sys.argv[1:]
with exit_on_error():
    fetch(Download.model_validate_json(settings), Path(output))
