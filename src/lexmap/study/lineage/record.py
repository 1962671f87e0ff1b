"""The file that says what made a job's outputs. It lies with the results, and moves with them."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from lexmap.errors import LexmapError
from lexmap.io.files import check_version, read_json, write_json

VERSION = 1


@dataclass
class Record:
    """One job's.

    Attributes:
        settings: Its function and arguments.
        code: The revision of that function. A dear result has none.
        inputs: The checksum of each.
        outputs: That of each file written. Empty until the job has ended well.
        origin: For a dear result, one checksum of the users' files and settings behind it.
        stands_for: The inputs that changed code has since made from that origin.
    """

    rule: str
    settings: dict[str, Any] = field(default_factory=dict)
    code: str | None = None
    inputs: dict[str, str | None] = field(default_factory=dict)
    outputs: dict[str, str | None] = field(default_factory=dict)
    origin: str | None = None
    stands_for: dict[str, str | None] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """A damaged record vouches for nothing."""
        if not path.exists():
            return None
        try:
            stored = dict(read_json(path))
            version = stored.pop("version")
            if version == VERSION:
                return cls(**stored)
        except (LexmapError, KeyError, TypeError, ValueError):
            return cls("")
        check_version(version, VERSION, str(path))
        return cls("")

    def write(self, path: Path) -> None:
        write_json(path, {"version": VERSION, **asdict(self)})
