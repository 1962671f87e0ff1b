"""The columns in which a table marks a target as forbidden, or as a stem."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from lexmap.errors import LexmapError
from lexmap.glossary.entries import clean
from lexmap.io.languages import folded

_YES = {
    "x",
    "y",
    "yes",
    "true",
    "1",
    "1.0",
    "1,0",
    "ja",
    "j",
    "wahr",
    "oui",
    "vrai",
    "是",
    "✓",
    "✔",
}
_NO = {"", "-", "–", "n", "no", "false", "0", "0.0", "0,0", "nein", "falsch", "non", "faux", "否"}
_FORBIDDEN = re.compile(
    r"\b(forbid(den)?|banned|prohibited|deprecated|superseded|obsolete|rejected|avoid|verboten"
    r"|disallowed|bl[ao]cklisted|(do ?n[o'’]t|never) use|nicht (verwenden|erlaubt)"
    r"|not? (use|to be used|allowed|permitted|recommended|approved)|notrecommended)\b|禁用|禁止"
)
_STEM = re.compile(r"\b(stem|stamm)\b|词干")
_STATUS = {"status", "term status", "usage", "usage status", "type", "kind", "mode", "rule", "flag"}
_STATUS |= {"flags", "mark", "action", "constraint", "match", "状态"}
_NEGATION = re.compile(r"\b(not|no|nicht|kein)\b")


def _words(cell: str) -> str:
    """Also those of `do_not_use`, `do-not-use` and TBX's `deprecatedTerm-admn-sts`."""
    return folded(re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", cell))


@functools.lru_cache(maxsize=1000)
def _status(cell: str) -> tuple[bool, bool]:
    text = _words(cell)
    marked = bool(_FORBIDDEN.search(text)), bool(_STEM.search(text))
    # `not forbidden` is no ban.
    return (False, False) if _NEGATION.search(_FORBIDDEN.sub("", text)) else marked


@functools.lru_cache(maxsize=1000)
def _flag(cell: str) -> bool | None:
    text = folded(cell)
    return False if text in _NO else True if text in _YES or _is_mark(text) else None


def _is_mark(cell: str) -> bool:
    text = _words(cell)
    return any(_status(text)) and not _STEM.sub("", _FORBIDDEN.sub("", text)).strip(" ,;+&/")


@dataclass(frozen=True)
class Marks:
    """Columns, from 0. One of `forbidden` holds yes or no, or else the forbidden targets."""

    status: Sequence[int]
    forbidden: Sequence[int] = ()
    stem: Sequence[int] = ()
    notes: bool = False

    @classmethod
    def under(cls, header: Sequence[str], taken: Sequence[int]) -> "Marks | None":
        names = {i: folded(cell).strip(":?") for i, cell in enumerate(header) if i not in taken}
        marks = cls(
            [i for i, name in names.items() if name in _STATUS],
            [i for i, name in names.items() if _status(name)[0]],
            [i for i, name in names.items() if _status(name) == (False, True)],
        )
        return marks if marks.last >= 0 else None

    @classmethod
    def beside(cls, taken: Sequence[int]) -> "Marks":
        """Without a header, the cell after the two terms may hold a mark, or else a note."""
        return cls([max(taken) + 1], notes=True)

    @functools.cached_property
    def last(self) -> int:
        return max([*self.status, *self.forbidden, *self.stem], default=-1)

    def read(self, cells: Sequence[str]) -> tuple[bool, bool, str]:
        """Whether the row's target is forbidden, whether it is a stem, and further bans."""
        forbidden = stem = False
        bans = []
        for i in self.status:
            is_ban, is_stem = _status(cells[i])
            if (is_ban or is_stem) and (not self.notes or _is_mark(cells[i])):
                forbidden, stem = forbidden or is_ban, stem or is_stem
        for i in self.forbidden:
            if (flag := _flag(cells[i])) is None:
                bans.append(clean(cells[i]))
            forbidden = forbidden or bool(flag)
        for i in self.stem:
            if (flag := _flag(cells[i])) is None:
                raise LexmapError(f"the column of stems takes yes or no, not {clean(cells[i])!r}")
            stem = stem or flag
        return forbidden, stem, "|".join(bans)
