import pytest
from data.samples import write

from lexmap.data.dictionary import read_dictionary
from lexmap.data.sets import build_set, describe_set
from lexmap.data.settings import EvaluationSet
from lexmap.data.terms import TermFinder, frequent_words
from lexmap.errors import LexmapError
from lexmap.records import Term

ENTRIES = [
    ("ice", "Eis"),
    ("ice cream", "Eis"),
    ("cream", "Sahne"),
    ("cream cake", "Torte"),
    ("cake", "Kuchen"),
    ("dog", "Hund"),
    ("hound", "Hund"),
    ("door", "Tür"),
    ("the", "der"),
    ("the sea", "das Meer"),
    ("狗", "dog"),
]


def test_dictionary_lines_of_both_kinds(tmp_path):
    text = """# A comment :: not an entry
hat {n} (a head covering) :: Hut {m}, Mütze {f} [colloquial (old)]; Kappe
dog {n} [zoology] :: 狗 /gǒu/, 犬 /quǎn/
and/or {conj} :: und/oder
anti- {prefix} :: gegen-, sowohl ... als auch
car {n} SEE: automobile ::

ice  cream\tEis\ta note
"""
    assert list(read_dictionary(write(tmp_path, "d", text))) == [
        *(("hat", "Hut"), ("hat", "Mütze"), ("hat", "Kappe"), ("dog", "狗"), ("dog", "犬")),
        *(("and/or", "und/oder"), ("ice cream", "Eis")),
    ]


def test_a_dictionary_with_every_cell_quoted(tmp_path):
    file = write(tmp_path, "d", '"dog"\t"Hund"\r\n"door"\t"Tür"\r\n')
    assert list(read_dictionary(file)) == [("dog", "Hund"), ("door", "Tür")]


@pytest.mark.parametrize(
    ("line", "message"),
    [("dog,Hund", "expected"), ("dog\t ", "expected"), ('"a\tb"\tc', "a quoted term holds a tab")],
)
def test_a_bad_dictionary_line_is_named(tmp_path, line, message):
    with pytest.raises(LexmapError, match=f"/d, line 2: {message}"):
        list(read_dictionary(write(tmp_path, "d", f"door\tTür\n{line}\n")))


@pytest.mark.parametrize(
    ("source", "reference", "terms"),
    [
        ("a door and a dog", "Hund und Tür", [("door", "Tür"), ("dog", "Hund")]),
        ("a dog", "ein Köter", []),
        ("a cat", "ein Hund", []),
        ("a door", "eine Haustür, zwei Türen", []),
        ("two dogs indoors", "Hund, Tür", []),
        ("ice cream", "Eis mit Sahne", [("ice cream", "Eis")]),
        # The longest match takes `cream`, which leaves `ice`.
        ("ice cream cake", "Eis, Sahne, Torte, Kuchen", [("ice", "Eis"), ("cream cake", "Torte")]),
        # A longer match without its target gives way.
        ("cream cake", "Kuchen mit Sahne", [("cream", "Sahne"), ("cake", "Kuchen")]),
        ("dog and hound", "ein Hund", [("hound", "Hund")]),
        ("dog to dog", "Hund zu Hund", [("dog", "Hund")] * 2),
        ("“Dog, Door", "Hund, Tür", [("Dog", "Hund")]),
        ("the dog at the sea", "der Hund, das Meer", [("dog", "Hund"), ("the sea", "das Meer")]),
        ("我的狗很大", "my dog is big", [("狗", "dog")]),
    ],
)
def test_matching_on_both_sides(source, reference, terms):
    assert TermFinder(ENTRIES, {"the"}).in_both(source, reference) == [Term(*t) for t in terms]


def test_matching_on_the_reference_alone():
    targets = ["of", "of the", "New York", "York City", "York", "mayor", "city", "Bank of"]
    finder = TermFinder([("", target) for target in targets], {"of", "the"})
    found = finder.in_reference("Bank of the mayor of New York City, a mayor of the citywide York")
    assert found == [Term(None, term) for term in ("Bank of", "mayor", "York City", "York")]


@pytest.mark.parametrize("processes", [1, 2])
def test_frequent_words_ignore_case_and_punctuation_and_break_ties_by_order(processes):
    sentences = ["zebra, The", *["the..."] * 5000, "ant ANT zebra once"]
    assert frequent_words(sentences, 2, processes) == {"the", "zebra"}


@pytest.fixture
def built(tmp_path):
    corpus = "a dog\tein Hund\nthe cat\tdie Katze\na door, a dog\tTür und Hund\nthe sea\tdas Meer\n"
    train = write(tmp_path, "train", "dog dog\tTür Tür Tür\nthe sea\tdas Meer\n")

    def build(dictionary="dog\tHund\ndoor\tTür\nsea\tMeer\n", sentences=None, **terms):
        terms |= {"dictionary": write(tmp_path, "dictionary", dictionary)}
        tsv = write(tmp_path, "corpus", corpus)
        settings = EvaluationSet(corpus={"tsv": tsv}, terms=terms, sentences=sentences)
        examples = build_set("news", settings, train)
        lines = {example.line: [term.target for term in example.terms] for example in examples}
        return lines, describe_set(examples, settings, "en-de")

    return build


def test_a_set_keeps_the_sentences_that_have_a_term(built):
    lines, facts = built(skip_frequent=0)
    assert lines == {1: ["Hund"], 3: ["Tür", "Hund"], 4: ["Meer"]}
    sizes = {"sentences": 3, "corpus_sentences": 4, "references": 1, "terms": 4, "bans": 0}
    assert facts == {"pair": "en-de", "terms_from": "both", "term_order": "source", **sizes}
    assert list(built(skip_frequent=0, sentences=2)[0]) == [1, 3]


def test_frequent_words_come_from_the_side_that_is_matched(built):
    assert built(skip_frequent=1)[0] == {3: ["Tür"], 4: ["Meer"]}
    lines, facts = built(skip_frequent=1, match="reference")
    assert lines == {1: ["Hund"], 3: ["Hund"], 4: ["Meer"]}
    assert facts["term_order"] == "reference"


def test_a_dictionary_that_runs_the_other_way(built):
    assert built("Katze\tcat\n", reverse=True)[0] == {2: ["Katze"]}
    with pytest.raises(LexmapError, match=r"no sentence of the set news .* check terms\.reverse"):
        built("Katze\tcat\n")


@pytest.mark.parametrize(
    ("terms", "lines"),
    [
        ({"match": "both"}, [1]),
        ({"match": "both", "reverse": True}, [1]),
        ({"match": "reference"}, [1, 3]),
        ({"match": "source"}, [1, 2]),
    ],
)
def test_a_kept_term_is_its_own_translation(tmp_path, terms, lines):
    corpus = write(tmp_path, "corpus", "at Acme\tbei Acme\nto Acme\tdorthin\nus\twir von Acme\n")
    terms |= {"dictionary": write(tmp_path, "names", "Acme\n"), "skip_frequent": 0}
    examples = build_set("news", EvaluationSet(corpus={"tsv": corpus}, terms=terms), None)
    found = {example.line: [term.target for term in example.terms] for example in examples}
    assert found == {line: ["Acme"] for line in lines}
