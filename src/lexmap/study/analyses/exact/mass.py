"""Figure 4 with a denominator, and how much of Eq. 1 LexMAP's own score misses."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lexmap.analysis.bootstrap import estimate_mean
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import Tables, over_seeds, table
from lexmap.study.analyses.exact.answers import BeamMass, Rescored, read_answers

_WHERE = "test_set system beam sentences left_out"


def mass_tables(answers: list[Path], beams: list[int], bootstrap: Bootstrap) -> Tables:
    """The shares that each beam holds, and what rescoring changes. All are means over sentences."""
    rows = []
    for group in read_answers(answers, BeamMass):
        found = [answer.found for answer in group if answer.found]
        where: dict[str, Any] = {"test_set": group[0].test_set, "system": group[0].system}
        where |= {"sentences": len(found), "left_out": len(group) - len(found)}
        for beam in beams:
            measures = pd.DataFrame([_measures(each.logprob, each.lists[beam]) for each in found])
            row = {
                name: estimate_mean(measures[name].tolist(), bootstrap) for name in measures.columns
            }
            rows.append(where | {"beam": beam} | row)
    means = list(over_seeds(rows, "test_set system beam"))
    shares = "share share_low share_high exact_share exact_share_low exact_share_high"
    missed = "top1_missed top1_missed_low top1_missed_high missed missed_low missed_high"
    return {
        "exact_mass": table(means, f"{_WHERE} constraint_mass constraint_logprob {shares}"),
        "rescoring": table(means, f"{_WHERE} {missed} top1_gap top1_changes"),
    }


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
