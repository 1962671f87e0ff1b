"""A metric: the percentage of the references' words that the outputs have."""

from collections import Counter
from collections.abc import Sequence

from lexmap.metrics.base import Counts, Metric, Segments
from lexmap.settings import Settings


class RecallSettings(Settings):
    lowercase: bool = False


def count(settings: RecallSettings, segments: Segments, outputs: Sequence[Sequence[str]]) -> Counts:
    """Two numbers a sentence, which add up. From them lexmap makes intervals and paired tests."""
    import numpy as np

    from lexmap.analysis.bootstrap import ratio

    def words(text: str) -> Counter[str]:
        return Counter((text.lower() if settings.lowercase else text).split())

    wanted = list(map(words, segments.references))
    rows = [
        np.array(
            [[(words(text) & w).total(), w.total()] for text, w in zip(texts, wanted, strict=True)]
        )
        for texts in outputs
    ]
    return Counts(f"lowercase:{settings.lowercase}", rows, lambda sums: 100 * ratio(sums))


METRIC = Metric("Word recall", count, settings=RecallSettings, digits=1)
