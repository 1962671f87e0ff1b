"""Figures 2 and 3: where two candidates of a beam first differ, as a share of their length."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lexmap.analysis.bootstrap import Array, estimate, ratio
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import Tables, over_seeds, table
from lexmap.records import read_run
from lexmap.study.contrasts import Quantity, contrast_table
from lexmap.study.runs import aligned, failures

Integers = NDArray[np.int64]


def shared_prefixes(candidates: Sequence[Sequence[str]]) -> tuple[Integers, Integers]:
    """For each pair of candidates: the tokens that they share at the start, and the shorter length.

    Their ratio is the pair's position: 0 if the first tokens differ, and 1 if one candidate is a
    prefix of the other.
    """
    lengths = np.array([len(tokens) for tokens in candidates], dtype=np.int64)
    ids: dict[str, int] = {}
    # Each row has its own padding, and at least one, so any two rows differ somewhere.
    padding = -1 - np.arange(len(candidates))
    padded = np.repeat(padding[:, None], lengths.max(initial=0) + 1, axis=1)
    for row, tokens in zip(padded, candidates, strict=True):
        row[: len(tokens)] = [ids.setdefault(token, len(ids)) for token in tokens]
    first, second = np.triu_indices(len(candidates), 1)
    shared = (padded[first] != padded[second]).argmax(1)
    return shared, np.minimum(lengths[first], lengths[second]).clip(min=1)


def _histogram(shared: Integers, length: Integers, bins: int) -> Integers:
    # In integers, so that a position on a bin's edge always falls into the upper bin.
    return np.bincount(np.minimum(shared * bins // length, bins - 1), minlength=bins)


def _unevenness(thirds: Array) -> Array:
    """The share of pairs that would have to move for each third of the length to hold a third."""
    pairs = thirds.sum(-1, keepdims=True)
    return np.abs(thirds / np.where(pairs > 0, pairs, np.nan) - 1 / 3).sum(-1) / 2


def divergence_tables(lists: list[Path], bins: int, bootstrap: Bootstrap) -> Tables:
    """A histogram of positions over all pairs of all sentences, and the contrasts."""
    rows, contrasts = [], []
    for run in aligned(map(read_run, lists)):
        histograms, thirds, positions = [], [], []
        for nbest in run.lists:
            shared, length = shared_prefixes([hypothesis.tokens for hypothesis in nbest.hypotheses])
            histograms.append(_histogram(shared, length, bins))
            thirds.append(_histogram(shared, length, 3))
            positions.append((shared / length).sum())
        counts = np.array(histograms, dtype=float)  # (sentences, bins)
        pairs = counts.sum(1)
        for i in range(bins):
            share = estimate(np.column_stack([counts[:, i], pairs]), ratio, bootstrap)
            edges = {"start": i / bins, "end": (i + 1) / bins, "pairs": int(counts[:, i].sum())}
            rows.append(vars(run.key) | edges | {"share": share, "failed": failures(run.lists)})
        summaries = {
            "position": estimate(np.column_stack([positions, pairs]), ratio, bootstrap),
            "unevenness": estimate(np.array(thirds, dtype=float), _unevenness, bootstrap),
        }
        for name, summary in summaries.items():
            quantity = Quantity(run.key.test_set, name, run.key.beam, len(run.lists))
            contrasts.append((quantity, run.key.system, summary))
    columns = "test_set pair system beam start end pairs share low high"
    means = over_seeds(rows, "test_set system beam start end", "share")
    return {"table": table(means, columns, "failed"), "contrasts": contrast_table(contrasts, rows)}
