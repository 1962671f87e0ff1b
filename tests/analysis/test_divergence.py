import itertools
import os

import numpy as np
import pytest
from analysis.cases import BOOTSTRAP, row, run, saved, sentence
from hypothesis import given
from hypothesis import strategies as st

from lexmap.study.analyses.divergence import Divergence
from lexmap.study.analyses.divergence.edits import gaps_between, tally
from lexmap.study.analyses.divergence.table import divergence_tables


@given(st.lists(st.text("ab", min_size=1, max_size=6), max_size=6, unique=True))
def test_first_differences_equal_a_plain_comparison(texts):
    pairs = list(itertools.combinations(texts, 2))
    positions = [len(os.path.commonprefix(p)) / min(map(len, p)) for p in pairs]  # noqa: RUF071
    firsts = tally([list(text) for text in texts], 2).firsts
    assert firsts[0] == pytest.approx(sum(positions))
    assert firsts[-2:].tolist() == [
        sum(p < 0.5 for p in positions),
        sum(p >= 0.5 for p in positions),
    ]


@pytest.mark.parametrize(
    ("first", "second", "forwards", "backwards"),
    [
        ("abcd", "xbcyz", (2, [0, 2]), (2, [0, 2])),
        ("abcd", "abxyzcd", (4, [2]), (4, [2])),
        ("abbc", "abc", (3, [2]), (3, [1])),
        ("ab", "xy", (0, [0]), (0, [0])),
        ("ab", "ab", (2, []), (2, [])),
    ],
)
def test_edits_lie_in_the_gaps_between_common_tokens(first, second, forwards, backwards):
    assert (gaps_between(first, second), gaps_between(first, second, True)) == (forwards, backwards)


@pytest.mark.parametrize(("common", "edits"), [(6, 1), (6, 3), (4, 5), (9, 2)])
def test_the_null_is_the_mean_over_every_way_to_place_the_edits(common, edits):
    def pair(gaps):
        return [
            [token for i in range(common + 1) for token in [f"{side}{i}"] * (i in gaps) + [str(i)]][
                :-1
            ]
            for side in "ab"
        ]

    every = [tally(pair(gaps), 5) for gaps in itertools.combinations(range(common + 1), edits)]
    firsts, _, all_edits, _ = np.mean(every, 0)
    for each in every:
        assert each.shuffled_firsts == pytest.approx(firsts)
        assert each.shuffled_edits == pytest.approx(all_edits)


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
    # GBS's edits are all in their pairs' last gaps: 3 of 0 to 3, thrice, and 1 of 0 to 1.
    assert list(histogram["edits"][:4]) == [0, 0, 0, 4]
    assert list(histogram["edit_shuffled"][:4]) == pytest.approx([3 / 16, 5 / 16, 3 / 16, 5 / 16])
    late = row(contrasts, quantity="edit_lateness")["gbs"]
    assert late == pytest.approx((3 * 7 / 8 + 3 / 4) / 4 - 1 / 2)
    assert row(contrasts, quantity="unevenness")["gbs"] == pytest.approx(1 - (3 / 4 + 1 / 2) / 4)


@pytest.mark.filterwarnings("error")
def test_beams_without_a_pair_have_no_position(tmp_path):
    sentences = [sentence("", "a"), sentence("", error="too long")]
    runs = [run("gbs", sentences), run("lexmap", sentences)]
    histogram, contrasts = divergence_tables(saved(tmp_path, *runs), 2, BOOTSTRAP).values()
    assert histogram["share"].isna().all()
    assert set(histogram["failed"]) == set(contrasts["failed"]) == {1}
    assert list(contrasts["difference"].isna()) == [True] * 4


@pytest.mark.parametrize(("beams", "used"), [([5, 30, 70], 30), ([2, 5], 5), ([20, 40], 40)])
def test_the_nearest_beam_of_the_sweep_is_used(beams, used):
    assert Divergence().beam_among(beams) == used
