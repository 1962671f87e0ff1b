"""The test sets of WMT's terminology tasks."""

import pytest
from data.samples import write

from lexmap import LexmapError, Natural
from lexmap.data.sets import build_set
from lexmap.data.settings import EvaluationSet
from lexmap.records import Term, read_examples, write_examples

ROWS = """{"en": "Open the files.", "de": "Öffne die Dateien.", "proper": {"file": "Datei"}}

{"en": "Yes.", "de": "Ja.", "proper": {}}
"""
SGML = """<{0}set><doc docid="a">
<seg id="1"> under < 19 , no terms . </seg>
<seg id="2"> {1} <term id="7" src="x" tgt="l' hôpital|hôpitaux"> {2} </term> , now . </seg>
</doc></{0}set>
"""


def wmt25(folder, rows=ROWS, corpus=ROWS, **keys):
    terms = {"format": "wmt25", "file": write(folder, "terms", rows), **keys}
    settings = {"corpus": {"jsonl": write(folder, "corpus", corpus)}, "terms": terms}
    return build_set("test", EvaluationSet.parse(settings), None, pair="en-de")


def test_wmt25(tmp_path):
    (example,) = wmt25(tmp_path)
    assert (example.reference, example.terms) == ("Öffne die Dateien.", [Term("file", "Datei")])
    assert type(example.terms[0].target) is str
    write_examples(tmp_path / "set", wmt25(tmp_path, term_fit="natural"))
    assert type(read_examples(tmp_path / "set")[0].terms[0].target) is Natural


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"corpus": ROWS + "{"}, "corpus, line 4: expected one JSON object"),
        ({"corpus": ROWS.replace('"de"', '"fr"')}, "line 1: there is no text under 'de'; its keys"),
        ({"rows": ROWS.replace('"Datei"', "[]")}, 'terms, line 1: expected {"source": "target"}'),
        ({"rows": ROWS.replace("Open", "Shut all of").replace("Öffne", "x")}, "another sentence"),
        ({"alternatives": False}, "alternatives has no effect"),
    ],
)
def test_its_faults_are_named(tmp_path, change, message):
    with pytest.raises(LexmapError, match=message):
        wmt25(tmp_path, **change)


@pytest.mark.parametrize(("alternatives", "others"), [(True, ("hôpitaux",)), (False, ())])
def test_wmt21(tmp_path, alternatives, others):
    source = write(tmp_path, "en", SGML.format("src", "it 's the", "hospital"))
    target = write(tmp_path, "fr", SGML.format("ref", "c' est", "l' hôpital"))
    settings = {
        "corpus": {"source": source, "target": target, "tokenized": True},
        "terms": {"format": "wmt21", "file": source, "alternatives": alternatives},
    }
    (example,) = build_set("test", EvaluationSet.parse(settings), None, pair="en-fr")
    assert (example.line, example.source) == (2, "it's the hospital, now.")
    assert example.reference == "c'est l'hôpital, now."
    assert example.terms == [Term("hospital", "l'hôpital", others)]
