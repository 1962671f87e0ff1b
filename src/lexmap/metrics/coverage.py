"""Term coverage, recounted on the final text.

This is the check on the searches, so it shares no code with them: it has its own idea of a word.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

# U+30FC and U+FF70 lengthen a kana's vowel, but Unicode files them under no script.
_WITHOUT_SPACES = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\u30fc\uff70"
    r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)
_LETTER_DIGIT_OR_MARK = regex.compile(r"[\p{L}\p{N}\p{M}]")


@dataclass(frozen=True)
class Form:
    """One way to write a term. The last word of a `stem` may go on."""

    text: str
    stem: bool = False


# Plain text, or the forms of which any one will do.
Term = str | Sequence[Form]


def _forms(term: Term) -> Sequence[Form]:
    return [Form(term)] if isinstance(term, str) else term


def written(term: Term) -> str:
    """As reports show it: `Hund | Welpe` for alternatives, and `China*` for a stem."""
    return " | ".join(form.text + "*" * form.stem for form in _forms(term))


def _glued(edge: str, neighbour: str) -> bool:
    """Whether `neighbour` makes a term's first or last character part of a longer word."""
    if _WITHOUT_SPACES.match(edge) or _WITHOUT_SPACES.match(neighbour):
        return False
    return _LETTER_DIGIT_OR_MARK.match(neighbour) is not None


def spans(term: str, text: str, stem: bool = False) -> Iterator[tuple[int, int]]:
    """Where `term` stands in `text` as whole words, case-sensitive. Spans may overlap."""
    start = text.find(term) if term else -1
    while start >= 0:
        end = start + len(term)
        ends = stem or not _glued(term[-1], text[end : end + 1])
        if ends and not _glued(term[0], text[:start][-1:]):
            yield start, end
        start = text.find(term, start + 1)


def places(term: Term, text: str) -> Iterator[tuple[int, int]]:
    """The `spans` of all its forms."""
    return (span for form in _forms(term) for span in spans(form.text, text, form.stem))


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
