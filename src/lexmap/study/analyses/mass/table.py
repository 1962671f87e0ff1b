"""Figure 4: the probability that a beam holds, and its log-probabilities per token."""

import math
from collections.abc import Sequence
from pathlib import Path

from lexmap.analysis.bootstrap import estimate_mean
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import Tables, over_seeds, table
from lexmap.records import Hypothesis, read_run
from lexmap.study.contrasts import Quantity, contrast_table
from lexmap.study.runs import aligned, failures


def _mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values) if values else math.nan


def _mass(hypotheses: Sequence[Hypothesis]) -> float:
    """An output that was drawn several times counts once."""
    return sum(map(math.exp, {tuple(h.tokens): h.logprob for h in hypotheses}.values()))


def _logprob_columns(name: str, hypotheses: Sequence[Hypothesis]) -> dict[str, float]:
    # Not `score`, whose unit depends on the search's length exponent.
    return {
        f"{name}_per_token": _mean([h.logprob / (len(h.tokens) + 1) for h in hypotheses]),
        f"{name}_per_sentence": _mean([h.logprob for h in hypotheses]),
    }


def mass_tables(lists: list[Path], bootstrap: Bootstrap) -> Tables:
    """One row for each run, and the contrasts. A sentence without hypotheses has the mass 0."""
    rows, contrasts = [], []
    for run in aligned(map(read_run, lists)):
        beams = [nbest.hypotheses for nbest in run.lists]
        mass = estimate_mean(list(map(_mass, beams)), bootstrap)
        top = [beam[0] for beam in beams if beam]
        rows.append(
            vars(run.key)
            | {"sentences": len(beams), "candidates": _mean([len(beam) for beam in beams])}
            | {"mass": mass, "top1_mass": sum(math.exp(h.logprob) for h in top) / len(beams)}
            | {"failed": failures(run.lists)}
            | _logprob_columns("top1", top)
            | _logprob_columns("rest", [h for beam in beams for h in beam[1:]])
        )
        quantity = Quantity(run.key.test_set, "mass", run.key.beam, len(beams))
        contrasts.append((quantity, run.key.system, mass))
    columns = (
        "test_set system beam sentences candidates mass low high top1_mass "
        "top1_per_token rest_per_token top1_per_sentence rest_per_sentence"
    )
    means = over_seeds(rows, "test_set system beam", "mass")
    return {"table": table(means, columns, "failed"), "contrasts": contrast_table(contrasts, rows)}
