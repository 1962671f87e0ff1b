"""Figure 4: the probability that a beam holds, and its log-probabilities per token."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from lexmap.analysis.bootstrap import Array, estimate_mean
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import Tables, over_seeds, table
from lexmap.io.files import read_jsonl
from lexmap.records import Hypothesis, Run, RunKey, read_run
from lexmap.study.config.analysis import PAPER_COMPARISON
from lexmap.study.contrasts import Comparisons, Quantity, contrast_table
from lexmap.study.runs import aligned, failures
from lexmap.text.segmenter import words_of

# Sentences are grouped by their source's words, up to each of these and then the rest.
_LENGTHS = (10, 20, 30)
_LABELS = ("1-10 words", "11-20 words", "21-30 words", "over 30 words")


def _mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values) if values else math.nan


def _log_mass(hypotheses: Sequence[Hypothesis]) -> float:
    """An output that was drawn several times counts once."""
    logprobs = {tuple(h.tokens): h.logprob for h in hypotheses}
    return float(np.logaddexp.reduce([-np.inf, *logprobs.values()]))


def _logprob_columns(name: str, hypotheses: Sequence[Hypothesis]) -> dict[str, float]:
    # Not `score`, whose unit depends on the search's length exponent.
    return {
        f"{name}_per_token": _mean([h.logprob / (len(h.tokens) + 1) for h in hypotheses]),
        f"{name}_per_sentence": _mean([h.logprob for h in hypotheses]),
    }


def _beams(run: Run, exact: Sequence[Any] | None) -> list[list[Hypothesis]]:
    if exact is None:
        return [nbest.hypotheses for nbest in run.lists]
    return [
        [
            replace(each, logprob=logprob)
            for each, logprob in zip(n.hypotheses, row["logprobs"][str(run.key.beam)], strict=True)
        ]
        for n, row in zip(run.lists, exact, strict=True)
    ]


def mass_tables(
    lists: list[tuple[Path, Path | None]],
    bootstrap: Bootstrap,
    comparisons: Comparisons = PAPER_COMPARISON,
) -> Tables:
    """A row for each run, one for each length at the largest beam, and the contrasts of both.

    Each of `lists` has its file of rescored.py, unless its scores are exact already. A sentence
    without hypotheses has the mass 0, and so its logarithm is left out for all runs of its set.
    """
    read_exact = lru_cache(8)(lambda path: [row for _, row in read_jsonl(path)])
    rows: dict[RunKey, dict[str, Any]] = {}
    logs: dict[str, dict[RunKey, Array]] = defaultdict(dict)
    groups = {}
    runs = aligned(read_run(path) for path, _ in lists)
    for run, (_, exact) in zip(runs, lists, strict=True):
        beams, name = _beams(run, read_exact(exact) if exact else None), run.key.test_set
        logs[name][run.key] = np.array(list(map(_log_mass, beams)))
        if name not in groups:
            words = [len(words_of(nbest.example.source)) for nbest in run.lists]
            groups[name] = np.searchsorted(_LENGTHS, words)
        top = [beam[0] for beam in beams if beam]
        rows[run.key] = (
            vars(run.key)
            | {"sentences": len(beams), "candidates": _mean([len(beam) for beam in beams])}
            | {"mass": estimate_mean(np.exp(logs[name][run.key]).tolist(), bootstrap)}
            | {"top1_mass": sum(math.exp(h.logprob) for h in top) / len(beams)}
            | {"failed": failures(run.lists)}
            | _logprob_columns("top1", top)
            | _logprob_columns("rest", [h for beam in beams for h in beam[1:]])
        )

    contrasts = []
    by_length: list[dict[str, Any]] = []
    for key, row in rows.items():
        quantity = Quantity(key.test_set, "mass", key.beam, row["sentences"])
        contrasts.append((quantity, key.system, row["mass"]))
    for name, of_set in logs.items():
        found = np.isfinite(list(of_set.values())).all(0)
        largest = max(key.beam for key in of_set)
        for key, values in of_set.items() if found.any() else ():
            mean = rows[key]["log_mass"] = estimate_mean(values[found].tolist(), bootstrap)
            contrasts.append((Quantity(name, "log_mass", key.beam, found.sum()), key.system, mean))
            if key.beam == largest:
                by_length += _length_rows(key, values[found], groups[name][found], bootstrap)

    logarithm = "log_mass log_mass_low log_mass_high"
    columns = (
        "test_set system beam sentences candidates mass low high top1_mass "
        f"top1_per_token rest_per_token top1_per_sentence rest_per_sentence {logarithm}"
    )
    paired = (
        (
            Quantity(r["test_set"], r["length"], r["beam"], r["sentences"]),
            r["system"],
            r["log_mass"],
        )
        for r in by_length
    )
    lengths = over_seeds(by_length, "test_set system length")
    return {
        "table": table(
            over_seeds(rows.values(), "test_set system beam", "mass"), columns, "failed"
        ),
        "contrasts": contrast_table(contrasts, rows.values(), comparisons),
        "lengths": table(lengths, f"test_set system beam length sentences {logarithm}"),
        "length_contrasts": contrast_table(paired, rows.values(), comparisons),
    }


def _length_rows(
    key: RunKey, logs: Array, groups: Any, bootstrap: Bootstrap
) -> Iterator[dict[str, Any]]:
    for group in np.unique(groups):
        own = logs[groups == group].tolist()
        where = vars(key) | {"length": _LABELS[group], "sentences": len(own)}
        yield where | {"log_mass": estimate_mean(own, bootstrap)}
