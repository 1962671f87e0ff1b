"""How often a beam misses the most probable output, and how short that output is."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lexmap.analysis.bootstrap import estimate, estimate_mean, ratio
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import over_seeds, table
from lexmap.metrics.surface import Bleu, References
from lexmap.records import Hypothesis
from lexmap.study.analyses.exact.answers import Searched, read_answers
from lexmap.study.references import by_line
from lexmap.study.runs import references_of, target_language

# A model's scores differ by less than this many nats from one batch to another.
_ROUNDING = 1e-4

COLUMNS = (
    "test_set system beam sentences left_out proved prefixes missed missed_low missed_high "
    "missed_at_most gap length length_low length_high bleu "
    "optimum_length optimum_length_low optimum_length_high optimum_bleu"
)


def error_table(
    answers: list[Path], sets: dict[str, Path], beams: list[int], bootstrap: Bootstrap
) -> pd.DataFrame:
    """A row for each set, system and beam. The optimum is the best output known, proved or not."""
    rows = []
    for group in read_answers(answers, Searched):
        name, system = group[0].test_set, group[0].system
        found = [answer.found for answer in group if answer.found]
        whole = by_line(sets[name])
        references = [references_of(whole[each.example.line]) for each in group if each.found]
        bleu = Bleu(target_language(group[0].pair))
        shared: dict[str, Any] = {"test_set": name, "system": system, "sentences": len(found)}
        shared["left_out"] = len(group) - len(found)
        if not found:
            rows += [shared | {"beam": beam} for beam in beams]
            continue
        proved = np.array([each.proved for each in found])
        shared |= {"proved": proved.mean(), "prefixes": np.mean([each.prefixes for each in found])}
        optima = _quality([each.optimum for each in found], references, bleu, bootstrap)
        shared |= {f"optimum_{column}": value for column, value in optima.items()}
        for beam in beams:
            gaps = np.array([_gap(each.optimum, each.tops[beam]) for each in found])
            rows.append(
                shared
                | {
                    "beam": beam,
                    "gap": gaps.mean(),
                    "missed_at_most": ((gaps > 0) | ~proved).mean(),
                }
                | {"missed": estimate_mean((gaps > 0).tolist(), bootstrap)}
                | _quality([each.tops[beam] for each in found], references, bleu, bootstrap)
            )
    return table(over_seeds(rows, "test_set system beam"), COLUMNS)


def _gap(optimum: Hypothesis, top: Hypothesis) -> float:
    gap = optimum.logprob - top.logprob
    return gap if gap > _ROUNDING and optimum.tokens != top.tokens else 0.0


def _quality(
    outputs: Sequence[Hypothesis], references: References, bleu: Bleu, settings: Bootstrap
) -> dict[str, Any]:
    """BLEU, and the length ratio that its brevity penalty sees."""
    counts = bleu.statistics([each.text for each in outputs], references)
    length = estimate(counts[:, :2], ratio, settings)
    return {"length": length, "bleu": float(bleu.from_statistics(counts.sum(0)))}
