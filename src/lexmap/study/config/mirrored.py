"""A file that has no URL: it is taken from the mirror if that has it, and else another is."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from pydantic import Field

from lexmap.data.download import find_in_mirror
from lexmap.data.settings import Download, File, Sha256
from lexmap.errors import LexmapError
from lexmap.settings import Positive, Settings

DOWNLOADS = Path("results/downloads")


class Mirrored(Settings):
    """`mirrored` is the name by which reports call it."""

    mirrored: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
    sha256: Sha256
    bytes: Positive
    otherwise: File

    def chosen(self) -> File:
        """A study that has taken the file once keeps to it, also where no mirror is set."""
        file = Download(url=f"file:///{quote(self.mirrored)}", sha256=self.sha256, bytes=self.bytes)
        taken = (DOWNLOADS / self.sha256 / quote(self.mirrored)).exists()
        return file if taken or find_in_mirror(file) else self.otherwise


def with_files_chosen(keys: Any) -> Any:
    """A section of a config, with a plain file in place of each `Mirrored`."""
    if isinstance(keys, list):
        return list(map(with_files_chosen, keys))
    if not isinstance(keys, Mapping):
        return keys
    if not isinstance(keys.get("mirrored"), str):
        return {key: with_files_chosen(value) for key, value in keys.items()}
    try:
        return Mirrored.parse(keys, keys["mirrored"]).chosen()
    except LexmapError as error:
        raise ValueError(str(error)) from None
