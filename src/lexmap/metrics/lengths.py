"""Two faults that a wider beam brings out: outputs that are too short, and words said twice."""

from collections.abc import Sequence

import numpy as np

from lexmap.analysis.bootstrap import Estimate, estimate, ratio
from lexmap.analysis.settings import Bootstrap
from lexmap.metrics.base import Segments
from lexmap.metrics.surface import Bleu

_LONGEST_PHRASE = 3


def repeated_words(words: Sequence[str]) -> int:
    """How many words stand in a phrase of up to three that repeats the phrase just before it.

    Each word of a phrase has a letter, so `. . .` and `1 1` are no repeats.
    """
    has_letter = [any(map(str.isalpha, word)) for word in words]
    repeated: set[int] = set()
    for size in range(1, _LONGEST_PHRASE + 1):
        for start in range(size, len(words) - size + 1):
            end = start + size
            if words[start:end] == words[start - size : start] and all(has_letter[start:end]):
                repeated.update(range(start, end))
    return len(repeated)


def lengths_and_repeats(
    outputs: Sequence[str], segments: Segments, settings: Bootstrap
) -> dict[str, Estimate | float]:
    """Words are BLEU's, and `length_ratio` is the one that its brevity penalty sees.

    `repeats` is the share of outputs with a repeat, and `repeated_words` that of all their words.
    """
    bleu = Bleu(segments.language, always_split=True)
    (counts,) = bleu.counts([outputs], segments.all_references).systems
    repeated = np.array([repeated_words(bleu.words(text)) for text in outputs])
    references = [text for own in segments.all_references for text in own]
    statistics = {
        "length_ratio": counts[:, :2],
        "repeats": np.column_stack([repeated > 0, np.ones(len(outputs))]),
        "repeated_words": np.column_stack([repeated, counts[:, 0]]),
    }
    return {name: estimate(rows, ratio, settings) for name, rows in statistics.items()} | {
        "reference_repeats": float(np.mean([repeated_words(bleu.words(r)) > 0 for r in references]))
    }
