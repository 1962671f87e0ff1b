"""Fetch one file: SETTINGS OUTPUT."""

import sys
from pathlib import Path

from lexmap.data.download import fetch
from lexmap.data.settings import Download
from lexmap.study.logs import logged_for

settings, output = sys.argv[1:]
with logged_for(output):
    fetch(Download.model_validate_json(settings), Path(output))
