from math import isnan, log
from statistics import stdev

import pytest
from analysis.cases import BOOTSTRAP, row, run, saved, sentence

from lexmap.io.files import write_jsonl
from lexmap.study.analyses.mass.table import mass_tables


def tables_of(folder, *runs):
    return mass_tables([(path, None) for path in saved(folder, *runs)], BOOTSTRAP)


def test_mass_and_log_probabilities_by_hand(tmp_path):
    lexmap = [
        sentence("", ("a", 1 / 2), ("a b c", 1 / 4), ("b", 1 / 8)),
        sentence("", ("a b c", 1 / 4), ("a", 1 / 16)),
    ]
    gbs = [sentence("", ("a", 1 / 4)), sentence("", error="too long")]
    table, contrasts, *_ = tables_of(tmp_path, run("gbs", gbs), run("lexmap", lexmap)).values()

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
    assert row(contrasts, quantity="mass")["difference"] == pytest.approx(19 / 32 - 1 / 8)
    paired = row(contrasts, quantity="log_mass")  # Only the first sentence has both.
    assert (paired["sentences"], paired["difference"]) == (1, pytest.approx(log(7 / 2)))


def test_exact_scores_take_the_place_of_the_searchs_own(tmp_path):
    (path,) = saved(tmp_path, run("lexmap", [sentence("", ("a", 0.1), ("b", 0.1))]))
    write_jsonl(tmp_path / "exact", [{"logprobs": {2: [0, 0], 5: [log(0.5), log(0.25)]}}])
    found = row(mass_tables([(path, tmp_path / "exact")], BOOTSTRAP)["table"])
    assert (found["mass"], found["top1_mass"]) == pytest.approx((0.75, 0.5))


def test_by_length_at_the_largest_beam(tmp_path):
    def beams(system, beam, *masses):
        sources = ["word " * n + "." for n in (10, 11, 20, 31)]
        sentences = [sentence("", ("a", p), source=s) for p, s in zip(masses, sources, strict=True)]
        return run(system, sentences, beam)

    runs = [beams("gbs", 9, 0.5, 0.1, 0.1, 0.01), beams("lexmap", 9, 0.5, 0.2, 0.8, 0.001)]
    found = tables_of(tmp_path, beams("gbs", 5, 1, 1, 1, 1), *runs)["length_contrasts"]
    assert list(found["quantity"]) == ["1-10 words", "11-20 words", "over 30 words"]
    assert list(found["sentences"]) == [1, 2, 1]
    assert list(found["difference"]) == pytest.approx([0, log(4), log(0.1)])


def test_several_seeds_give_one_row_with_the_mean_and_the_spread(tmp_path):
    masses = {"gbs": (0.2, 0.4, 0.9), "lexmap": (0.5, 0.5, 0.8)}
    runs = [
        run(system, [sentence("a", ("a", mass))] * 2, seed=seed)
        for system in masses
        for seed, mass in enumerate(masses[system])
    ]
    table, contrasts, *_ = tables_of(tmp_path, *runs).values()
    gbs = row(table, system="gbs")
    assert (gbs["sentences"], gbs["mass"]) == (2, pytest.approx(0.5))
    assert gbs["mass_std"] == pytest.approx(stdev(masses["gbs"]))
    assert gbs["top1_per_sentence_std"] == pytest.approx(stdev(map(log, masses["gbs"])))
    assert row(contrasts, quantity="mass")["difference"] == pytest.approx(0.1)
    assert row(contrasts, quantity="mass")["difference_std"] == pytest.approx(
        stdev([0.3, 0.1, -0.1])
    )


def test_an_output_that_was_drawn_twice_counts_once(tmp_path):
    draws = [sentence("", ("a", 0.7), ("a", 0.7), ("b", 0.1))] * 2
    table = tables_of(tmp_path, run("sample", draws))["table"]
    assert row(table)["mass"] == pytest.approx(0.8)
