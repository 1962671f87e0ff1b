"""Scoring a test set's n-best lists, each distinct candidate once."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from itertools import chain
from statistics import fmean

from lexmap.io.files import StrPath
from lexmap.metrics.base import count_of_references
from lexmap.metrics.neural.cache import Cache
from lexmap.metrics.neural.candidates import Candidate, Measure, Referenced, gather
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
    candidates: Mapping[tuple[int, str], Sequence[Candidate]],
    cache: StrPath,
    device: str,
    batch_size: int,
) -> Scores:
    """`candidates` go by line and text, with one for each reference, and get their mean.

    The model is loaded only if `cache` lacks one.
    """
    known = Cache(cache, scorer.identity | {"device": device.partition(":")[0]})
    distinct = dict.fromkeys(chain.from_iterable(candidates.values()))
    new = [candidate for candidate in distinct if candidate not in known]
    logger.info("%s: %d distinct candidates, %d of them new", test_set, len(distinct), len(new))
    if new:
        _measure(scorer, new, known, device, batch_size)
    measures = {key: _mean([known[each] for each in shown]) for key, shown in candidates.items()}
    truncated = frozenset(key for key, measure in measures.items() if measure.truncated)
    if truncated:
        logger.warning(
            "%d inputs were too long for %s to read whole", len(truncated), scorer.metric
        )
    entries = {key: (measure.total, measure.weight) for key, measure in measures.items()}
    info = scorer.info | {"truncated": len(truncated)}
    if scorer.reads is Referenced:
        info["nrefs"] = count_of_references(candidates.values())
    return Scores(scorer.metric, test_set, info, entries, truncated)


def _mean(measures: Sequence[Measure]) -> Measure:
    totals, weights, truncated = zip(*measures, strict=True)
    return Measure(fmean(totals), fmean(weights), any(truncated))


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
