from analysis.cases import run, sentence

from lexmap.study.analyses.examples.report import mark, shown_examples
from lexmap.study.analyses.examples.table import example_table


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
