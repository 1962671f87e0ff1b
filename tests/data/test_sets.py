"""The job that builds a set: overlap with the training data, and terms from the source alone."""

import pytest
from data.samples import write

from lexmap import Constraints, Glossary, Natural, Stem
from lexmap.data.filters import filter_corpus
from lexmap.data.settings import Corpus, EvaluationSet, Filters
from lexmap.errors import LexmapError
from lexmap.records import NBest, Run, RunKey, Term, read_examples, read_run, write_run
from lexmap.study.config.study import Study
from lexmap.study.report.page import origins_display
from lexmap.study.sets import write_set

LONG = [(f"This is sentence {i} of the test.", f"Das ist Satz {i} des Tests.") for i in range(40)]
SHORT = [(f"Thanks, {i}.", f"Danke, {i}.") for i in range(9)]


def tsv_of(folder, name, pairs):
    return write(folder, name, "".join(f"{source}\t{target}\n" for source, target in pairs))


def run(folder, test, train, **settings):
    settings = EvaluationSet.parse({"corpus": {"tsv": tsv_of(folder, "test", test)}, **settings})
    train = train if not isinstance(train, list) else tsv_of(folder, "train", train)
    about = write_set("news", "en-de", settings, [], train, 1, folder / "set")
    return read_examples(folder / "set"), about


@pytest.mark.parametrize(
    ("test", "train", "count"),
    [
        (LONG[:9], LONG[1:], "8 of the 9"),
        (SHORT, SHORT[1:], "8 of the 9"),
        (
            LONG * 2 + [("One more of five words.", "Noch")],
            [("One more of five words.", "x")],
            "1 ",
        ),
        (LONG, [("Put in other words.", LONG[3][1])], "1 of the 40"),
        (LONG + SHORT, SHORT[:3], "3 of the 49"),
    ],
    ids=["long", "short", "source", "reference", "too many phrases"],
)
def test_a_set_that_was_trained_on_is_refused_with_two_ways_out(tmp_path, test, train, count):
    train = [*train, ("Something else.", "Etwas anderes.")]
    with pytest.raises(LexmapError, match=rf"^{count}.*pairs.en-de.held_out.*allow_overlap: true"):
        run(tmp_path, test, train)
    assert not (tmp_path / "set").exists()
    assert run(tmp_path, test, train, allow_overlap=True)[1]["in_training"] == int(count.split()[0])
    corpora = ([Corpus(tsv=str(tmp_path / name))] for name in ("train", "test"))
    filter_corpus(*corpora, Filters(), tmp_path / "kept")
    assert run(tmp_path, test, tmp_path / "kept")[1]["in_training"] == 0


def test_a_few_stock_phrases_are_only_counted(tmp_path):
    assert run(tmp_path, LONG + SHORT, SHORT[:2])[1]["in_training"] == 2
    assert run(tmp_path, LONG, None)[1]["in_training"] is None


@pytest.mark.parametrize("key", ["valid", "held_out", None])
def test_allowing_an_overlap_that_cannot_be_is_refused(key):
    test = {"tsv": "test"}
    pair = {"train": [{"tsv": "train"}], "valid": test if key == "valid" else {"tsv": "valid"}}
    pair["held_out"] = [test] if key == "held_out" else []
    pair["test_sets"] = {"news": {"corpus": test, "allow_overlap": True}}
    config = {"study": "s", "pairs": {"en-de": pair}}
    if key is None:
        assert Study.parse(config).sets["news"].allow_overlap
    else:
        with pytest.raises(LexmapError, match=r"test_sets\.news\.allow_overlap has no effect"):
            Study.parse(config)


GLOSSARY = """English,German,Status
dog,Hund,
dog,Welpe,
dog,Köter,forbidden
red,rot,stem
the,der,
cheap,billig,forbidden stem
"""
SOURCES = ["A red ball for a dog.", "Nothing here.", "It is cheap.", "See the DOG."]


def from_source(folder, references, glossary=GLOSSARY, **terms):
    terms |= {"dictionary": write(folder, "terms", glossary), "match": "source"}
    train = [("the cheap the cheap", "x")]
    return run(folder, list(zip(SOURCES, references, strict=True)), train, terms=terms)


def test_the_source_alone_chooses_terms_and_bans(tmp_path):
    examples, about = from_source(tmp_path, ["Ein Köter."] * 4, skip_frequent=2, term_fit="exact")
    assert [(each.line, each.terms, each.banned) for each in examples] == [
        (1, [Term("red", Stem("rot")), Term("dog", "Hund", ("Welpe",))], ["Köter"]),
        (3, [], [Stem("billig"), Stem("Billig")]),
    ]
    (rows,) = (rows for _, rows in origins_display({"news": about}).groups)
    assert [cell.text for cell in rows[0]] == ["news", "the source alone", "4", "2", "1", "3"]
    stored = Run(RunKey("news", "en-de", "s", 1, 1), [NBest(each, [], []) for each in examples])
    write_run(tmp_path / "lists", stored)
    assert read_run(tmp_path / "lists") == stored


@pytest.mark.parametrize(
    ("options", "any_case"),
    [
        ({}, True),
        ({"term_fit": "exact"}, False),
        ({"term_fit": "exact", "ignore_case": True}, True),
    ],
)
def test_they_are_what_translating_with_the_glossary_asks(tmp_path, options, any_case):
    text = GLOSSARY + ",Zeug,forbidden\n"
    examples, _ = from_source(tmp_path, "abcd", text, skip_frequent=0, **options)
    glossary = Glossary.load(tmp_path / "terms", pair="en-de", **options)
    assert isinstance(examples[0].terms[-1].target, Natural) == (not options)
    found = [Constraints([t.required for t in each.terms], each.banned) for each in examples]
    assert found == list(map(glossary.constraints, SOURCES))
    assert [term.source for term in examples[3].terms] == ["the", "DOG"][: 1 + any_case]


def test_a_glossary_that_contradicts_itself_stops_the_job(tmp_path):
    with pytest.raises(LexmapError, match="terms, line 8: 'Hund' is both required and forbidden"):
        from_source(tmp_path, "abcd", GLOSSARY + "dog,Hund,forbidden\n")
    with pytest.raises(LexmapError, match="ignore_case goes with match: source"):
        run(tmp_path, LONG, None, terms={"dictionary": "terms", "ignore_case": True})
