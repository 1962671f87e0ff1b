import math

import pytest
from analysis.cases import BOOTSTRAP, row, run, sentence

from lexmap.errors import LexmapError
from lexmap.metrics.neural.scores import Scores
from lexmap.study.analyses.scores.table import (
    main_table,
    measure,
    signature_table,
    significance_tables,
)
from lexmap.study.report.caveats import caveats

RIGHT, WRONG = "a b c d", "w x y z"


def system(name, *outputs, terms=("a",), **key):
    return run(
        name, [sentence(RIGHT, text, "never scored", terms=terms) for text in outputs], **key
    )


def test_the_main_table_by_hand():
    runs = [system("transformer", RIGHT, WRONG), system("gbs", RIGHT, RIGHT, beam=7)]
    main = main_table(measure(runs))
    assert list(main.columns) == ["test_set", "system", "beam", "coverage", "bleu", "chrf"]
    # One of two sentences is right, so half of the n-grams of every order match.
    assert main.round(9).to_numpy().tolist() == [
        ["test", "transformer", 5, 50, 50, 50],
        ["test", "gbs", 7, 100, 100, 100],
    ]


def test_seeds_give_a_mean_and_a_spread():
    measurements = measure([system("dat", RIGHT, WRONG), system("dat", RIGHT, RIGHT, seed=2)])
    assert row(main_table(measurements))["bleu"] == pytest.approx(75)
    bleu = row(significance_tables(measurements, BOOTSTRAP)[0], metric="bleu")
    assert (bleu["value"], bleu["seeds"]) == (pytest.approx(75), 2)
    assert bleu["spread"] == pytest.approx(25 * math.sqrt(2))


def test_a_set_without_terms_has_no_coverage():
    measurements = measure([system("dat", RIGHT, terms=())])
    assert math.isnan(row(main_table(measurements))["coverage"])
    assert list(significance_tables(measurements, BOOTSTRAP)[0]["metric"]) == ["bleu", "chrf"]


def test_only_the_output_counts_and_a_failure_is_an_empty_output():
    sentences = [
        sentence("Tom", "x", terms=["Tom"], source="Tom"),
        sentence("☃", "x", terms=["☃", "x"], unwritable=["☃"]),
        sentence("a", terms=["a"], error="too long"),
        sentence("", ""),
    ]
    scores = row(main_table(measure([run("gbs", sentences)])))
    assert (scores["coverage"], scores["bleu"], scores["chrf"]) == (25, 0, 0)


def test_neural_metrics_get_a_column_and_a_signature_or_are_not_run():
    info = {"checkpoint": "some/model", "revision": None, "version": 24}
    perplexity = {(10, RIGHT): (math.log(2), 1), (20, WRONG): (7 * math.log(2), 3)}
    neural = [
        Scores("perplexity", "test", {}, perplexity),
        Scores("metricx", "test", info, {(10, RIGHT): (1, 1), (20, WRONG): (4, 1)}),
        Scores("comet_qe", "test", {}, {}),
        Scores("comet", "another_set", {}, {}),
    ]
    measurements = measure([system("dat", RIGHT, WRONG)], neural)
    main = main_table(measurements)
    assert list(main.columns)[-2:] == ["metricx", "perplexity"]
    assert (row(main)["metricx"], row(main)["perplexity"]) == pytest.approx((2.5, 4))
    signatures = signature_table(measurements)
    assert row(signatures, metric="metricx")["signature"] == "checkpoint:some/model|version:24"
    assert row(signatures, metric="comet")["signature"] == "not run"


def test_each_score_counts_its_own_failed_and_truncated_sentences():
    entries = {(line, text): (0.5, 1) for line in (10, 20) for text in (RIGHT, WRONG, "")}
    comet = Scores("comet", "test", {}, entries, frozenset({(20, WRONG), (10, WRONG)}))
    broken = run("gbs", [sentence(RIGHT, RIGHT, terms="a"), sentence(RIGHT, terms="a", error="x")])
    measurements = measure([system("dat", RIGHT, WRONG), broken], [comet])
    main, (intervals, tests) = (
        main_table(measurements),
        significance_tables(measurements, BOOTSTRAP),
    )
    assert main[["failed", "comet_truncated"]].to_numpy().tolist() == [[0, 1], [1, 0]]
    assert intervals.query("system == 'dat'")["truncated"].tolist() == [0, 0, 0, 1]
    assert intervals.query("system == 'gbs'")["failed"].tolist() == [1] * 4
    assert tests[["failed", "truncated"]].to_numpy().tolist() == [[1, 0]] * 3 + [[1, 1]]
    assert caveats(main) == [
        "Sentences that failed to decode, and count as empty: 1 for GBS on test.",
        "Sentences too long for COMET to read whole: 1 for DAT on test.",
    ]


def test_only_a_set_with_bans_has_a_share_of_them_and_it_needs_no_terms():
    banned = [sentence(RIGHT, "a x", banned=["x", "b"]), sentence(RIGHT, "xy", banned=["x", "a"])]
    measurements = measure([run("dat", banned, test_set="bans"), system("dat", RIGHT)])
    with_bans, without = main_table(measurements).to_dict("records")
    assert (with_bans["forbidden"], without["coverage"]) == (25, 100)
    assert math.isnan(with_bans["coverage"]) and math.isnan(without["forbidden"])


def test_paired_tests_tell_a_real_gap_from_none():
    half = [RIGHT, WRONG] * 20
    runs = [system("transformer", *half), system("gbs", *[RIGHT] * 40), system("dat", *half)]
    _, tests = significance_tables(measure(runs), BOOTSTRAP)
    real = row(tests, system="gbs", baseline="transformer", metric="bleu")
    assert real["difference"] == pytest.approx(50)
    assert 30 < real["low"] < 50 < real["high"] < 70
    assert real["p_value"] == 2 / 401
    none = row(tests, system="dat", baseline="transformer", metric="bleu")
    assert (none["difference"], none["low"], none["high"], none["p_value"]) == (0, 0, 0, 1)


def test_runs_that_cannot_be_compared_are_refused():
    with pytest.raises(LexmapError, match=r"gbs on test .* other sentences than dat"):
        measure([system("dat", RIGHT, RIGHT), system("gbs", RIGHT)])
    with pytest.raises(LexmapError, match="given twice"):
        measure([system("dat", RIGHT), system("dat", RIGHT)])
