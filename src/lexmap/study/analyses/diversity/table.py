"""How much a list's candidates differ: distinct n-grams (Li et al. 2016) and self-BLEU."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lexmap.analysis.bootstrap import Array, Estimate, estimate, ratio
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import Tables, over_seeds, table
from lexmap.metrics.surface import Bleu
from lexmap.records import Run, read_run
from lexmap.study.contrasts import Quantity, contrast_table
from lexmap.study.runs import aligned, failures, target_language

ORDERS = 4
MEASURES = (*(f"distinct_{n}" for n in range(1, ORDERS + 1)), "self_bleu")
_COLUMNS = " ".join(f"{name} {name}_low {name}_high" for name in MEASURES)


def list_counts(candidates: Sequence[Sequence[str]]) -> tuple[Array, Array]:
    """Counts of one list of words: (distinct, all) n-grams for each order, and those of `Bleu`.

    For BLEU each candidate has all the others as its references. An n-gram then matches as often as
    it occurs, except in a candidate that has it more often than any other.
    """
    distinct, matches = np.zeros((ORDERS, 2)), np.zeros(ORDERS)
    lengths, ids = np.array([len(words) for words in candidates], np.int64), dict[str, int]()
    words = np.array([ids.setdefault(w, len(ids)) for each in candidates for w in each], np.int64)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    ends, starts, grams = np.cumsum(lengths)[owners], np.arange(len(words)), np.zeros_like(words)
    for order in range(ORDERS):
        fits = starts + order < ends[starts]
        starts = starts[fits]
        kinds, grams = np.unique(
            grams[fits] * len(ids) + words[starts + order], return_inverse=True
        )
        counts = np.zeros((len(kinds), len(lengths) + 2), np.int32)  # Two columns at the least.
        np.add.at(counts, (grams, owners[starts]), 1)
        second, most = np.sort(counts)[:, -2:].T
        distinct[order], matches[order] = (
            (len(kinds), len(grams)),
            len(grams) - (most - second).sum(),
        )
    if len(lengths) < 2:
        return distinct, np.zeros(2 + 2 * ORDERS)
    # The reference length is the nearest among the others', and the shorter of two as near.
    distances = 2 * np.abs(lengths - lengths[:, None]) + (lengths > lengths[:, None])
    np.fill_diagonal(distances, distances.max() + 1)
    nearest = lengths[distances.argmin(1)]
    return distinct, np.array([lengths.sum(), nearest.sum(), *matches, *distinct[:, 1]])


class _Meter:
    def __init__(self, language: str, settings: Bootstrap) -> None:
        self.bleu, self.settings = Bleu(language, always_split=True), settings

    def _self_bleu(self, summed: Array) -> Array:
        return np.where(summed[..., 0] > 0, self.bleu.from_statistics(summed), np.nan)

    def __call__(self, lists: Sequence[Sequence[str]]) -> dict[str, Estimate]:
        counts = [list_counts(list(map(self.bleu.words, texts))) for texts in lists]
        distinct, bleu = (np.array(part) for part in zip(*counts, strict=True))
        estimates = [estimate(distinct[:, order], ratio, self.settings) for order in range(ORDERS)]
        estimates.append(estimate(bleu, self._self_bleu, self.settings))
        return dict(zip(MEASURES, estimates, strict=True))


def diversity_tables(
    runs: Iterable[Run], sentences: int | None, settings: Bootstrap
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each system and beam, on up to `sentences` of the set, and the contrasts."""
    rows, contrasts, meters = [], [], {}
    for run in aligned(runs):
        key, count = run.key, min(sentences or len(run.lists), len(run.lists))
        chosen = [run.lists[i * len(run.lists) // count] for i in range(count)]
        lists = [[found.text for found in nbest.hypotheses] for nbest in chosen]
        if key.pair not in meters:
            meters[key.pair] = _Meter(target_language(key.pair), settings)
        row: dict[str, Any] = vars(key) | {"sentences": count, "failed": failures(chosen)}
        row["candidates"] = np.mean([len(texts) for texts in lists])
        row["texts"] = np.mean([len(set(texts)) for texts in lists])
        for name, found in meters[key.pair](lists).items():
            row[name] = found
            contrasts.append((Quantity(key.test_set, name, key.beam, count), key.system, found))
        rows.append(row)
    columns = f"test_set system beam sentences candidates texts {_COLUMNS}"
    means = over_seeds(rows, "test_set system beam")
    return table(means, columns, "failed"), contrast_table(contrasts, rows)


def all_tables(
    lists: list[Path], sweep: list[Path], sentences: int | None, bootstrap: Bootstrap
) -> Tables:
    systems, _ = diversity_tables(map(read_run, lists), sentences, bootstrap)
    swept, contrasts = diversity_tables(map(read_run, sweep), sentences, bootstrap)
    return {"diversity_systems": systems, "diversity": swept, "diversity_contrasts": contrasts}
