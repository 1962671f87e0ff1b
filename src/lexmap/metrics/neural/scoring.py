"""Scoring a test set's n-best lists, each distinct candidate once."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from itertools import chain

from lexmap.io.files import StrPath
from lexmap.metrics.neural.cache import Cache
from lexmap.metrics.neural.candidates import Candidate, gather
from lexmap.metrics.neural.scorer import Scorer
from lexmap.metrics.neural.scores import Scores, neural_metric
from lexmap.records import Run

BATCHES_PER_SAVE = 64

logger = logging.getLogger(__name__)


def score_set(
    scorer: Scorer,
    test_set: str,
    runs: Iterable[Run],
    sweep: Iterable[Run],
    *,
    cache: StrPath,
    device: str = "auto",
    batch_size: int = 16,
) -> Scores:
    """Score the output of every list and, for the reranker, all the hypotheses of the sweep."""
    reranks = neural_metric(scorer.metric).reranks
    lists = chain(((run, False) for run in runs), ((run, reranks) for run in sweep))
    candidates = gather(scorer.reads, test_set, lists)
    return score_candidates(scorer, test_set, candidates, cache, device, batch_size)


def score_candidates(
    scorer: Scorer,
    test_set: str,
    candidates: Mapping[tuple[int, str], Candidate],
    cache: StrPath,
    device: str,
    batch_size: int,
) -> Scores:
    """`candidates` go by line and text. The model is loaded only if `cache` lacks one."""
    known = Cache(cache, scorer.identity)
    distinct = dict.fromkeys(candidates.values())
    new = [candidate for candidate in distinct if candidate not in known]
    logger.info("%s: %d distinct candidates, %d of them new", test_set, len(distinct), len(new))
    if new:
        _measure(scorer, new, known, device, batch_size)
    measures = {key: known[candidate] for key, candidate in candidates.items()}
    truncated = sum(measure.truncated for measure in measures.values())
    if truncated:
        logger.warning("%s read only the start of %d inputs", scorer.metric, truncated)
    entries = {key: (measure.total, measure.weight) for key, measure in measures.items()}
    return Scores(scorer.metric, test_set, scorer.info | {"truncated": truncated}, entries)


def _measure(
    scorer: Scorer, candidates: Sequence[Candidate], known: Cache, device: str, batch_size: int
) -> None:
    ordered = sorted(candidates, key=lambda candidate: -sum(map(len, astuple(candidate))))
    step = batch_size * BATCHES_PER_SAVE
    with scorer.open(device) as model:
        for start in range(0, len(ordered), step):
            chunk = ordered[start : start + step]
            known.add(dict(zip(chunk, model.measure(chunk, batch_size), strict=True)))
            logger.info("scored %d of %d", start + len(chunk), len(ordered))
