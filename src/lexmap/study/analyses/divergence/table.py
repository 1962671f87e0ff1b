"""Figures 2 and 3: where two candidates of a beam differ, as a share of their length."""

from pathlib import Path

import numpy as np

from lexmap.analysis.bootstrap import Array, Estimate, estimate, ratio
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import Tables, over_seeds, table
from lexmap.records import read_run
from lexmap.study.analyses.divergence.edits import THIRDS, tally
from lexmap.study.config.analysis import PAPER_COMPARISON
from lexmap.study.contrasts import Comparisons, Quantity, contrast_table
from lexmap.study.runs import aligned, failures

_IN_THIRDS, _IN_BINS = slice(1, 1 + THIRDS), slice(1 + THIRDS, None)


def _mean(tallies: Array, column: int, bootstrap: Bootstrap) -> Estimate:
    """A column of a `Tally`'s field, over all that it counts."""
    counted = tallies[:, _IN_THIRDS].sum(1)
    return estimate(np.column_stack([tallies[:, column], counted]), ratio, bootstrap)


def _unevenness(thirds: Array) -> Array:
    """The share of edits that would have to move for each third to hold as many as by chance."""
    found, shuffled = thirds[..., :THIRDS], thirds[..., THIRDS:]
    return ratio(np.stack([np.abs(found - shuffled).sum(-1) / 2, found.sum(-1)], -1))


def divergence_tables(
    lists: list[Path], bins: int, bootstrap: Bootstrap, comparisons: Comparisons = PAPER_COMPARISON
) -> Tables:
    """Histograms of positions over all pairs of all sentences, and the contrasts."""
    rows, contrasts = [], []
    for run in aligned(map(read_run, lists)):
        tallies = [tally([each.tokens for each in nbest.hypotheses], bins) for nbest in run.lists]
        firsts, shuffled_firsts, edits, shuffled_edits = np.stack(tallies, 1)
        for i in range(bins):
            column = _IN_BINS.start + i
            rows.append(
                vars(run.key)
                | {"start": i / bins, "end": (i + 1) / bins, "failed": failures(run.lists)}
                | {"pairs": int(firsts[:, column].sum()), "edits": int(edits[:, column].sum())}
                | {"share": _mean(firsts, column, bootstrap)}
                | {"shuffled": _mean(shuffled_firsts, column, bootstrap).value}
                | {"edit_share": _mean(edits, column, bootstrap)}
                | {"edit_shuffled": _mean(shuffled_edits, column, bootstrap).value}
            )
        position, thirds = _mean(firsts, 0, bootstrap), [edits, shuffled_edits]
        summaries = {
            "position": position,
            "first_lateness": position - _mean(shuffled_firsts, 0, bootstrap),
            "edit_lateness": _mean(edits, 0, bootstrap) - _mean(shuffled_edits, 0, bootstrap),
            "unevenness": estimate(
                np.hstack([each[:, _IN_THIRDS] for each in thirds]), _unevenness, bootstrap
            ),
        }
        for name, summary in summaries.items():
            quantity = Quantity(run.key.test_set, name, run.key.beam, len(run.lists))
            contrasts.append((quantity, run.key.system, summary))
    columns = (
        "test_set pair system beam start end pairs share low high shuffled "
        "edits edit_share edit_share_low edit_share_high edit_shuffled"
    )
    means = over_seeds(rows, "test_set system beam start end", "share")
    return {
        "table": table(means, columns, "failed"),
        "contrasts": contrast_table(contrasts, rows, comparisons),
    }
