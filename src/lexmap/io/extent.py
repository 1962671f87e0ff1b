"""Refusing a workbook that is small on disk but vast in memory, before it is loaded.

calamine keeps a sheet as one rectangle, with a copy of each cell's text. One stray cell far down,
or a repeated row, thus takes gigabytes, and a failure to get them ends the process.
"""

import functools
import string
import zipfile
from xml.parsers import expat

from lexmap.errors import LexmapError

MAX_BYTES = 2**30  # Unpacked. It is also the limit on the characters of all cells.
MAX_CELLS = 5_000_000  # Of the rectangles, unless one cell in `_SPARSEST` is written out.
_SPARSEST = 10
_ANY_RATIO, _MAX_RATIO = 20 * 2**20, 200


class Extent:
    """The rectangles, from A1 to the last filled row and column, of the sheets so far."""

    def __init__(self) -> None:
        self.rows = self.columns = self.filled = self.characters = self._before = 0

    def end_sheet(self) -> None:
        area = self._before + self.rows * self.columns
        if area > max(MAX_CELLS, _SPARSEST * self.filled):
            raise LexmapError(
                f"a sheet reaches row {self.rows:,} and column {self.columns:,}; the limit is "
                f"{MAX_CELLS:,} cells, if most are empty or repeated. Delete its stray cells, "
                "or save it as CSV"
            )
        if self.characters > MAX_BYTES:
            raise LexmapError(f"its cells hold too much; the limit is {MAX_BYTES:,} characters")
        self.rows, self.columns, self._before = 0, 0, area


def check_archive(archive: zipfile.ZipFile, size: int) -> None:
    """Of XLSX or ODS, whose file has `size` bytes."""
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > (limit := min(MAX_BYTES, max(_ANY_RATIO, _MAX_RATIO * size))):
        raise LexmapError(f"it unpacks to {unpacked:,} bytes; the limit for its size is {limit:,}")
    parts = [each for each in archive.infolist() if each.filename.lower().endswith(".xml")]
    scan = _OpenDocument() if "content.xml" in archive.namelist() else _Excel()
    for part in sorted(parts, key=lambda each: "sharedstrings" not in each.filename.lower()):
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = scan.start, scan.text
        parser.EntityDeclHandler = _refuse_entity
        with archive.open(part) as file:
            if file.read(1):
                file.seek(0)
                parser.ParseFile(file)
        scan.end_sheet()


def _refuse_entity(*_: object) -> None:
    raise LexmapError("XML entities are not read")


class _Scan(Extent):
    def __init__(self) -> None:
        super().__init__()
        self.row = self.column = 0

    def end_sheet(self) -> None:
        super().end_sheet()
        self.row = 0

    def fill(self) -> None:
        self.filled += 1
        if self.row > self.rows:
            self.rows = self.row
        if self.column > self.columns:
            self.columns = self.column


@functools.lru_cache(maxsize=2**14)
def _column(letters: str) -> int:
    return sum((int(letter, 36) - 9) * 26**i for i, letter in enumerate(letters[:-9:-1]))


class _Excel(_Scan):
    """A cell's text is often the number of a shared string."""

    def __init__(self) -> None:
        super().__init__()
        self._lengths: list[int] = []
        self._kind = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if tag == "c":
            self._kind = attributes.get("t", "")
            if place := attributes.get("r"):
                letters = place.rstrip(string.digits)
                self.row, self.column = int(place[len(letters) :]), _column(letters)
            else:
                self.column += 1
        elif tag in ("v", "is"):
            self.fill()
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "si":
            self._kind = tag
            self._lengths.append(0)

    def text(self, text: str) -> None:
        if self._kind == "si":
            self._lengths[-1] += len(text)
        elif self._kind == "s" and text.isdecimal() and int(text) < len(self._lengths):
            self.characters += self._lengths[int(text)]


class _OpenDocument(_Scan):
    """A row, a cell or a space may say how often it is repeated."""

    def __init__(self) -> None:
        super().__init__()
        self._down = self._copies = 1

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            across = max(1, int(attributes.get("table:number-columns-repeated", 1)))
            self.column, self._copies = self.column + across, across * self._down
            if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                self.fill()
                self.text(attributes.get("office:string-value", ""))
        elif tag == "table:table-row":
            self._down = max(1, int(attributes.get("table:number-rows-repeated", 1)))
            self.row, self.column, self._copies = self.row + self._down, 0, 1
        elif tag == "text:s":
            self.characters += abs(int(attributes.get("text:c", 1))) * self._copies
        elif tag == "table:table":
            self.end_sheet()

    def text(self, text: str) -> None:
        self.characters += len(text.strip("\n\t ")) * self._copies
