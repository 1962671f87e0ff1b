"""The term rate of WMT25's terminology task, with simplemma's lemmas in place of Stanza's.

It is lenient: letter case, word boundaries and repeats play no part.
"""

from collections.abc import Sequence

import numpy as np

from lexmap.metrics.base import Counts, Outputs, Segments
from lexmap.metrics.coverage import Coverage, Form, forms_in
from lexmap.text.inflections import inflections_of
from lexmap.text.words import ATOM


def _has(text: str, term: str, language: str) -> bool:
    """As a substring, of the text or of its lemmas."""

    def lemmas(words: str) -> str:
        return "|||".join(inflections_of(language).lemmas(word)[-1] for word in ATOM.findall(words))

    return term.lower() in text.lower() or lemmas(term) in lemmas(text)


def term_rate(segments: Segments, outputs: Outputs) -> Counts:
    """A term is skipped if the sentence lacks its source."""

    def counts(term: Sequence[Form], source: str) -> bool:
        return not term[0].source or _has(source, term[0].source, segments.source_language)

    counted = [
        [forms for forms in map(forms_in, terms) if counts(forms, source)]
        for terms, source in zip(segments.required, segments.sources, strict=True)
    ]

    def row(text: str, terms: list[Sequence[Form]]) -> tuple[int, int]:
        met = (any(_has(text, form.text, segments.language) for form in term) for term in terms)
        return sum(met), len(terms)

    rows = [np.array(list(map(row, texts, counted)), float).reshape(-1, 2) for texts in outputs]
    return Counts("match:wmt25|case:lower|lemmas:simplemma", rows, Coverage().from_statistics)
