import ast
from pathlib import Path

import numpy as np
import pytest

from lexmap.metrics import coverage
from lexmap.metrics.coverage import Coverage, appears, places


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("Hund", "Ein Hund.", True),
        ("Hund", "Hund", True),
        ("Hund", "„Hund“", True),
        ("Hund", "Ein hund.", False),
        ("Hund", "Zwei Hunde", False),
        ("Hund", "Zwei Hunde und ein Hund", True),
        ("tür", "Haustür", False),
        ("Mail", "E-Mail", True),
        ("Hund", "_Hund_", True),
        ("Hund", "Hund_1", False),
        ("20", "2016", False),
        ("Cafe", "Cafe\u0301", False),
        ("New York", "New big York", False),
        ("C++", "in C++.", True),
        ("C++", "C++17", False),
        ("a.c", "abc", False),
        ("☃", "<unk>", False),
        ("кот", "котик", False),
        ("고양이", "고양이가", True),
        ("北京", "我爱北京天安门", True),
        ("北京", "a北京b", True),
        ("Tom", "我是Tom的朋友", True),
        ("Tom", "我是Tommy", False),
        ("T恤", "一件T恤a", True),
        ("T恤", "AT恤", False),
        ("コーヒー", "コーヒーA", True),
        ("แมว", "แมวดำ", True),
        ("", "anything", False),
        ("Hund", "", False),
    ],
)
def test_a_term_counts_only_as_whole_words(term, text, expected):
    assert appears(term, text) is expected


def test_a_whole_match_may_overlap_a_glued_one():
    assert list(places("a a", "ba a a")) == [(3, 6)]


def test_each_listed_term_counts_once_however_often_it_appears():
    outputs = ["Hund Hund Hund", "Katze", "Maus", ""]
    terms = [["Hund", "Ball"], ["Katze", "Katze"], [], ["Haus"]]
    statistics = Coverage().statistics(outputs, terms)
    assert statistics.tolist() == [[1, 2], [2, 2], [0, 0], [0, 1]]
    assert Coverage().from_statistics(statistics.sum(0)) == 60


@pytest.mark.filterwarnings("error")
def test_without_terms_there_is_no_coverage():
    assert np.isnan(Coverage().from_statistics(np.zeros(2)))


def test_coverage_shares_only_the_rules_for_words_with_the_search():
    nodes = list(ast.walk(ast.parse(Path(coverage.__file__).read_text(encoding="utf-8"))))
    modules = [node.module or "lexmap" for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
    assert all(m.startswith("lexmap.text.") for m in modules if m.startswith("lexmap"))
