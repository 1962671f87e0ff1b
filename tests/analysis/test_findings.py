from math import nan

import pandas as pd
import pytest

from lexmap.analysis.bootstrap import estimate_mean
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import records
from lexmap.study.analyses.findings.table import findings_table, overall
from lexmap.study.contrasts import Quantity, contrast_table


def contrast(quantity, gbs=(0, 0), lexmap=(0, 0), difference=(0, 0), **others):
    """A row of contrasts, from its intervals."""
    values = {"test_set": "test", "quantity": quantity, "beam": 70, "sentences": 200}
    values |= {"comparison": "paper", "gbs_system": "gbs", "lexmap_system": "lexmap"} | others
    for name, (low, high) in {"gbs": gbs, "lexmap": lexmap, "difference": difference}.items():
        values |= {name: (low + high) / 2, f"{name}_low": low, f"{name}_high": high}
    return values


def judged(finding, *contrasts):
    table = findings_table([pd.DataFrame(contrasts)])
    return table[table["finding"] == finding].iloc[0]


@pytest.mark.parametrize(
    ("gbs", "difference", "verdict"),
    [
        ((-3, -1), (0.5, 2), "holds"),
        ((-3, -1), (-0.5, 2), "unclear"),
        ((-3, 1), (0.5, 2), "unclear"),
        ((-3, -1), (-2, -0.5), "does not hold"),
        ((1, 2), (0.5, 2), "does not hold"),
        ((0, 0), (0, 0), "does not hold"),
        ((-0.4, 0.3), (-1, 2), "does not hold"),
        ((-0.4, -0.1), (0.5, 2), "does not hold"),
        ((-0.6, -0.1), (0.1, 0.6), "holds"),
    ],
)
def test_degradation(gbs, difference, verdict):
    found = judged("degradation", contrast("bleu_change", gbs=gbs, difference=difference))
    assert found["verdict"] == verdict


@pytest.mark.parametrize(
    ("gbs", "sentences", "verdict"),
    [
        ((0, 0), 199, "unclear"),
        ((0.1, 0.3), 199, "unclear"),
        ((0.6, 2), 30, "does not hold"),
        ((0.6, 2), 29, "unclear"),
        ((nan, nan), 200, "not run"),
    ],
)
def test_a_no_takes_many_sentences_or_a_plain_reversal(gbs, sentences, verdict):
    change = contrast("bleu_change", gbs=gbs, difference=(-1, 2), sentences=sentences)
    assert judged("degradation", change)["verdict"] == verdict


@pytest.mark.parametrize("difference", [(0.2, 0.4), (-0.1, 0.05)])
def test_seeds_that_disagree_leave_it_unclear(difference):
    found = contrast("log_mass", difference=difference, difference_std=0.35)
    assert judged("mass", found)["verdict"] == "unclear"


def test_each_comparison_is_judged_and_one_system_answers_for_itself():
    values = {"gbs": -2.0, "lexmap": 0.0, "dat-gbs": 0.0, "raw": -9.0}
    changes = [
        (Quantity("test", "bleu_change", 70, 200), name, estimate_mean([x] * 200, Bootstrap()))
        for name, x in values.items()
    ]
    named = {"paper": ["gbs", "lexmap"], "control": ["dat-gbs", "lexmap"], "alone": ["raw"]}
    table = findings_table([contrast_table(changes, comparisons=named)])
    found = table[table["quantity"] == "bleu_change"]
    assert list(found["verdict"]) == ["holds", "does not hold", "not run"]
    assert found["reason"].iloc[2].startswith("Does raw's BLEU fall as the beam grows? Yes.")
    assert set(table["comparison"][table["finding"] == "scaling"]) == {"paper"}


@pytest.mark.parametrize(
    ("at_five", "verdict"), [((1, 2), "holds"), ((-1, 2), "unclear"), ((-2, -1), "does not hold")]
)
def test_mass_must_be_larger_at_every_beam(at_five, verdict):
    beams = (
        contrast("log_mass", difference=(3, 5)),
        contrast("log_mass", difference=at_five, beam=5),
    )
    found = judged("mass", *beams)
    assert (found["verdict"], found["beam"], found["difference"]) == (verdict, 70, 4)


def test_reranking_must_help_and_not_just_hurt_less():
    hurts = contrast("gain_consensus", gbs=(-5, -4), lexmap=(-2, -1), difference=(2, 4))
    found = judged("reranking_consensus", hurts)
    assert found["verdict"] == "does not hold"
    assert found["reason"] == (
        "Does reranking raise LexMAP's BLEU? No, or by less than 0.2. "
        "Does LexMAP gain more than GBS? Yes."
    )
    assert judged("reranking_comet_qe", hurts)["verdict"] == "not run"


@pytest.mark.parametrize(
    ("gbs", "lexmap", "verdict"), [(0.1 + 0.2, 0.3, "unclear"), (2e-11, 1e-11, "holds")]
)
def test_rounding_errors_decide_nothing_but_small_numbers_do(gbs, lexmap, verdict):
    times = [
        (Quantity("test", "time_growth", 5, 30), system, estimate_mean([x] * 30, Bootstrap()))
        for system, x in {"gbs": gbs, "lexmap": lexmap}.items()
    ]
    assert judged("scaling", *records(contrast_table(times)))["verdict"] == verdict


def test_scaling():
    assert judged("scaling", contrast("time_growth", difference=(-9, -2)))["verdict"] == "holds"


def test_a_handful_of_sentences_proves_nothing():
    assert (
        judged("mass", contrast("log_mass", difference=(1, 2), sentences=9))["verdict"] == "unclear"
    )


def test_each_set_has_its_own_verdict():
    sets = [contrast("log_mass", difference=(1, 2)), contrast("log_mass", test_set="other")]
    table = findings_table([pd.DataFrame(sets)])
    verdicts = list(table[table["quantity"] == "log_mass"]["verdict"])
    assert verdicts == ["holds", "does not hold"]
    assert overall(verdicts) == "unclear"
    assert overall(["holds", "not run", "holds"]) == "holds"


def test_without_a_sweep_nothing_is_run():
    verdicts = findings_table([])["verdict"]
    assert list(verdicts) == ["not run"] * 13
    assert overall(verdicts) == "not run"
