import pytest
from data.samples import write

from lexmap.data.sets import build_set, describe_set
from lexmap.data.settings import EvaluationSet
from lexmap.errors import LexmapError
from lexmap.records import Term

CORPUS = """No terms here.\tNichts hier.
The dog's e-mail, the dog's door.\tDie Tür und die E-Mail vom Hund.
AT&T sells pedestrian lights on the 1½ mile road.\tAT&T verkauft Fußgängerampeln.
"""


@pytest.fixture
def build(tmp_path):
    def build(format, text, **corpus):
        tsv = write(tmp_path, "corpus", CORPUS)
        terms = {"format": format, "file": write(tmp_path, "terms", text)}
        settings = EvaluationSet.parse({"corpus": {"tsv": tsv, **corpus}, "terms": terms})
        examples = build_set("news", settings, tsv)
        assert describe_set(examples, settings, "en-de")["term_order"] == "list"
        return examples

    return build


def test_dinus_lines_count_from_one_and_terms_stay_as_listed(build):
    (example,) = build("dinu", "0\t2\tdoor\tTür\tdog\tHund\tdog\tHund\t\t\n\n")
    assert (example.line, example.reference) == (2, "Die Tür und die E-Mail vom Hund.")
    assert example.terms == [Term("door", "Tür"), Term("dog", "Hund"), Term("dog", "Hund")]


TOKENISED = [
    "No terms here .",
    "The dog &apos;s e @-@ mail , the dog &apos;s door .\tdoor|||Tür\te @-@ mail|||E @-@ Mail",
    "A@@ T &amp; T sells pede@@ strian lights on the 1 1 / 2 mile road .\tFuß@@ gänger\tAT&amp;T\t",
]


def test_fairseqs_lines_give_terms_and_the_corpus_gives_the_raw_text(build):
    second, third = build("fairseq", "\n".join(TOKENISED))
    assert second.source == "The dog's e-mail, the dog's door."
    assert second.terms == [Term("door", "Tür"), Term("e-mail", "E-Mail")]
    assert (third.line, third.terms) == (3, [Term(None, "Fußgänger"), Term(None, "AT&T")])


def test_fairseqs_lines_are_found_in_a_corpus_of_another_order(build):
    assert [example.line for example in build("fairseq", TOKENISED[1])] == [2]


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("dinu", "row\tline\tsource\ttarget", ", line 1: expected `row<TAB>line"),
        ("dinu", "0\t2\tdoor\tTür\tdog", ", line 1: a term lacks its source or its target"),
        ("dinu", "0\t2\t\tTür\tdog\tHund", ", line 1: a term lacks its source or its target"),
        ("dinu", "0\t0\tdoor\tTür", ", line 1: the corpus has no line 0"),
        ("dinu", "0\t2\tdoor\tTür\n1\t2\tdog\tHund", ", line 2: line 2 of the corpus already has"),
        ("dinu", "0\t1\tdoor\tTür", ", line 1: `door` is not in line 1 .* the right corpus"),
        ("fairseq", "Another sentence .\ta|||b", ", line 1: this sentence is not in the set's"),
        ("fairseq", "No terms here . terms|||x", ", line 1: expected a tab between"),
        ("fairseq", "No terms here .\tterms|||", ", line 1: expected `source"),
        ("fairseq", "No terms here .\ta|||b c|||d", ", line 1: expected `source"),
        ("fairseq", "No terms here .", " lists no term for the set news"),
    ],
)
def test_a_list_that_does_not_fit_is_refused(build, format, text, message):
    with pytest.raises(LexmapError, match=f"/terms{message}"):
        build(format, text)


def test_listed_terms_need_the_whole_corpus(build):
    with pytest.raises(LexmapError, match="leave out its share"):
        build("dinu", "0\t2\tdoor\tTür", share=[0, 0.5])
