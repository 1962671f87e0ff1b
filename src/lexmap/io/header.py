"""Finding a table's header, and the columns of the source and the target in it."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from lexmap.errors import LexmapError
from lexmap.io.dialect import Dialect
from lexmap.io.languages import by_code, by_name, folded, is_known, language, split_tag
from lexmap.io.lines import Row

Column = str | int | None  # A heading, a language, or a number from 1.

_DEPTH = 20  # Rows that are not empty, among which the header must be.
MAX_COLUMNS = 2_000  # The search for a header also ends once it has seen so many cells.
_ENGLISH = (
    {"source", "src", "original", "term"},
    {"target", "tgt", "trg", "translation", "reference"},
)
_SOURCE = "quelle quellsprache quelltext ausgangssprache ausgangstext begriff 原文 源语言 术语"
_TARGET = "ziel zielsprache zieltext übersetzung traduction traducción cible 译文 目标语言 翻译"
_ROLES = _ENGLISH[0] | {*_SOURCE.split()}, _ENGLISH[1] | {*_TARGET.split()}
# Words that may stand beside a language or a role: `German term`, `Source text (EN)`.
_FILLER = {"term", "terms", "text", "word", "phrase", "sentence", "segment", "language", "lang"}
_FILLER |= {"preferred", "approved", "simplified", "traditional", "begriff", "benennung", "in"}
_FILLER |= {"string"}
_JOINED = re.compile(r"^(source|src|target|tgt|trg)(?=lang|string|term|text)")  # `sourceString`.
_WORD = re.compile(r"[^\s_\-.,:;/#*()\[\]]+")


class Sides(NamedTuple):
    """What the user named, and the languages of the model or study, which settle the rest."""

    source: Column = None
    target: Column = None
    pair: tuple[str, str] | None = None

    def language(self, side: int) -> str | None:
        given = self[side]
        if isinstance(given, str) and not given.isdecimal():
            return language(given)
        return self.pair[side] if self.pair else None

    def tags(self) -> list[str]:
        """The two languages as the user wrote them, or else the pair's, or else empty."""
        pair = self.pair if self.pair and is_known(self.pair) else ("", "")
        return [str(given or side) for given, side in zip(self[:2], pair, strict=True)]


class Header(NamedTuple):
    line: int
    cells: list[str]
    source: int
    target: int


class Heading(NamedTuple):
    text: str
    role: int | None
    language: str | None
    spelt_out: bool  # A mere code, such as `it` or `es`, may as well be a word.


def heading_of(cell: str, wanted: Sequence[str | None]) -> Heading:
    text = folded(cell)
    if len(text) > 200:
        return Heading(text, None, None, False)
    words = _WORD.findall(_JOINED.sub(r"\1 ", text))
    roles = [side for word in words for side in (0, 1) if word in _ROLES[side]]
    rest = [w for w in words if w not in _FILLER and not any(w in role for role in _ROLES)]
    found = None
    if rest:
        first, *more = rest
        found = by_name(first) or by_code(first) or (first if first in wanted else None)
        # `ID`, `No` and `Hi.` are seldom Indonesian, Norwegian and Hindi.
        other = (first in ("id", "no") and first not in wanted) or text.endswith(".")
        # What follows is a region or a script, as in `de-AT`, `zh_Hans` or `English (UK)`.
        region = len(more) == 1 and (
            len(more[0]) == 2 or more[0] in ("hans", "hant", "latn", "419")
        )
        region &= bool(by_name(first)) or " ".join(rest) not in text  # `It is` names no language.
        region |= len(more) == 1 and (by_name(more[0]) or by_code(more[0])) == found
        bracketed = re.fullmatch(rf"{re.escape(first)} ?\((?!.*(forb|not|old|depr|verb)).*\)", text)
        if not found or other or (more and not region and not bracketed):
            return Heading(text, None, None, False)
    role = max(roles, default=None)
    if found and words.count("term") + words.count("begriff") == len(roles):
        role = None  # `German term` says nothing of the direction.
    return Heading(text, role, found, not rest or bool(by_name(rest[0])))


def _is_header(headings: Sequence[Heading], sides: Sides, first: bool) -> bool:
    named = [folded(s) for s in sides[:2] if isinstance(s, str) and not s.isdecimal()]
    if named and {heading.text for heading in headings}.issuperset(named):
        return True
    wanted = (sides.language(0), sides.language(1))
    sure = [h for h in headings if first or h.spelt_out or h.language in wanted]
    meanings = {h.language or h.role for h in sure} - {None}
    return len(meanings) > 1


def _header_row(
    rows: Iterable[Row], sides: Sides, aside: Callable[[str], object] | None = None
) -> tuple[int, list[str], list[Heading]] | None:
    wanted = (sides.language(0), sides.language(1))
    depth, seen, first = 0, 0, True
    for number, cells in rows:
        filled = sum(bool(cell.strip()) for cell in cells) if isinstance(cells, list) else 0
        if isinstance(cells, list) and filled > 1:
            headings = [
                Heading(folded(cell), None, None, False)
                if aside and aside(cell)
                else heading_of(cell, wanted)
                for cell in cells[:MAX_COLUMNS]
            ]
            if _is_header(headings, sides, first):
                return number, cells, headings
            first = False
        depth, seen = depth + bool(filled), seen + filled
        if depth == _DEPTH or seen >= MAX_COLUMNS:
            break
    return None


def has_header(rows: Iterable[Row]) -> bool:
    return _header_row(rows, Sides()) is not None


def _doubt(above: Iterable[Row], headings: Sequence[Heading]) -> str | None:
    """Why a row that reads like a header may as well be a pair of the table."""
    filled = [heading for heading in headings if heading.text]
    for number, cells in above:
        texts = (
            [c.strip() for c in cells if any(map(str.isalpha, c))]
            if isinstance(cells, list)
            else []
        )
        if len(texts) >= len(filled) and not texts[0].startswith("#") and texts[0][-1] not in ":：":
            return f"line {number} above it looks like data"
    english = {heading.text in _ENGLISH[0] | _ENGLISH[1] for heading in filled}
    if [(h.role, h.language) for h in filled] == [(1, None), (0, None)] and len(english) > 1:
        return "it may as well be a word and its translation"
    return None


def find_header(
    rows: Sequence[Row],
    name: str,
    sides: Sides,
    dialect: Dialect,
    aside: Callable[[str], object] | None = None,
) -> Header | None:
    """A header names two languages, or a source and a target. What is above it is a title.

    A doubtful one counts only if the user names a column by heading or language.
    A glossary gives `aside`, which knows headings like `German (banned)` that are over no terms.
    It may repeat a heading for synonyms, and the first is then found.
    """
    found = _header_row(rows, sides, aside)
    if found is None:
        return None
    number, cells, headings = found
    listed = ", ".join(repr(" ".join(cell.split())) for cell in cells if cell.strip())
    numbered = [str(side).isdecimal() for side in sides[:2] if side is not None]
    doubt = _doubt((row for row in rows if row[0] < number), headings)
    if doubt and all(numbered):
        if numbered:
            return None
        raise LexmapError(
            f"{name}, line {number}: {listed} reads like a header, but {doubt}; name the columns "
            f"with {dialect.option('columns')}, by heading if it is one and by number if not"
        )

    def fault(cause: str) -> LexmapError:
        return LexmapError(
            f"{name}, line {number}: {cause} among {listed}; "
            f"name the columns with {dialect.option('columns')}"
        )

    columns = [_candidates(headings, sides, side) for side in (0, 1)]
    for side, some in enumerate(columns):
        if aside and len(some) > 1:
            columns[side] = sorted({headings[i].text: i for i in some[::-1]}.values())
    for side in (0, 1):
        if len(columns[1 - side]) == 1:
            columns[side] = [i for i in columns[side] if i not in columns[1 - side]]
    if columns[0] == columns[1] and len(columns[0]) == 2 and not is_known(sides.pair):
        columns = [columns[0][:1], columns[0][1:]]  # Two languages, and no model to ask.
    for side, role in enumerate(("source", "target")):
        if len(columns[side]) != 1:
            count = "several columns fit" if columns[side] else "no column fits"
            wanted = sides[side] or (sides.language(side) if is_known(sides.pair) else None)
            raise fault(f"{count} the {role}" + (f" ({wanted})" if wanted else ""))
    return Header(number, cells, columns[0][0], columns[1][0])


def _candidates(headings: Sequence[Heading], sides: Sides, side: int) -> list[int]:
    def where(fits: Iterable[bool]) -> list[int]:
        return [i for i, fit in enumerate(fits) if fit]

    given, wanted = (sides.source, sides.target)[side], sides.language(side)
    exact = where(h.text == folded(str(given)) for h in headings) if given is not None else []
    in_language = where(wanted is not None and h.language == wanted for h in headings)
    tag = folded(str(given or wanted)).replace("_", "-")
    tagged = [i for i in in_language if split_tag(headings[i].text)[0] == tag]
    # Beside `de-AT`, `de` is the one for `de`.
    if given is not None or all(
        "-" in split_tag(headings[i].text)[0] for i in {*in_language} - {*tagged}
    ):
        in_language = tagged or in_language
    if given is not None:
        return [int(given) - 1] if str(given).isdecimal() else exact or in_language
    # Beside `Source` and `Target`, these number the rows even for Indonesian and Norwegian.
    numbers = all(h.text in ("id", "no") for h in headings if h.language)
    if in_language and not (numbers and {0, 1} <= {h.role for h in headings}):
        preferred = [i for i in in_language if headings[i].role == side]
        return preferred or in_language
    known = is_known(sides.pair)
    in_role = where(h.role == side and not (known and h.language) for h in headings)
    languages = where(h.language is not None for h in headings)
    if len(languages) > 1 and not any(headings[i].role is not None for i in languages):
        in_role = []  # Beside two languages, `Source` is where the term was found.
    # Beside `Source`, `Term` is something else, and so is `Reference` beside `Target`.
    plain = [i for i in in_role if headings[i].text not in ("term", "reference")]
    # And beside `sourceString`, `sourceLang` holds the language.
    plain = [i for i in plain if "lang" not in headings[i].text] or plain
    return plain or in_role or ([] if known else languages)


def check_width(cells: Sequence[str], header: Header) -> None:
    """A comma that is not quoted shifts the cells after it."""
    if len(cells) > len(header.cells) and any(map(str.strip, cells[len(header.cells) :])):
        raise LexmapError(
            f"found {len(cells)} columns, but the header has {len(header.cells)}; "
            "put a cell that holds the delimiter in quotation marks"
        )


def numbered_columns(name: str, sides: Sides, dialect: Dialect) -> tuple[int, int] | None:
    """For a table without a header: the columns, from 0, if the user gave their numbers."""
    given = [side for side in (sides.source, sides.target) if side is not None]
    for side in given:
        if not str(side).isdecimal():
            raise LexmapError(
                f"{name}: no header names the column {side!r}; "
                f"give its heading or its number in {dialect.option('columns')}"
            )
    if not given:
        return None
    source = int(sides.source) if sides.source is not None else 2 if int(given[0]) == 1 else 1
    target = int(sides.target) if sides.target is not None else 1 if source == 2 else 2
    return source - 1, target - 1
