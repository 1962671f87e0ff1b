import itertools
import os

import pytest
from analysis.cases import BOOTSTRAP, row, run, saved, sentence
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmap.study.analyses.divergence import Divergence
from lexmap.study.analyses.divergence.table import divergence_tables, shared_prefixes


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("ab", min_size=1, max_size=6), max_size=6, unique=True))
def test_shared_prefixes_equal_a_plain_comparison(texts):
    pairs = list(itertools.combinations(texts, 2))
    shared, lengths = shared_prefixes([list(text) for text in texts])
    assert shared.tolist() == [len(os.path.commonprefix(pair)) for pair in pairs]  # noqa: RUF071
    assert lengths.tolist() == [min(map(len, pair)) for pair in pairs]


def test_the_histogram_and_the_means_by_hand(tmp_path):
    # GBS: 3/4, 3/3 and 3/3, then 1/2. LexMAP: 0/4, 1/4 and 0/4, then no pair.
    gbs = [sentence("", "a b c d", "a b c x", "a b c"), sentence("", "a b", "a x y")]
    lexmap = [sentence("", "a b c d", "x b c d", "a x c d"), sentence("", "a b")]
    runs = [run("gbs", gbs), run("lexmap", lexmap)]
    histogram, contrasts = divergence_tables(saved(tmp_path, *runs), 4, BOOTSTRAP).values()
    assert list(histogram["pairs"]) == [0, 0, 1, 3, 2, 1, 0, 0]
    assert list(histogram["share"]) == pytest.approx([0, 0, 1 / 4, 3 / 4, 2 / 3, 1 / 3, 0, 0])
    assert list(histogram["end"][:4]) == [0.25, 0.5, 0.75, 1]
    position = row(contrasts, quantity="position")
    assert (position["gbs"], position["lexmap"]) == pytest.approx((3.25 / 4, 0.25 / 3))
    # By thirds, GBS has 0, 1/4 and 3/4 of its pairs, and LexMAP all in the first.
    uneven = row(contrasts, quantity="unevenness")
    assert (uneven["gbs"], uneven["lexmap"]) == pytest.approx((3 / 4 - 1 / 3, 2 / 3))


@pytest.mark.filterwarnings("error")
def test_beams_without_a_pair_have_no_position(tmp_path):
    sentences = [sentence("", "a"), sentence("", error="too long")]
    runs = [run("gbs", sentences), run("lexmap", sentences)]
    histogram, contrasts = divergence_tables(saved(tmp_path, *runs), 2, BOOTSTRAP).values()
    assert histogram["share"].isna().all()
    assert set(histogram["failed"]) == set(contrasts["failed"]) == {1}
    assert list(contrasts["difference"].isna()) == [True, True]


@pytest.mark.parametrize(("beams", "used"), [([5, 30, 70], 30), ([2, 5], 5), ([20, 40], 40)])
def test_the_nearest_beam_of_the_sweep_is_used(beams, used):
    assert Divergence().beam_among(beams) == used
