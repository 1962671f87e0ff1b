from dataclasses import replace

import pytest
from analysis.cases import hypothesis, row, run, saved, sentence

from lexmap.constraints.terms import Stem
from lexmap.records import Example, NBest, Term, read_run
from lexmap.study.analyses.examples.report import mark, shown_examples
from lexmap.study.analyses.examples.table import example_table, missed_table
from lexmap.study.analyses.scores.table import main_table, measure


def test_marks_follow_coverage_and_overlapping_terms_merge():
    marked = mark("GBS", "Hunde in New York.", ["Hund", "New York", "York", "Hund"])
    assert marked.pieces == [("Hunde in ", False), ("New York", True), (".", False)]
    assert marked.missed == ["Hund"]


def test_systems_stand_side_by_side():
    def system(name, *outputs):
        return run(name, [sentence("ein Hund", text, terms=["Hund"]) for text in outputs])

    table = example_table([system("dat", "", "x"), system("lexmap", "Hund", "y")], 2)
    first, second = shown_examples(table)["test"]
    assert (first.line, second.line, first.terms) == (10, 20, [(None, "Hund")])
    assert first.reference.pieces == [("ein ", False), ("Hund", True)]
    assert [(each.label, each.pieces, each.missed) for each in first.outputs] == [
        ("DAT", [], ["Hund"]),
        ("LexMAP", [("Hund", True)], []),
    ]


def test_stems_and_alternatives_count_alike_in_scores_lists_and_examples(tmp_path):
    terms = [
        Term("dog", "Hund", ("Welpe",)),
        Term(None, Stem("Haus")),
        Term(None, Stem("Ball"), ("Kugel",)),
    ]
    example = Example(1, "A dog.", "Keiner davon.", terms, banned=[Stem("Köter"), "Hau"])
    output = NBest(example, [hypothesis("Welpe des Hauses bei Kötern")], [])
    runs = [*map(read_run, saved(tmp_path, replace(run("gbs", []), lists=[output])))]
    scores = row(main_table(measure(runs)))
    assert (scores["coverage"], scores["forbidden"]) == pytest.approx((200 / 3, 50))
    assert list(missed_table(runs)["term"]) == ["Ball* | Kugel", "Köter*"]
    ((shown,),) = shown_examples(example_table(runs, 1)).values()
    assert (shown.terms[0], shown.banned) == (("dog", "Hund | Welpe"), ["Köter*", "Hau"])
    (marked,) = shown.outputs
    assert [text for text, is_term in marked.pieces if is_term] == ["Welpe", "Haus"]
    assert (marked.missed, marked.forbidden) == (["Ball* | Kugel"], ["Köter*"])
