"""What the user asks for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from lexmap.errors import LexmapError
from lexmap.text.normalize import normalize
from lexmap.text.words import folded

MAX_TERMS = 63  # The automaton keeps one bit for each required term.
MAX_TERM_LENGTH = 250


class Stem(str):
    """A term whose last word may go on: `Stem("China")` is met by `China` and by `Chinas`."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stem) and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return str.__hash__(self)

    def __repr__(self) -> str:
        return f"Stem({str.__repr__(self)})"


def respelt(term: str, text: str) -> str:
    """`text` in place of `term`, and a stem if that was."""
    return Stem(text) if isinstance(term, Stem) else text


def alternatives(term: str | Sequence[str]) -> Sequence[str]:
    """The phrases that would meet an item of `require`."""
    return [term] if isinstance(term, str) else term


@dataclass(frozen=True)
class Constraints:
    """Terms, as raw text, that an output must and must not hold as whole words.

    Args:
        require: Each item takes a span of its own. A nested list offers alternatives.
        forbid: None of these appears. Here as in `require`, any term may be a `Stem`.
        ordered: The required terms come as listed.
        places: For each item of `require`, the index in the normalised source of the words that it
            translates, or None. A glossary gives these, so that each term goes to its sentence.
    """

    require: Sequence[str | Sequence[str]] = ()
    forbid: Sequence[str] = ()
    ordered: bool = False
    places: Sequence[int | None] = field(default=(), compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        require = tuple(
            _term(item, "require") if isinstance(item, str) else _alternatives(item)
            for item in _items(self.require, "require")
        )
        if len(require) > MAX_TERMS:
            raise LexmapError(f"{len(require)} required terms; the limit is {MAX_TERMS} a sentence")
        if not isinstance(self.ordered, bool):
            raise LexmapError(f"ordered must be true or false, not {self.ordered!r}")
        forbid = tuple(_term(item, "forbid") for item in _items(self.forbid, "forbid"))
        places = tuple(self.places) or (None,) * len(require)
        if len(places) != len(require) or not all(isinstance(p, int | None) for p in places):
            raise LexmapError("places must have an index or None for each item of require")
        object.__setattr__(self, "places", places)
        object.__setattr__(self, "require", require)
        object.__setattr__(self, "forbid", forbid)

    @property
    def phrases(self) -> list[str]:
        """Every alternative of every required term."""
        return [phrase for term in self.require for phrase in alternatives(term)]

    def __bool__(self) -> bool:
        return bool(self.require or self.forbid)


def _items(value: object, key: str) -> list[object]:
    if isinstance(value, str | bytes | dict) or not isinstance(value, Iterable):
        raise LexmapError(f"{key} must be a list of terms, not {value!r}")
    return list(value)


def _alternatives(value: object) -> tuple[str, ...]:
    terms = tuple(dict.fromkeys(_term(item, "require") for item in _items(value, "require")))
    if not terms:
        raise LexmapError("require holds an empty list of alternatives")
    return terms


def _term(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise LexmapError(f"a term in {key} must be text, not {value!r}")
    term = normalize(value)
    if not folded(term).strip():
        raise LexmapError(f"the term {value!r} in {key} is empty or only spaces")
    if len(term) > MAX_TERM_LENGTH:
        raise LexmapError(f"a term has {len(term)} characters; the limit is {MAX_TERM_LENGTH}")
    return respelt(value, term)
