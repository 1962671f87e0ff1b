"""Sets with several references."""

import pytest
from data.samples import write

from lexmap.data.corpus import read_pairs
from lexmap.data.filters import filter_corpus
from lexmap.data.sets import build_set
from lexmap.data.settings import Corpus, EvaluationSet, Filters
from lexmap.errors import LexmapError
from lexmap.study.config.study import Study

SOURCE = '<srcset><doc docid="d"><seg id="1">A door.</seg><seg id="2">A dog.</seg></doc></srcset>'
FIRST = '<doc docid="d" sysid="A"><seg id="1">Eine Tür.</seg><seg id="2">Ein Hund.</seg></doc>'
SECOND = '<doc docid="d" sysid="B"><seg id="1">Ein Tor.</seg><seg id="2"></seg></doc>'
PLAIN = "Eine Tür.\nEin Hund.\n", "Ein  Tor.\n\n"
BOTH = [("A door.", "Eine Tür.", ["Ein Tor."]), ("A dog.", "Ein Hund.", [])]


def corpus_of(folder, targets, source=SOURCE, **settings):
    files = [write(folder, f"ref{i}", text) for i, text in enumerate(targets)]
    return Corpus.parse({"source": write(folder, "src", source), "target": files, **settings})


def read(*arguments, **settings):
    examples = build_set("news", EvaluationSet(corpus=corpus_of(*arguments, **settings)), None)
    return [(each.source, each.reference, each.other_references) for each in examples]


@pytest.mark.parametrize(
    "targets",
    [
        PLAIN,
        [f"<refset>{FIRST}{SECOND}</refset>"],
        [f"<refset>{FIRST}</refset>", PLAIN[1]],
        [
            f'<mteval><refset refid="1">{FIRST}</refset>'
            f'<refset refid="2">{SECOND.replace("B", "A")}</refset></mteval>'
        ],
    ],
    ids=["plain", "SGML", "mixed", "NIST"],
)
def test_every_reference_is_read(tmp_path, targets):
    assert read(tmp_path, targets) == BOTH


def test_a_reference_stands_in_where_the_first_has_a_gap(tmp_path):
    turned = [("A door.", "Ein Tor.", ["Eine Tür."]), BOTH[1]]
    assert read(tmp_path, PLAIN[::-1]) == turned
    assert read(tmp_path, [f"<refset>{FIRST}{SECOND}</refset>"], translators=["B", "A"]) == turned


@pytest.mark.parametrize(
    ("targets", "settings", "message"),
    [
        ([PLAIN[0], "Ein Tor.\n"], {}, "ref1 has 1 lines but .*src has 2"),
        (PLAIN, {"translators": ["A"]}, "has no translator A; it names none"),
        (PLAIN, {"source": f"<refset>{FIRST}{SECOND}</refset>"}, "src has several texts for a"),
    ],
)
def test_references_that_do_not_fit_are_refused(tmp_path, targets, settings, message):
    with pytest.raises(LexmapError, match=message):
        read(tmp_path, targets, **settings)


def test_every_reference_is_held_out(tmp_path):
    train = Corpus(tsv=write(tmp_path, "train", "A gate.\tEin Tor.\nA cat.\tEine Katze.\n"))
    filter_corpus([train], [corpus_of(tmp_path, PLAIN)], Filters(), tmp_path / "kept")
    assert list(read_pairs(tmp_path / "kept")) == [("A cat.", "Eine Katze.")]


def test_a_study_knows_each_file_and_trains_on_one_reference():
    download = {"url": "https://example.org/b.de", "sha256": "0" * 64}
    test = {"source": "a.en", "target": ["a.de", download]}
    pair = {"train": [{"tmx": "a.tmx"}], "valid": {"xml": "a.xml"}}
    pair["test_sets"] = {"news": {"corpus": test}}
    study = Study.parse({"study": "s", "pairs": {"en-de": pair}})
    local = ["a.tmx", "a.xml", "a.en", "a.de", f"results/downloads/{'0' * 64}/b.de"]
    assert [study.paths.local(file) for _, file in study.files()] == local
    data = study.pairs["en-de"]
    corpora = [*data.train, data.valid, study.sets["news"].corpus]
    assert [f for c in corpora for f in Corpus.parse(study.paths.localized(c)).files] == local
    with pytest.raises(LexmapError, match=r"train\.0: training takes one reference"):
        Study.parse({"study": "s", "pairs": {"en-de": pair | {"train": [test]}}})
