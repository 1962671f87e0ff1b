"""For minimum Bayes risk: each hypothesis's score with each other one as its reference."""

import logging
from collections.abc import Callable, Sequence
from itertools import islice, product

import numpy as np

from lexmap.metrics.neural.candidates import Referenced
from lexmap.metrics.neural.scorer import Loaded
from lexmap.metrics.surface import Array, pairwise_chrf
from lexmap.records import Hypothesis

# Given sources and the distinct texts of each, a (K, K) matrix for each: output by reference.
Pairwise = Callable[[Sequence[str], Sequence[Sequence[str]]], list[Array]]

_PAIRS_PER_CALL = 4096

logger = logging.getLogger(__name__)


def chrf_matrices(sources: Sequence[str], texts: Sequence[Sequence[str]]) -> list[Array]:
    return [pairwise_chrf(own) for own in texts]


def comet_matrices(
    comet: Loaded, batch_size: int, sources: Sequence[str], texts: Sequence[Sequence[str]]
) -> list[Array]:
    """Sentences share calls, as COMET takes a moment to set each one up.

    COMET cannot tell texts apart by what it cuts off, so chrF judges a list in which it cuts any.
    """
    candidates = (
        Referenced(source, text, reference)
        for source, own in zip(sources, texts, strict=True)
        for text, reference in product(own, own)
    )
    calls = iter(lambda: list(islice(candidates, _PAIRS_PER_CALL)), [])
    measures = (measure for call in calls for measure in comet.measure(call, batch_size))
    matrices = []
    for source, own in zip(sources, texts, strict=True):
        found = list(islice(measures, len(own) ** 2))
        if any(measure.truncated for measure in found):
            logger.warning("too long for COMET, so chrF ranks its hypotheses: %.60r", source)
            matrices.append(pairwise_chrf(own))
        else:
            matrices.append(np.reshape([each.total for each in found], (len(own), len(own))))
    return matrices


def utilities_of_each(
    pairwise: Pairwise, sources: Sequence[str], lists: Sequence[Sequence[Hypothesis]]
) -> list[list[list[float]]]:
    """A matrix for each list. A text that a list holds several times is scored once."""
    texts = [list(dict.fromkeys(found.text for found in hypotheses)) for hypotheses in lists]
    matrices = []
    for matrix, distinct, hypotheses in zip(pairwise(sources, texts), texts, lists, strict=True):
        places = [distinct.index(found.text) for found in hypotheses]
        matrices.append(matrix[places][:, places].tolist())
    return matrices
