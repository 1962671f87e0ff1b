"""Corpora, test sets and term files, as people save them."""

import pytest
from data.samples import pairs_of, write, write_archive
from hypothesis import given
from hypothesis import strategies as st
from saving import WAYS, as_text, as_workbook

from lexmap.data.corpus import read_corpus
from lexmap.data.sets import build_set
from lexmap.data.settings import Corpus, EvaluationSet, Filters, whole_file
from lexmap.errors import LexmapError
from lexmap.study.filtering import filter_pair
from lexmap.text.normalize import normalize

PAIRS = [
    ("A dog, a front door.", "Ein Hund, eine Haustür."),
    ('He said "no"; twice.', "Er sagte zweimal „nein“."),
    ("A cat.", "Eine Katze."),
]
CORPUS = [["English", "German"], *map(list, PAIRS)]
TERMS = [
    ["English", "German", "Status"],
    ["front door", "Haustür", ""],
    ["dog", "Hund", "stem"],
    ["cat", "Katze", "forbidden"],
    ["fox", "", ""],
]


def terms_of(corpus, **terms):
    settings = EvaluationSet.parse({"corpus": corpus, "terms": terms})
    examples = build_set("news", settings, None, pair="en-de")
    return {example.source: [term.target for term in example.terms] for example in examples}


@pytest.mark.parametrize("way", WAYS)
def test_a_test_set_and_its_dictionary(tmp_path, way):
    corpus = {"tsv": write(tmp_path, "corpus", WAYS[way](CORPUS))}
    examples = build_set("news", EvaluationSet(corpus=corpus), None, pair="en-de")
    assert [(example.source, example.reference) for example in examples] == PAIRS
    dictionary = write(tmp_path, "terms", WAYS[way](TERMS))
    for reverse in (False, True) if way != "roles" else (False,):  # The languages settle it.
        found = terms_of(corpus, dictionary=dictionary, reverse=reverse)
        assert found == {PAIRS[0][0]: ["Hund", "Haustür"]}


@pytest.mark.parametrize("way", ["German Excel", "Excel's Unicode", "title and empty rows", "XLSX"])
def test_listed_terms(tmp_path, way):
    corpus = {"tsv": write(tmp_path, "corpus", as_text(PAIRS, "\t"))}
    rows = [["row", "line", "source", "target"], [0, 1.0, "front door", "Haustür", "dog", "Hund"]]
    found = terms_of(corpus, file=write(tmp_path, "terms", WAYS[way](rows)), format="dinu")
    assert found == {PAIRS[0][0]: ["Haustür", "Hund"]}


def test_a_file_can_be_described(tmp_path):
    archive = write_archive(tmp_path / "a.zip", {"zh": "狗\n".encode("gbk")})
    source = {"file": {"archive": archive, "member": "zh"}, "encoding": "gbk"}
    target = write(tmp_path, "en", "dög\n".encode("utf-16"))
    assert pairs_of(source=source, target=target) == [("狗", "dög")]
    assert whole_file(Corpus(source=source, target=target).source) == archive
    tsv = {"file": write(tmp_path, "a", "a,b;c\n"), "delimiter": ";"}
    assert pairs_of(tsv=tsv) == [("a,b", "c")]
    book = write(tmp_path, "b", as_workbook(a=CORPUS, b=[["Answer", "Question"], ["x", "y"]]))
    tsv = {"file": book, "sheet": "b"}
    assert pairs_of(tsv=tsv, columns=["question", "answer"]) == [("y", "x")]


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ({"tsv": {"file": "a", "encoding": "klingon"}}, "tsv: encoding must name an encoding"),
        ({"tsv": {"file": "a", "delimiter": "::"}}, "tsv: delimiter must be one character"),
        ({"tsv": {"file": "a", "shet": 1}}, "tsv.shet: unknown key; did you mean sheet"),
        ({"tsv": "a", "columns": ["en", "en"]}, "columns: columns must name two different"),
        ({"tsv": "a", "columns": [0, 1]}, "columns.0: input should be greater than 0"),
    ],
)
def test_a_wrong_description_is_named_by_its_key(corpus, message):
    with pytest.raises(LexmapError, match=message):
        Corpus.parse(corpus)


@pytest.mark.parametrize("first", [("Hi.", "Ja."), ("It is", "Es ist"), ("source 1", "target")])
def test_sentences_are_not_taken_for_a_header(tmp_path, first):
    pairs = [first, ("it", "es"), ("English", "Englisch")]
    assert pairs_of(tsv=write(tmp_path, "a", as_text(pairs, "\t"))) == pairs


@pytest.mark.parametrize(
    ("row", "pair"), [(6, ("Reference", "Quelle")), (1, ("Reference", "Quelle")), (2, ("en", "de"))]
)
def test_a_pair_that_reads_like_a_header_is_asked_about(tmp_path, row, pair):
    pairs = [(f"Sentence {i}.", f"Satz {i}.") for i in range(8)]
    pairs.insert(row - 1, pair)
    tsv = write(tmp_path, "a", as_text(pairs, "\t"))
    with pytest.raises(LexmapError, match=f"line {row}: '{pair[0]}', .* reads like a header, but"):
        list(read_corpus(Corpus(tsv=tsv), "en-de"))
    assert pairs_of(tsv=tsv, columns=[1, 2]) == pairs
    assert pairs_of(tsv=tsv, columns=pair) == pairs[row:]
    assert pairs_of(tsv=tsv, columns=[1, 2], header=True) == pairs[1:]


def test_a_title_may_have_two_cells(tmp_path):
    titles = [["Project:", "Manual"], ["Exported", "2024-05-01"], ["# Do", "not edit"]]
    assert pairs_of(tsv=write(tmp_path, "a", as_text(titles + CORPUS))) == PAIRS


SENTENCE = st.text("ab ü,;\"'\n", min_size=1, max_size=8).filter(str.strip)


@given(st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=5), st.sampled_from(",;"))
def test_any_csv_corpus_comes_back(tmp_path_factory, pairs, delimiter):
    text = as_text([("source", "target"), *pairs], delimiter, "\r\n")
    tsv = write(tmp_path_factory.getbasetemp(), "any.csv", text)
    assert pairs_of(tsv=tsv) == [(normalize(s), normalize(t)) for s, t in pairs]


def test_the_workflows_filter_takes_a_spreadsheets_file_and_names_a_fault(tmp_path):
    def run(train):
        valid = {"tsv": write(tmp_path, "valid", WAYS["XLSX"]([CORPUS[0], ["a", "b"]]))}
        outputs = [tmp_path / "en-de" / name for name in ("train.tsv", "valid.tsv")]
        filter_pair("en-de", [Corpus(**train)], [Corpus(**valid)], Filters(), [], 1, *outputs)

    run({"tsv": write(tmp_path, "train", WAYS["German Excel"](CORPUS))})
    written = (tmp_path / "en-de/train.tsv").read_text(encoding="utf-8")
    assert written == "".join(f"{source}\t{target}\n" for source, target in PAIRS)
    with pytest.raises(LexmapError) as failed:
        run({"source": write(tmp_path, "a", "x\ny\n"), "target": write(tmp_path, "b", "z\n")})
    assert "/b has 1 lines but" in str(failed.value) and "\n" not in str(failed.value)
