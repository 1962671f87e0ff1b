"""The job that downloads a file."""

from pathlib import Path
from typing import Any

from lexmap.data.download import fetch
from lexmap.data.settings import Download
from lexmap.study.config.study import Study


def download(config: dict[str, Any], file: Path) -> None:
    """The URL is no argument: it may hold a password, and the checksum in the path says all."""
    study = Study.parse(config)
    downloads = (each for _, each in study.files() if isinstance(each, Download))
    fetch(next(each for each in downloads if study.paths.local(each) == str(file)), file)
