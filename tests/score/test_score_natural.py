"""`lexmap score` as a check of terminology."""

import json
import os
from pathlib import Path

import pytest
import sacrebleu

TERMS = ["English,German,Status", "file,Datei", "file,File,forbidden", "upload,hochladen"]
SOURCES = ["Upload the files.", "Open two files.", "Name the file."]
OUTPUT = ["Laden Sie die Dateien hoch.", "Öffnen Sie zwei Files.", "Der Dateiname."]
CHECK = "out --input in --glossary terms"


@pytest.fixture
def score(score, monkeypatch):
    monkeypatch.undo()  # The word forms come from the usual cache.
    monkeypatch.chdir(score.folder)
    score.write(
        terms=TERMS, out=OUTPUT, good=[OUTPUT[0], "Zwei Dateien.", OUTPUT[2]], **{"in": SOURCES}
    )
    return score


def test_each_finding_shows_both_sentences(score):
    status, output, errors = score(CHECK)
    assert (status, errors) == (0, "") and "match:natural" in output
    both = f"    source: {SOURCES[1]}\n    output: {OUTPUT[1]}\n"
    assert output.endswith(
        f"Missed terms in out: 1\n  line 2: Datei, for files\n{both}"
        f"\nForbidden terms in out: 1\n  line 2: File, as Files\n{both}"
    )
    exact = score.json(f"{CHECK} --term-fit exact")["systems"][0]
    assert ([each["line"] for each in exact["missed"]], exact["forbidden"]) == ([1, 3], [])


def test_fail_under(score):
    status, _, errors = score(f"{CHECK} --fail-under 76")
    assert status == 1 and "75.00% of the terms, which is under 76%" in errors
    assert score(f"{CHECK} --fail-under 75")[::2] == (1, "lexmap: out has forbidden terms: 1\n")
    assert score("good --input in --glossary terms --fail-under 100")[::2] == (0, "")
    status, _, errors = score("out --reference good --fail-under 50")
    assert status == 2 and "no terms to check" in errors


def test_wmt25s_measures(score):
    """Its rate takes any substring or lemma, and skips a term whose source is absent."""
    lines = ["The rat.\trat|||Rat", "Go.\tgo|||gehen", "Yes.\tno|||nein", "A file.\tfile|||Datei"]
    outputs, references = ["Ratte", "Er ging.", "Ja.", "Ein File."], ["Rat", "Geh.", "Ja.", "Datei"]
    score.write(out=outputs, ref=references, **{"in": lines})
    report = score.json("out --input in --reference ref --term-fit natural --pair en-de")
    scores = report["systems"][0]["scores"]
    assert (scores["coverage"], scores["term_rate"]) == (25, pytest.approx(200 / 3))
    expected = sacrebleu.corpus_chrf(outputs, [references], word_order=2).score
    assert scores["chrf_plus"] == pytest.approx(expected)


def test_an_unknown_language_is_named(score):
    score.write(terms=["file,Datei"])
    assert "without --pair" in score(CHECK)[2]
    assert "no word forms are known for 'eu'" in score(f"{CHECK} --pair en-eu")[2]


def test_the_published_term_rates(score):
    folder = Path(os.environ.get("LEXMAP_DATA_MIRROR", "."), "wmt25-terms")
    if not folder.is_dir():
        pytest.skip("LEXMAP_DATA_MIRROR has no wmt25-terms")
    rows = list(map(json.loads, (folder / "full_data.ende.jsonl").read_text().splitlines()))
    lines = [
        json.dumps(
            {"source": r["en"], "require": [*r["proper"].values()], "sources": [*r["proper"]]}
        )
        for r in rows
    ]
    score.write(**{"in": lines})
    official = {"o3-term-guide": 538, "duterm": 533, "laniqo": 540, "CurTermNLLB": 429}
    files = " ".join(str(folder / f"systems/{name}.ende.proper.jsonl") for name in official)
    report = score.json(f"{files} --input in --input-format jsonl --term-fit natural --pair en-de")
    rates = [system["scores"]["term_rate"] for system in report["systems"]]
    assert rates == pytest.approx([100 * count / 543 for count in official.values()], abs=2)
