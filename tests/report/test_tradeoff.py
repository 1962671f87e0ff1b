import itertools

import numpy as np
import pandas as pd
import pytest
from analysis.cases import drawing, row
from matplotlib.text import Annotation, Text

from lexmap.study.analyses.tradeoff.report import sentence, tradeoff_display
from lexmap.study.analyses.tradeoff.table import tradeoff_table
from lexmap.study.analyses.tuning.report import tuning_display
from lexmap.study.config.analysis import Plots
from lexmap.study.config.systems import TUNABLE
from lexmap.study.report.display import to_markdown
from lexmap.study.report.figures import draw

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def joined(**systems):
    """Each system is (model, milliseconds, BLEU, coverage). A gap above 1 BLEU is significant."""
    times, intervals, tests, where = (
        [],
        [],
        [],
        {"test_set": "test", "confidence": 0.95, "seeds": 1},
    )
    for name, (_, ms, bleu, coverage) in systems.items():
        time = {"beam": 5, "sentences": 9, "milliseconds": ms, "low": 0.9 * ms, "high": 1.1 * ms}
        times += [time | {"test_set": each, "system": name} for each in ("test", "validation")]
        for metric, value in {"bleu": bleu, "chrf": bleu + 20, "coverage": coverage}.items():
            if value:
                bounds = {"value": value, "low": value - 1.5, "high": value + 1.5}
                intervals.append(where | bounds | {"system": name, "metric": metric})
    for (baseline, system), metric in itertools.product(
        itertools.combinations(systems, 2), ("bleu", "chrf")
    ):
        gap = systems[system][2] - systems[baseline][2]
        test = {"difference": gap, "p_value": 0.01 if abs(gap) > 1 else 0.4, "metric": metric}
        tests.append(where | test | {"system": system, "baseline": baseline})
    models = {name: system[0] for name, system in systems.items()}
    baselines = ["gbs", "transformer", "lexmap", "dat", *systems]
    return tradeoff_table(*map(pd.DataFrame, (times, intervals, tests)), models, baselines)


PAPER = {
    "transformer": ("ar", 10, 33, 70),
    "gbs": ("ar", 40, 35, 100),
    "dat": ("dat", 2, 34.9, 60),
    "lexmap": ("dat", 4, 31, 100),
}


def test_every_system_faces_gbs_whichever_came_first():
    table = joined(**PAPER)
    assert list(table["system"]) == list(PAPER)
    assert table["bleu_difference"].tolist() == pytest.approx([-2, np.nan, -0.1, -4], nan_ok=True)
    assert row(table, system="lexmap")["speedup"] == 10
    shown = to_markdown(tradeoff_display(table, ""))
    assert "31.00 [29.50, 32.50] | **−4.00** p = 0.010" in shown
    assert "| −0.10 p = 0.400 |" in shown


def test_the_sentence_names_the_fastest_dat_that_keeps_up():
    assert sentence(joined(**PAPER)).endswith(
        "every one is significantly below GBS in BLEU or chrF. The best in BLEU is LexMAP, with "
        "−4.00 BLEU (p = 0.010) and −4.00 chrF (p = 0.010) at 10× the speed."
    )
    said = sentence(joined(**PAPER, slow=("dat", 30, 37, 100), quick=("dat", 8, 34.5, 100)))
    assert "2 are not significantly below GBS in BLEU or chrF. The fastest is quick" in said
    assert "5.0× the speed" in said


def test_without_terms_the_baseline_is_the_transformer():
    table = joined(transformer=("ar", 10, 33, None), dat=("dat", 2, 32.5, None))
    assert sentence(table).startswith(
        "Of the DAT systems, 1 is not significantly below Transformer"
    )
    assert "| DAT | 5 | – |" in to_markdown(tradeoff_display(table, ""))
    alone = joined(transformer=("ar", 10, 33, 70), gbs=("ar", 40, 35, 100))
    assert sentence(alone) == "There are no DAT systems that cover as many terms as GBS."


CROWDED = PAPER | {
    "gbs_unordered": ("ar", 44, 35.4, 100),
    "dba": ("ar", 17, 34.6, 100),
    "lookahead": ("dat", 1.6, 30.1, 58),
    "lexmap_unordered": ("dat", 4.3, 31.4, 100),
    "lexmap_no_stutter": ("dat", 4.2, 31.5, 100),
    "lexmap_tuned": ("dat", 4.1, 31.7, 100),
    "lexmap_mbr": ("dat", 9, 32.2, 100),
    "sample_mbr": ("dat", 9.5, 31.9, 100),
    "lexmap_rescored": ("dat", 10, 34.3, 100),
    "distilled_rescored": ("dat", 10.4, 34.5, 100),
}


def test_fourteen_names_keep_clear_of_each_other(tmp_path):
    tables = {"tradeoff": joined(**CROWDED)}
    figure = draw(
        drawing("tradeoff", "tradeoff", "test"),
        tables,
        [tmp_path / "f.png"],
        Plots(dpi=100),
        synthetic=True,
    )
    for axes in figure.axes:
        names = [t for t in axes.texts if isinstance(t, Annotation) and t.get_text()]
        boxes = [Text.get_window_extent(name) for name in names]
        assert len(boxes) == 14
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    points = {tuple(line.get_xydata()[0]): line for line in figure.axes[0].lines[1:]}
    assert [points[at].get_marker() for at in [(4, 31), (17, 34.6)]] == ["v", "o"]
    assert points[10, 33].get_markerfacecolor() == "white"


def test_tuning_shows_the_choice_and_what_it_was_chosen_from():
    trials = pd.DataFrame(
        {"length_exponent": [0.5, 1, 2] * 2, "rescore_weight": [0.2] * 3 + [0.8] * 3}
        | {"bleu": [1, 2, 3, 4, 9, 5], "chrf": 50, "length_ratio": 0.98, "metric": "bleu"}
        | {"test_set": "valid", "system": "tuned", "seed": 1}
    ).assign(chosen=lambda rows: rows["bleu"] == 9, **dict.fromkeys(TUNABLE[2:], np.nan))
    ((_, (shown,)),) = tuning_display(trials).groups
    assert [cell.text for cell in shown] == [
        "tuned",
        "length_exponent 1 (of 0.5 to 2); rescore_weight 0.8† (of 0.2 to 0.8)",
        *("1", "6", "9.00", "50.00", "0.980", "1.00"),
    ]
