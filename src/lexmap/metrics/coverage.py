"""Term coverage, recounted on the final text. This is the check on the searches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lexmap.text.occurrences import Text
from lexmap.text.words import capitals


@dataclass(frozen=True)
class Form:
    """One way to write a term. The last word of a `stem` may go on."""

    text: str
    stem: bool = False


class Ban(Form):
    """A form that also counts with a capital, where a sentence starts with it."""


# Plain text, or the forms of which any one will do.
Term = str | Sequence[Form]


def _forms(term: Term) -> Sequence[Form]:
    return [Form(term)] if isinstance(term, str) else term


def written(term: Term) -> str:
    """As reports show it: `Hund | Welpe` for alternatives, and `China*` for a stem."""
    return " | ".join(form.text + "*" * form.stem for form in _forms(term))


def places(term: Term, text: str) -> Iterator[tuple[int, int]]:
    """Where one of its forms stands in `text` as whole words. Spans may overlap."""
    read = Text(text)
    for form in _forms(term):
        yield from read.find(form.text, form.stem)
        for capital in capitals(form.text) if isinstance(form, Ban) else ():
            yield from read.find(capital, form.stem, opening=True)


def appears(term: Term, text: str) -> bool:
    return any(places(term, text))


class Coverage:
    """The percentage of listed terms that appear. A term listed twice counts twice."""

    signature = "match:whole-words|case:mixed|unit:listed-term"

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
