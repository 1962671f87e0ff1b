import math

import numpy as np
import pytest
import sacrebleu
from analysis.cases import BOOTSTRAP, row, run, sentence
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmap.study.analyses.diversity.table import diversity_tables

TEXTS = st.lists(st.sampled_from(["a", "b", "c", "b."]), min_size=1, max_size=8).map(" ".join)


def measured(*lists, pair="en-de", sentences=None):
    runs = [run("gbs", [sentence("reference", *texts) for texts in lists], pair=pair)]
    return row(diversity_tables(runs, sentences, BOOTSTRAP)[0])


@settings(max_examples=60)
@given(
    st.integers(2, 5).flatmap(lambda k: st.lists(st.tuples(*[TEXTS] * k), min_size=1, max_size=3))
)
def test_self_bleu_is_sacrebleus_with_the_other_candidates_as_references(lists):
    outputs = [text for texts in lists for text in texts]
    others = [texts[:i] + texts[i + 1 :] for texts in lists for i in range(len(texts))]
    expected = sacrebleu.corpus_bleu(outputs, list(zip(*others, strict=True))).score
    found = measured(*lists)
    assert found["self_bleu"] == pytest.approx(expected)
    for n in range(1, 5):
        words = [[text.replace(".", " .").split() for text in texts] for texts in lists]
        grams = [[tuple(w[i : i + n]) for w in ws for i in range(len(w) - n + 1)] for ws in words]
        total = sum(map(len, grams))
        distinct = sum(len(set(each)) for each in grams) / total if total else math.nan
        assert found[f"distinct_{n}"] == pytest.approx(distinct, nan_ok=True)


def test_repeated_draws_count_each_time():
    found = measured(["a b c d"] * 4)
    assert (found["candidates"], found["texts"], found["distinct_4"]) == (4, 1, 0.25)
    assert found["self_bleu"] == pytest.approx(100)


def test_lists_of_one_or_none_have_no_self_bleu():
    found = measured(["a b a"], [])
    assert (found["candidates"], found["distinct_1"]) == (0.5, pytest.approx(2 / 3))
    assert np.isnan(found["self_bleu"])
    assert measured(["a b a"], [], ["a b c d"] * 2)["self_bleu"] == pytest.approx(100)


def test_chinese_is_counted_in_characters():
    assert measured(["一只狗", "一只猫"], pair="en-zh")["distinct_1"] == pytest.approx(4 / 6)


def test_sentences_are_spread_over_the_set():
    found = measured(["a", "a"], ["a", "b"], ["c", "c"], ["c", "d"], sentences=2)
    assert (found["sentences"], found["distinct_1"]) == (2, 0.5)


def test_lexmap_is_contrasted_with_gbs():
    runs = [
        run("gbs", [sentence("", "a b", "a c")] * 3),
        run("lexmap", [sentence("", "a b", "c d")] * 3),
    ]
    found = row(diversity_tables(runs, None, BOOTSTRAP)[1], quantity="distinct_1")
    assert (found["gbs"], found["lexmap"], found["difference_low"]) == (0.75, 1, 0.25)
