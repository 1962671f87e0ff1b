"""The fields that say how a term is to be used: a table's columns, and TBX's notes."""

import functools
import re
from collections.abc import Callable

from lexmap.glossary import statuses
from lexmap.glossary.entries import clean
from lexmap.glossary.statuses import FORBIDDEN, KEPT, STEM, UNMARKED, Marks, answer

Field = Callable[[str], Marks]  # From a field's content to what it says.


def _field(read: Field) -> Field:
    return functools.lru_cache(maxsize=4096)(
        lambda cell: read(cell) if cell.strip(" -–\n\t\xa0") else UNMARKED
    )


def _yes_or_no(name: str, yes: Marks, no: Marks = UNMARKED) -> Field:
    def read(cell: str) -> Marks:
        if (said := answer(cell)) is not None:
            return yes if said else no
        if (marks := statuses.in_note(cell)) is not UNMARKED:
            return marks
        return Marks(doubt=f"the column of {name} takes yes or no, not {clean(cell)!r}")

    return _field(read)


@_field
def _forbidden(cell: str) -> Marks:
    """Yes or no, or else the targets that are forbidden."""
    if (said := answer(cell)) is not None:
        return FORBIDDEN if said else UNMARKED
    marks = statuses.in_note(cell)
    return marks if marks.forbidden else Marks(bans=(clean(cell.strip().replace("\n", "|")),))


@_field
def note(cell: str) -> Marks:
    marks = statuses.in_remark(cell)
    if marks.doubt:
        return marks
    return FORBIDDEN if marks.forbidden else KEPT if marks.kept else UNMARKED


third_cell = _field(statuses.in_remark)
flags = _field(statuses.mentioned)
status = _field(statuses.in_status)
_label = _field(statuses.in_label)
_stem, _kept = _yes_or_no("stems", STEM), _yes_or_no("kept terms", KEPT)

_FIELDS: list[tuple[str, Field | None]] = [
    (
        "(term |usage |administrative |admin )?(status|state)|normative authorization"
        "|(t )?evaluation|statut|estado|stato|stav|статус|状态|狀態|ステータス|상태"
        "|(term|verwendungs|benennungs)status",
        status,
    ),
    ("(weblate |extra )?flags|tags|term info", flags),
    (
        r".*status|usage|(term )?type|kind|mode|rule|flag|mark|action|constraint|match"
        "|temporal qualifier|verwendung|gebrauch",
        _label,
    ),
    (
        "(is )?translatable|translate|translation (needed|required)|übersetzen|übersetzbar",
        _yes_or_no("translatable terms", UNMARKED, KEPT),
    ),
    ("(is )?(allowed|permitted)|erlaubt|zulässig", _yes_or_no("uses", UNMARKED, FORBIDDEN)),
    (
        "(is )?(approved|active|enabled|valid)|use|freigegeben",
        _field(lambda c: Marks(doubt="it is not in use") if answer(c) is False else _label(c)),
    ),
    ("(concept )?(definition|context|examples?|example sentence)|kontext|beispiel", None),
    ("part of speech|subject( field)?|gender", None),
    (r"(.* )?(notes?|comments?|remarks?|descrip(tion)?|explanation)|meaning", note),
    ("notiz(en)?|(an|be)merkung(en)?|kommentare?|beschreibung|hinweis|remarques?|备注", note),
]


def name_of(heading: str) -> str:
    return statuses.words(re.sub(r"[()\[\]]", " ", heading)).strip(":?*. 0123456789")


@functools.lru_cache(maxsize=4096)
def field_named(heading: str, default: Field | None = None) -> Field | None:
    """None for a field that says nothing of use, and `default` for one that is not known."""
    name = name_of(heading)
    for pattern, field in _FIELDS:
        if re.fullmatch(pattern, name):
            return field
    marks = statuses.mentioned(name)
    return (
        _forbidden if marks.forbidden else _kept if marks.kept else _stem if marks.stem else default
    )
