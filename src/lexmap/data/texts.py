"""The lines or rows of a data file: plain, compressed, or inside an archive, never unpacked."""

import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, cast

from lexmap.data.settings import Described, File, Member
from lexmap.errors import LexmapError
from lexmap.io import lines as text
from lexmap.io.delimited import read_rows
from lexmap.io.dialect import Dialect
from lexmap.io.kinds import structure_of
from lexmap.io.lines import Line, Opener, Row
from lexmap.io.workbook import is_workbook, read_sheet, read_whole

_SHOWN_NAMES = 8
_STRUCTURES = {
    "json": "this is JSON; if it has an object on each line, name it as a corpus's `jsonl`",
    "tmx": "this is TMX; name it as a corpus's `tmx`",
    "wmt": "this is WMT's XML; name it as a corpus's `xml`",
    "sgml": "this is WMT's SGML; name it as a corpus's `source` or `target`",
    "xml": "this is XML, but neither TMX nor a test set of WMT's",
}
_SPREADSHEET = "this is a spreadsheet; name it as a corpus's `tsv`"
_ARCHIVE = "this is an archive; name a file in it with `archive` and `member`"


class Part(NamedTuple):
    """A file, or one member of an archive. `name` is for messages."""

    name: str
    opener: Opener
    dialect: Dialect


class Text(NamedTuple):
    """`lines` can be read once, and opens nothing until then."""

    name: str
    lines: Iterator[str]


@contextmanager
def open_parts(file: File) -> Iterator[list[Part]]:
    """A local file, or the members of a local archive that match, in the order of their names."""
    file, dialect = (file.file, file.dialect) if isinstance(file, Described) else (file, Dialect())
    with ExitStack() as stack:
        if isinstance(file, Member):
            found = _matching(file, _members(str(file.archive), stack))
            yield [Part(f"{file.archive}:{name}", opener, dialect) for name, opener in found]
        else:
            yield [Part(str(file), text.opener_of(str(file)), dialect)]


@contextmanager
def open_texts(file: File, *structures: str) -> Iterator[list[Text]]:
    """Lines with a structure are refused, but for markup and these `structures`."""
    with open_parts(file) as parts:
        yield [Text(part.name, _lines(part, *structures)) for part in parts]


def _lines(part: Part, *structures: str) -> Iterator[str]:
    with text.opened(part.name, part.opener) as file:
        if _workbook(file, part.name):
            raise LexmapError(f"{part.name}: {_SPREADSHEET}")
        yield from text.only_text(_unstructured(file, part, "sgml", "xml", *structures), part.name)


def _unstructured(file: IO[bytes], part: Part, *allowed: str) -> Iterator[Line]:
    """The lines, unless they have a structure that reading them one by one would garble."""
    lines = text.lines_or_faults(file, part.name, part.dialect, text.MAX_LINE)
    start = list(islice(lines, 20))
    structure = structure_of(line for line in start if isinstance(line, str))
    if structure and structure not in allowed:
        raise LexmapError(f"{part.name}: {_STRUCTURES[structure]}")
    return chain(start, lines)


def xml_texts(file: File) -> Iterator[tuple[str, Iterator[str]]]:
    """For each part, its name and the pieces of its text, which are to be read before the next."""
    with open_parts(file) as parts:
        for part in parts:
            yield part.name, _pieces(part)


def _pieces(part: Part) -> Iterator[str]:
    name, opener, dialect = part
    with text.opened(name, opener) as file:
        if _workbook(file, name):
            raise LexmapError(f"{name}: {_SPREADSHEET}")
        yield from text.text_pieces(file, name, text.as_declared(file, name, dialect))


@contextmanager
def open_table(part: Part) -> Iterator[tuple[str | None, Iterator[Row]]]:
    """The delimiter, which a spreadsheet lacks, and the rows."""
    with text.opened(part.name, part.opener) as file:
        if data := _workbook(file, part.name):
            yield None, read_sheet(data, part.name, part.dialect)
        else:
            yield read_rows(_unstructured(file, part), part.name, part.dialect, sentences=True)


def _workbook(file: IO[bytes], name: str) -> bytes | None:
    """A spreadsheet's bytes, or nothing for text. Anything else is refused."""
    start = text.start_of(file)
    if not start:
        raise LexmapError(f"{name}: this file is empty")
    if start.startswith((text.ZIP, text.OLD_EXCEL)) and is_workbook(file):
        return read_whole(file, name)
    if text.is_archive(start):
        raise LexmapError(f"{name}: {_ARCHIVE}")
    return None


def _members(path: str, stack: ExitStack) -> dict[str, Opener]:
    """The archive's regular files. Links are left out, so nothing else is ever read."""
    try:
        with Path(path).open("rb") as file:
            zipped = file.read(2) == b"PK"
        if zipped:
            folder = stack.enter_context(zipfile.ZipFile(path))
            entries = (entry for entry in folder.infolist() if not entry.is_dir())
            return {entry.filename: partial(folder.open, entry) for entry in entries}
        tar = stack.enter_context(tarfile.open(path))  # noqa: SIM115
        return {e.name: cast(Opener, partial(tar.extractfile, e)) for e in tar if e.isfile()}
    except text.DAMAGE:
        raise LexmapError(f"{path}: not a tar or zip archive, or a damaged one") from None
    except OSError as error:
        raise LexmapError(f"{path}: {error.strerror or error}") from None


def _matching(file: Member, members: dict[str, Opener]) -> list[tuple[str, Opener]]:
    """As in a shell, a wildcard matches neither a slash nor a leading dot."""
    wanted = PurePosixPath(file.member).parts

    def matches(name: str) -> bool:
        parts = PurePosixPath(name).parts
        return parts == wanted or (
            len(parts) == len(wanted)
            and all(map(fnmatchcase, parts, wanted))
            and not any(part.startswith(".") for part in parts)
        )

    names = sorted(members)
    if found := [(name, members[name]) for name in names if matches(name)]:
        return found
    more = f" and {len(names) - _SHOWN_NAMES} more" if len(names) > _SHOWN_NAMES else ""
    held = ", ".join(names[:_SHOWN_NAMES]) + more or "no file"
    raise LexmapError(f"{file.archive} has no member {file.member}; it holds {held}")
