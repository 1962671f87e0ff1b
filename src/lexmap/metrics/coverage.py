"""Term coverage, recounted on the final text. This is the check on the searches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexmap.text.natural import find_ban, find_natural
from lexmap.text.occurrences import Text
from lexmap.text.words import capitals


@dataclass(frozen=True)
class Form:
    """One way to write a term.

    Attributes:
        stem: Its last word may go on.
        language: For a natural term: the language whose forms it may take.
        source: What it translates, if that is known.
    """

    text: str
    stem: bool = False
    language: str | None = None
    source: str | None = field(default=None, compare=False)

    def stored(self) -> dict[str, Any]:
        natural = {} if self.language is None else {"language": self.language}
        return {"text": self.text, "stem": self.stem, **natural}


@dataclass(frozen=True)
class Ban(Form):
    """A form that also counts with a capital, where a sentence starts with it.

    A natural one's other forms give way to the forms that are `needed`.
    """

    needed: Sequence[Form] = field(default=(), compare=False)


# Plain text, or the forms of which any one will do.
Term = str | Sequence[Form]


def forms_in(term: Term) -> Sequence[Form]:
    return [Form(term)] if isinstance(term, str) else term


def written(term: Term) -> str:
    """As reports show it: `Hund | Welpe` for alternatives, and `China*` for a stem."""
    return " | ".join(form.text + "*" * form.stem for form in forms_in(term))


def places(term: Term, text: str) -> Iterator[tuple[int, int]]:
    """Where one of its forms stands in `text`. Spans may overlap."""
    read = Text(text)
    for form in forms_in(term):
        if form.language is None:
            yield from read.find(form.text, form.stem)
            for capital in capitals(form.text) if isinstance(form, Ban) else ():
                yield from read.find(capital, form.stem, opening=True)
        elif isinstance(form, Ban):
            found = find_ban(read, form.text, form.language, places(form.needed, text))
            yield from (each[:2] for each in found)
        else:
            yield from (each[:2] for each in find_natural(read, form.text, form.language))


def has_natural(terms: Iterable[Term]) -> bool:
    return any(form.language is not None for term in terms for form in forms_in(term))


def appears(term: Term, text: str) -> bool:
    return any(places(term, text))


class Coverage:
    """The percentage of listed terms that appear. A term listed twice counts twice."""

    signature = "match:whole-words|case:mixed|unit:listed-term"
    natural_signature = "match:natural|forms:simplemma|unit:listed-term"

    def statistics(
        self, outputs: Sequence[str], terms: Sequence[Sequence[Term]]
    ) -> NDArray[np.float64]:
        """(sentences, 2): the terms found, and the terms listed."""
        rows = [
            (sum(appears(term, output) for term in listed), len(listed))
            for output, listed in zip(outputs, terms, strict=True)
        ]
        return np.array(rows, dtype=float).reshape(-1, 2)

    def from_statistics(self, summed: NDArray[np.float64]) -> NDArray[np.float64]:
        """(..., 2) -> (...). With no terms there is no coverage, which is NaN."""
        found, listed = summed[..., 0], summed[..., 1]
        return 100 * found / np.where(listed > 0, listed, np.nan)
