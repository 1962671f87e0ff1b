"""An interval, its p-value, its verdict and its bold type say the same, as they are printed."""

import re
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmap.analysis.bootstrap import Estimate
from lexmap.analysis.settings import Bootstrap
from lexmap.cli.score_report import as_text, build_report
from lexmap.metrics.base import Counts
from lexmap.study.analyses.findings.table import HOLDS, Question
from lexmap.study.analyses.scores.report import significance_display
from lexmap.study.analyses.tradeoff.table import standing


@st.composite
def close_calls(draw):
    """Skewed resamples of a difference, with about as many at 0 or past it as the level allows."""
    resamples = draw(st.sampled_from([399, 999, 1000, 4000]))
    confidence = draw(st.sampled_from([0.8, 0.9, 0.95, 0.99]))
    against = max(0, round((1 - confidence) * resamples / 2) + draw(st.integers(-3, 2)))
    samples = np.random.default_rng(draw(st.integers(0, 9))).exponential(size=resamples)
    samples[:against] *= draw(st.sampled_from([0, -0.01, -1]))
    samples *= draw(st.sampled_from([1, -1, 0.001, -30]))
    return Estimate(float(np.median(samples)), samples, confidence)


def said_by_numbers(low, high, p_value, confidence):
    low, high, p_value = (Fraction(text.replace("−", "-")) for text in (low, high, p_value))
    return {low > 0 or high < 0, p_value < 1 - Fraction(str(confidence))}


def said_by_the_study(difference):
    test = {"test_set": "test", "system": "a", "baseline": "b", "metric": "bleu", "bleu": 0}
    test |= {"confidence": difference.confidence, "p_value": difference.p_value()}
    test |= difference.columns("difference") | {"pair": "en-de", "sentences": 50, "terms": 0}
    names = "main", "main_intervals", "main_significance", "sets"
    shown = significance_display(dict.fromkeys(names, pd.DataFrame([test])), [("a", "b")])
    ((_, ((_, cell),)),) = shown.groups
    numbers = re.fullmatch(r"\[(.+), (.+)\] p [=<] (.+)", " ".join(cell.details)).groups()
    row = difference.named("bleu") | {"bleu_difference": difference.value}
    row |= {"bleu_p_value": difference.p_value(), "confidence": difference.confidence}
    row |= {"sentences": 50}
    holds = HOLDS in [Question("", "", "bleu", side).verdict(row) for side in ("above", "below")]
    return {cell.bold, holds, standing(row, "bleu") != 0} | said_by_numbers(
        *numbers, difference.confidence
    )


def said_by_the_command(difference):
    counts = {"bleu": Counts("", [np.zeros((50, 1))] * 2, np.sum)}
    bootstrap = Bootstrap(confidence=difference.confidence)
    with patch("lexmap.cli.score_report.estimates", lambda *_: [difference.times(0), difference]):
        report = build_report(["b", "a"], [["x"] * 50] * 2, None, counts, [[], []], bootstrap)
    text = "\n".join(as_text(report, None))
    *numbers, verdict = re.search(r"(\S+) to (\S+) +(\S+) +(.+)", text).groups()
    assert verdict in ("not significant", "better" if difference.value > 0 else "worse")
    return {verdict != "not significant"} | said_by_numbers(*numbers, difference.confidence)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(close_calls())
def test_one_test_decides_all_that_is_shown(difference):
    assert len(said_by_the_study(difference) | said_by_the_command(difference)) == 1
