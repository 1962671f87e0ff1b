from math import isnan, log
from statistics import stdev

import pytest
from analysis.cases import BOOTSTRAP, row, run, saved, sentence

from lexmap.study.analyses.mass.table import mass_tables


def test_mass_and_log_probabilities_by_hand(tmp_path):
    lexmap = [
        sentence("", ("a", 1 / 2), ("a b c", 1 / 4), ("b", 1 / 8)),
        sentence("", ("a b c", 1 / 4), ("a", 1 / 16)),
    ]
    gbs = [sentence("", ("a", 1 / 4)), sentence("", error="too long")]
    table, contrasts = mass_tables(
        saved(tmp_path, run("gbs", gbs), run("lexmap", lexmap)), BOOTSTRAP
    ).values()

    ours = row(table, system="lexmap")
    assert ours["mass"] == pytest.approx((7 / 8 + 5 / 16) / 2)
    assert (ours["low"], ours["high"]) == pytest.approx((5 / 16, 7 / 8))
    assert (ours["top1_mass"], ours["candidates"]) == pytest.approx((3 / 8, 2.5))
    # In bits, over tokens with the end token: 1/2 and 2/4 on top; 2/4, 3/2 and 4/2 below.
    assert ours["top1_per_token"] == pytest.approx(-0.5 * log(2))
    assert ours["rest_per_token"] == pytest.approx(-4 / 3 * log(2))
    assert ours["top1_per_sentence"] == pytest.approx(-1.5 * log(2))
    assert ours["rest_per_sentence"] == pytest.approx(-3 * log(2))

    theirs = row(table, system="gbs")
    assert (theirs["mass"], theirs["top1_per_token"]) == pytest.approx((1 / 8, -log(2)))
    assert isnan(theirs["rest_per_token"])
    assert row(contrasts)["difference"] == pytest.approx(19 / 32 - 1 / 8)


def test_several_seeds_give_one_row_with_the_mean_and_the_spread(tmp_path):
    masses = {"gbs": (0.2, 0.4, 0.9), "lexmap": (0.5, 0.5, 0.8)}
    runs = [
        run(system, [sentence("a", ("a", mass))] * 2, seed=seed)
        for system in masses
        for seed, mass in enumerate(masses[system])
    ]
    table, contrasts = mass_tables(saved(tmp_path, *runs), BOOTSTRAP).values()
    gbs = row(table, system="gbs")
    assert (gbs["sentences"], gbs["mass"]) == (2, pytest.approx(0.5))
    assert gbs["mass_std"] == pytest.approx(stdev(masses["gbs"]))
    assert gbs["top1_per_sentence_std"] == pytest.approx(stdev(map(log, masses["gbs"])))
    assert row(contrasts)["difference"] == pytest.approx(0.1)
    assert row(contrasts)["difference_std"] == pytest.approx(stdev([0.3, 0.1, -0.1]))


def test_an_output_that_was_drawn_twice_counts_once(tmp_path):
    draws = [sentence("", ("a", 0.7), ("a", 0.7), ("b", 0.1))] * 2
    table = mass_tables(saved(tmp_path, run("sample", draws)), BOOTSTRAP)["table"]
    assert row(table)["mass"] == pytest.approx(0.8)
