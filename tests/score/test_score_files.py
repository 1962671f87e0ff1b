"""A study's own files are scored, and documents are never taken for plain lines."""

import io
import json
import zipfile

import pytest

from lexmap import Hypothesis, Stem
from lexmap.records import Example, NBest, Run, RunKey, Term, write_examples, write_run

EXAMPLES = [
    Example(3, "The dog is here.", "Der Hund ist nun hier.", [Term("dog", "Hund", ("Welpe",))]),
    Example(7, "It is a house.", "Es ist ein Haus.", [Term(None, Stem("Haus"))], [], ["Hütte"]),
    Example(9, "No.", "Nein.", [Term("No", "Nein")]),
]
TEXTS = ["Der Welpe ist nun hier.", "Es ist ein Hausboot, keine Hütte.", ""]


@pytest.fixture
def study(score):
    found = [[Hypothesis(t, [], -1, -1), Hypothesis("Nein.", [], -2, -2)] * bool(t) for t in TEXTS]
    lists = [NBest(example, each, []) for example, each in zip(EXAMPLES, found, strict=True)]
    write_examples("set", EXAMPLES)
    write_run("nbest", Run(RunKey("test", "en-de", "gbs", 2, 1), lists))
    asked = [[["Hund", "Welpe"]], [{"stem": "Haus"}], ["Nein"]], [[], ["Hütte"], []]
    rows = [{"source": "A.", "require": r, "forbid": f} for r, f in zip(*asked, strict=True)]
    score.write(out=TEXTS, ref=[each.reference for each in EXAMPLES], terms=map(json.dumps, rows))
    score.write(translated=[json.dumps({"text": text, "hypotheses": []}) for text in TEXTS])


@pytest.mark.parametrize(
    "words",
    [
        "nbest",
        "nbest --input set --input-format jsonl --reference set",
        "nbest --input nbest --reference ref",
        "out --input set",
        "out --reference set",
        "translated --input nbest",
    ],
)
def test_a_studys_files_score_as_their_texts_do(score, study, words):
    plain = score.json("out --input terms --input-format jsonl --reference ref")
    report = score.json(words)
    assert plain["systems"][0]["scores"]["coverage"] == pytest.approx(200 / 3)
    report["systems"][0]["name"] = "out"
    assert report == plain


def test_a_set_brings_all_its_references_and_a_list_its_pair(score):
    example = Example(1, "I love Beijing.", "我很喜欢北京。", [], ["我爱北京。"])
    lists = [NBest(example, [Hypothesis("我爱北京。", [], 0, 0)], [])]
    write_run("nbest", Run(RunKey("test", "en-zh", "gbs", 1, 1), lists))
    report = score.json("nbest")
    assert report["systems"][0]["scores"]["bleu"] == pytest.approx(100)
    assert "nrefs:2|case:mixed|eff:no|tok:zh" in report["signatures"]["bleu"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("set --reference ref", "set: this set has no translations; give it as --input"),
        ("nbest --input other", "nbest, line 1: other has another source here"),
        ("out --input cut", "cut, line 2: not a sentence of a set"),
        ("newer", "newer, line 1: format version 9 is newer"),
        ("out --input set --stem-mark *", "--stem-mark has no effect on a set"),
    ],
)
def test_a_studys_file_that_does_not_fit_is_refused(score, study, words, message):
    write_examples("other", EXAMPLES[::-1])
    first, second, _ = (score.folder / "nbest").read_text().splitlines()
    score.write(cut=[first, second[:50]], newer=[first.replace('"version": 1', '"version": 9')])
    status, output, errors = score(words)
    assert (status, output) == (2, "") and errors.startswith(f"lexmap: {message}")


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return data.getvalue()


UNIT = '<trans-unit id="1"><source>Yes.</source><target>Ja.</target></trans-unit>'
DOCUMENTS = [
    ("XLIFF", "a", f'<?xml version="1.0"?>\n<xliff version="1.2">\n{UNIT}\n</xliff>'),
    ("XLIFF", "a", f'<?xml version="1.0"?><xliff version="1.2">{UNIT}</xliff>'),
    (
        "XLIFF",
        "a",
        f'<!-- exported -->\n<xliff\n version="2.0">\n{UNIT}\n</xliff>'.encode("utf-16"),
    ),
    ("TMX", "a", '\n<tmx version="1.4">\n<tu><tuv><seg>Ja.</seg></tuv></tu>\n</tmx>'),
    ("WMT's SGML", "a", '<refset setid="x">\n<seg id="1">Ja.</seg>\n</refset>'),
    ("XML", "a", '<seg id="1">Ja.</seg>\n<seg id="2">Nein.</seg>'),
    ("XML", "a", "<messages>\n\t<entry>Ja.</entry>\n</messages>"),
    ("HTML", "a", "<!DOCTYPE html>\n<p>Ja.</p>"),
    ("JSON", "a", '{\n  "yes": "Ja."\n}'),
    ("JSON", "a", '["Ja.", "Nein."]'),
    ("JSON", "a", '[\n  "Ja.",\n  "Nein."\n]'),
    ("a gettext PO file", "a", '# German\n#: main.c:1\nmsgid "Yes."\nmsgstr "Ja."'),
    ("a file of subtitles", "a", "1\n00:00:01,000 --> 00:00:02,500\nJa."),
    ("CSV", "a.csv", "source,target\nYes.,Ja."),
    ("YAML", "a.yml", "de:\n  answer: Ja."),
    ("a spreadsheet", "a", zipped()),
    ("PDF", "a", b"%PDF-1.4\n1 0 obj\n"),
]


@pytest.mark.parametrize(("kind", "name", "content"), DOCUMENTS)
def test_a_document_is_refused_by_its_kind_in_every_role(score, kind, name, content):
    score.write(plain=["Ja."], **{name: content if isinstance(content, bytes) else [content]})
    for words in ("{} --reference plain", "plain --reference {}", "plain --input {}"):
        status, output, errors = score(words.format(name))
        assert (status, output) == (2, "") and errors.startswith(f"lexmap: {name}: this is {kind}")


@pytest.mark.parametrize(
    "lines",
    [
        ["<b>Ja.</b>", "Er sagt <b>nein</b>"],
        ["<br> bricht die Zeile um.", "<html> steht am Anfang."],
        ["[1] Siehe oben.", "{name} ist da."],
    ],
)
def test_sentences_with_tags_and_brackets_are_still_sentences(score, lines):
    score.write(out=lines)
    assert score.json("out --reference out --input out")["systems"][0]["scores"]["chrf"] == 100


def test_json_under_a_comment_is_not_scored_as_text(score):
    score.write(out=["# Monday's run", *['{"text": "Ja."}'] * 2], ref=["Ja."] * 3)
    status, _, errors = score("out --reference ref")
    assert status == 2 and "out, line 1: expected JSON" in errors
