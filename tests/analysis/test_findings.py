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
    values = {"test_set": "test", "quantity": quantity, "beam": 70, "sentences": 50} | others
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
    ],
)
def test_degradation(gbs, difference, verdict):
    found = judged("degradation", contrast("bleu_change", gbs=gbs, difference=difference))
    assert found["verdict"] == verdict


@pytest.mark.parametrize(
    ("gbs", "difference", "verdict"),
    [
        ((0.6, 0.7), (-0.3, -0.1), "holds"),
        ((0.45, 0.55), (-0.3, -0.1), "unclear"),
        ((0.3, 0.4), (-0.3, -0.1), "does not hold"),
        ((0.6, 0.7), (0.1, 0.2), "does not hold"),
        ((nan, nan), (nan, nan), "not run"),
    ],
)
def test_position(gbs, difference, verdict):
    position = contrast("position", gbs=gbs, difference=difference)
    evener = contrast("unevenness", difference=(-0.2, -0.1))
    assert judged("position", position, evener)["verdict"] == verdict


def test_diverging_only_at_the_start_is_a_bias_too():
    position = contrast("position", gbs=(0.6, 0.7), difference=(-0.6, -0.5))
    found = judged("position", position, contrast("unevenness", difference=(0.1, 0.2)))
    assert found["verdict"] == "does not hold"


@pytest.mark.parametrize(
    ("at_five", "verdict"), [((1, 2), "holds"), ((-1, 2), "unclear"), ((-2, -1), "does not hold")]
)
def test_mass_must_be_larger_at_every_beam(at_five, verdict):
    beams = contrast("mass", difference=(3, 5)), contrast("mass", difference=at_five, beam=5)
    found = judged("mass", *beams)
    assert (found["verdict"], found["beam"], found["difference"]) == (verdict, 70, 4)


def test_reranking_must_help_and_not_just_hurt_less():
    hurts = contrast("gain_consensus", gbs=(-5, -4), lexmap=(-2, -1), difference=(2, 4))
    found = judged("reranking_consensus", hurts)
    assert found["verdict"] == "does not hold"
    assert found["reason"] == (
        "Does reranking raise LexMAP's BLEU? No. Does LexMAP gain more than GBS? Yes."
    )
    assert judged("reranking_comet_qe", hurts)["verdict"] == "not run"


@pytest.mark.parametrize(
    ("gbs", "lexmap", "verdict"), [(0.3, 0.1 + 0.2, "does not hold"), (1e-11, 2e-11, "holds")]
)
def test_rounding_errors_decide_nothing_but_small_masses_do(gbs, lexmap, verdict):
    masses = [
        (Quantity("test", "mass", 5, 20), system, estimate_mean([mass] * 20, Bootstrap()))
        for system, mass in {"gbs": gbs, "lexmap": lexmap}.items()
    ]
    assert judged("mass", *records(contrast_table(masses)))["verdict"] == verdict


def test_scaling():
    assert judged("scaling", contrast("time_growth", difference=(-9, -2)))["verdict"] == "holds"


def test_a_handful_of_sentences_proves_nothing():
    assert judged("mass", contrast("mass", difference=(1, 2), sentences=9))["verdict"] == "unclear"


def test_each_set_has_its_own_verdict():
    sets = [contrast("mass", difference=(1, 2)), contrast("mass", test_set="other")]
    table = findings_table([pd.DataFrame(sets)])
    verdicts = list(table[table["finding"] == "mass"]["verdict"])
    assert verdicts == ["holds", "does not hold"]
    assert overall(verdicts) == "unclear"
    assert overall(["holds", "not run", "holds"]) == "holds"


def test_without_a_sweep_nothing_is_run():
    verdicts = findings_table([])["verdict"]
    assert list(verdicts) == ["not run"] * 8
    assert overall(verdicts) == "not run"
