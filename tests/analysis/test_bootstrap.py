import math

import numpy as np
import pytest

from lexmap.analysis.bootstrap import Estimate, average, estimate, estimate_mean, ratio
from lexmap.analysis.settings import Bootstrap, significant
from lexmap.errors import LexmapError

MANY = Bootstrap(resamples=20_000)


def test_resamples_of_two_sentences_by_hand():
    # Two draws from {0, 1} have the mean 0, 1/2 or 1, with chances 1/4, 1/2 and 1/4.
    mean = estimate_mean([0, 1], MANY)
    values, counts = np.unique(mean.samples, return_counts=True)
    assert values.tolist() == [0, 0.5, 1]
    assert counts / 20_000 == pytest.approx([0.25, 0.5, 0.25], abs=0.01)
    assert (mean.value, mean.interval()) == (0.5, (0, 1))
    assert mean.p_value() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("confidence", "z"), [(0.95, 1.96), (0.8, 1.282)])
def test_the_interval_of_a_mean_is_the_textbook_one(confidence, z):
    values = np.random.default_rng(0).normal(size=200)
    low, high = estimate_mean(values, Bootstrap(resamples=5000, confidence=confidence)).interval()
    assert (high - low) / 2 == pytest.approx(z * values.std() / 200**0.5, rel=0.05)


def test_pairing_finds_a_small_steady_gain_under_large_noise():
    values = np.random.default_rng(0).normal(scale=100, size=50)
    gain = estimate_mean(values + 0.01, Bootstrap()) - estimate_mean(values, Bootstrap())
    assert gain.interval() == pytest.approx((0.01, 0.01))
    assert gain.p_value() == 2 / 1001


def test_a_system_does_not_differ_from_itself():
    mean = estimate_mean([1, 5, 2], Bootstrap())
    assert (mean - mean).p_value() == 1


def test_the_p_value_is_two_sided():
    samples = np.array([-1.0, 1.5, 2, 2.5, 4.5])
    assert Estimate(2, samples, 0.95).p_value() == Estimate(-2, -samples, 0.95).p_value() == 4 / 6


@pytest.mark.parametrize("wins", [20, 24, 26, 28, 12])
def test_the_p_value_of_wins_and_losses_is_the_binomial_tail(wins):
    # A resample of 40 sentences has Binomial(40, wins / 40) wins, and 20 wins are a tie.
    chances = [math.comb(40, k) * (wins / 40) ** k * (1 - wins / 40) ** (40 - k) for k in range(41)]
    exact = min(1, 2 * sum(chances[:21]), 2 * sum(chances[20:]))
    found = estimate_mean([1] * wins + [-1] * (40 - wins), MANY).p_value()
    assert found == pytest.approx(exact, rel=0.2, abs=0.003)


def test_equal_systems_pass_as_often_as_the_level_allows():
    noise = np.random.default_rng(0).normal(size=(1000, 200))
    passed = [significant(estimate_mean(each, Bootstrap()).p_value(), 0.95) for each in noise]
    assert 0.03 < np.mean(passed) < 0.07


def test_a_level_that_the_resamples_cannot_reach_is_refused():
    assert Bootstrap.parse({"resamples": 200, "confidence": 0.99})
    with pytest.raises(LexmapError, match="199 resamples are too few"):
        Bootstrap.parse({"resamples": 199, "confidence": 0.99})


def test_the_seed_decides_the_resamples():
    first, other, again = (estimate_mean(range(9), Bootstrap(seed=s)).samples for s in (1, 2, 1))
    estimate_mean(range(5), Bootstrap())
    estimate_mean(range(6), Bootstrap())
    assert (first == again).all()
    assert (first == estimate_mean(range(9), Bootstrap(seed=1)).samples).all()
    assert (first != other).any()


@pytest.mark.filterwarnings("error")
def test_resamples_without_a_value_are_left_out():
    assert estimate(np.array([[3.0, 4], [0, 0]]), ratio, Bootstrap()).interval() == (0.75, 0.75)
    nothing = estimate(np.zeros((2, 2)), ratio, Bootstrap())
    assert np.isnan([nothing.value, *nothing.interval(), nothing.p_value()]).all()


def test_a_mean_over_seeds_keeps_their_spread_through_a_difference():
    def constant(*values):
        return average([estimate_mean([value] * 3, Bootstrap()) for value in values])

    assert (constant(1, 2, 6).seeds, constant(1, 2, 6).spread) == (3, pytest.approx(7**0.5))
    assert (constant(1, 2, 6) - constant(0, 1, 5)).spread == pytest.approx(0)
    assert (constant(1, 2, 6) - constant(4)).by_seed == pytest.approx((-3, -2, 2))
    assert np.isnan(constant(4).spread)
