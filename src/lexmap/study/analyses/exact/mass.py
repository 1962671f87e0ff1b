"""Figure 4 with a denominator, and how much of Eq. 1 LexMAP's own score misses."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from lexmap.analysis.bootstrap import estimate_mean
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import table
from lexmap.study.analyses.exact.answers import Answer, Held, Rescored, by_system

_WHERE = "test_set system beam sentences left_out"


def exact_mass_tables(
    answers: Iterable[Answer[Held]], beams: Sequence[int], settings: Bootstrap
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The shares that each beam holds, and what rescoring changes. All are means over sentences."""
    rows = []
    for (name, system), group in by_system(answers).items():
        found = [answer.found for answer in group if answer.found]
        for beam in beams:
            row = {"test_set": name, "system": system, "beam": beam, "sentences": len(found)}
            row["left_out"] = len(group) - len(found)
            measures = pd.DataFrame([_measures(each.logprob, each.lists[beam]) for each in found])
            for column in measures.columns:
                row |= estimate_mean(measures[column].tolist(), settings).named(column)
            rows.append(row)
    shares = "share share_low share_high exact_share exact_share_low exact_share_high"
    missed = "top1_missed top1_missed_low top1_missed_high missed missed_low missed_high"
    return (
        table(rows, f"{_WHERE} constraint_mass constraint_logprob {shares}"),
        table(rows, f"{_WHERE} {missed} top1_gap top1_changes"),
    )


def _measures(total: float, rescored: Rescored) -> dict[str, float]:
    own, exact = np.logaddexp.reduce(rescored.own), np.logaddexp.reduce(rescored.exact)
    return {
        "constraint_mass": np.exp(total),
        "constraint_logprob": total,
        "share": np.exp(own - total),
        "exact_share": np.exp(exact - total),
        "missed": 1 - np.exp(own - exact),
        "top1_missed": 1 - np.exp(rescored.own[0] - rescored.exact[0]),
        "top1_gap": rescored.exact[0] - rescored.own[0],
        "top1_changes": float(rescored.best != 0),
    }
