"""What the user asks for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from lexmap.constraints.length import parse_words
from lexmap.errors import LexmapError
from lexmap.io.languages import language
from lexmap.text.normalize import normalize
from lexmap.text.words import folded

MAX_TERMS = 63  # The automaton keeps one bit for each required term.
MAX_TERM_LENGTH = 250

TermFit = Literal["exact", "natural"]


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


class Natural(str):
    """A dictionary form: `Natural("Datei")` is met by `Dateien` and by `Dateiname` too."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"Natural({str.__repr__(self)})"


def respelt(term: str, text: str) -> str:
    """`text` in place of `term`, and of the same kind."""
    return type(term)(text) if isinstance(term, Stem | Natural) else text


def fitted(term: str, fit: str) -> str:
    """As a `TermFit` takes it. A stem stays one."""
    if isinstance(term, Stem):
        return term
    return Natural(term) if fit == "natural" else str(term)


def check_fit(fit: object) -> None:
    if fit not in get_args(TermFit):
        raise LexmapError(f'term_fit must be "exact" or "natural", not {fit!r}')


def alternatives(term: str | Sequence[str]) -> Sequence[str]:
    """The phrases that would meet an item of `require`."""
    return [term] if isinstance(term, str) else term


@dataclass(frozen=True)
class Constraints:
    """Terms, as raw text, that an output must and must not hold as whole words.

    Args:
        require: Each item takes a span of its own. A nested list offers alternatives.
        forbid: None of these appears. Here as in `require`, any term may be a `Stem` or `Natural`.
        ordered: The required terms come as listed.
        words: How many words it has: a number, a range such as `(5, 9)`, `"5-9"` or `"5-"`, or a
            share of its source's, such as `"80-90%"`.
        places: For each item of `require`, the index in the normalised source of the words that it
            translates, or None. A glossary gives these, so that each term goes to its sentence.
        sources: For each item of `require`, the words that it translates, or None.
        language: The target's, for natural terms. By default it is the model's.
    """

    require: Sequence[str | Sequence[str]] = ()
    forbid: Sequence[str] = ()
    ordered: bool = False
    words: Any = field(default=None, kw_only=True)  # It becomes a `Words`.
    places: Sequence[int | None] = field(default=(), compare=False, repr=False, kw_only=True)
    sources: Sequence[str | None] = field(default=(), compare=False, repr=False, kw_only=True)
    language: str = field(default="", compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        require = tuple(
            _term(item, "require") if isinstance(item, str) else _alternatives(item)
            for item in _items(self.require, "require")
        )
        if len(require) > MAX_TERMS:
            raise LexmapError(f"{len(require)} required terms; the limit is {MAX_TERMS} a sentence")
        if not isinstance(self.ordered, bool):
            raise LexmapError(f"ordered must be true or false, not {self.ordered!r}")
        if not isinstance(self.language, str):
            raise LexmapError(f"language must be a code such as 'de', not {self.language!r}")
        object.__setattr__(self, "language", self.language and language(self.language))
        forbid = tuple(_term(item, "forbid") for item in _items(self.forbid, "forbid"))
        for key, kind, name in (("places", int, "an index"), ("sources", str, "a text")):
            each = tuple(_items(getattr(self, key), key)) or (None,) * len(require)
            if len(each) != len(require) or not all(p is None or isinstance(p, kind) for p in each):
                raise LexmapError(f"{key} must have {name} or None for each item of require")
            object.__setattr__(self, key, each)
        if self.words is not None:
            object.__setattr__(self, "words", parse_words(self.words))
        object.__setattr__(self, "require", require)
        object.__setattr__(self, "forbid", forbid)

    @property
    def phrases(self) -> list[str]:
        """Every alternative of every required term."""
        return [phrase for term in self.require for phrase in alternatives(term)]

    @property
    def is_natural(self) -> bool:
        return any(isinstance(term, Natural) for term in [*self.phrases, *self.forbid])

    def fitted(self, fit: str | None) -> "Constraints":
        """With each term as a `TermFit` takes it, but for what a glossary says to keep."""
        if fit is None:
            return self

        def item(term: str | Sequence[str], source: str | None, place: int | None) -> Any:
            if fit == "natural" and place is not None and source in alternatives(term):
                return term
            return fitted(term, fit) if isinstance(term, str) else [fitted(t, fit) for t in term]

        require = list(map(item, self.require, self.sources, self.places))
        return replace(self, require=require, forbid=[fitted(ban, fit) for ban in self.forbid])

    def for_source(self, source: str) -> "Constraints":
        """With a length that is a share of the source's as a number."""
        relative = self.words and self.words.relative
        return replace(self, words=self.words.of(source)) if relative else self

    def only(self, items: Sequence[int], start: int = 0) -> "Constraints":
        """With these items of `require`, for the part of the source that begins at `start`."""
        if not start and list(items) == list(range(len(self.require))):
            return self
        places = [None if (place := self.places[i]) is None else place - start for i in items]
        require, sources = [self.require[i] for i in items], [self.sources[i] for i in items]
        return replace(self, require=require, places=places, sources=sources)

    def __bool__(self) -> bool:
        return bool(self.require or self.forbid or self.words)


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
