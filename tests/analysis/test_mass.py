from math import isnan, log

import pytest
from analysis.cases import BOOTSTRAP, row, run, sentence

from lexmap.study.analyses.mass.table import mass_tables


def test_mass_and_log_probabilities_by_hand():
    lexmap = [
        sentence("", ("a", 1 / 2), ("a b c", 1 / 4), ("b", 1 / 8)),
        sentence("", ("a b c", 1 / 4), ("a", 1 / 16)),
    ]
    gbs = [sentence("", ("a", 1 / 4)), sentence("", error="too long")]
    table, contrasts = mass_tables([run("gbs", gbs), run("lexmap", lexmap)], BOOTSTRAP)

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
