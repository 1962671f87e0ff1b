import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmap import Constraints, Glossary, LexmapError, Stem
from lexmap.glossary import matching
from lexmap.glossary.entries import Entry

LONG = " ".join(f"w{i}" for i in range(30))
TERMS = f"""source,target,status
dog,Hund
dog,Köter,forbidden
hot dog,Hotdog
cur,Köter
cat,Katze
cat,Kater
China,China,stem
quickly,schnell
turkey,Pute
Turkey,Türkei
phone,iPhone
driver's licence,Führerschein
C++,C++
app,mobile App
app,App,forbidden
slow,lahm,forbidden
{LONG},lang
狗,dog
马,horse
和服,kimono
中国,China
机器,machine
机器学习,machine learning
"""


@pytest.fixture(scope="module")
def glossary(load):
    return load(TERMS)


@pytest.mark.parametrize(
    ("sentence", "require"),
    [
        ("dogs, a hotdog and dog2", []),
        ("a (dog), a dog-lead", ["Hund", "Hund"]),
        ("a hot\u00a0dog for a dog", ["Hotdog", "Hund"]),
        ("“Dog days”, said Dog", ["Hund"]),
        ("It ran. Dog! 2 Dog", ["Hund"]),
        ("1. Dog", ["Hund"]),
        ("Quickly, quickly", [("schnell", "Schnell"), "schnell"]),
        ("Phone me", ["iPhone"]),
        ("Turkey eats turkey in china", ["Türkei", "Pute"]),
        ("a driver’s licence for C++", ["Führerschein", "C++"]),
        (f"a {LONG}.", ["lang"]),
        ("我的狗喜欢机器学习", ["dog", "machine learning"]),
        ("他马上买产品和服务", []),
        ("在中国政府，dog狗", ["China", "Hund", "dog"]),
    ],
)
def test_terms_are_whole_words_and_the_longest(glossary, sentence, require):
    assert glossary.constraints(sentence).require == tuple(require)


def test_case_can_be_ignored(load):
    assert load("Dog,Hund\n", ignore_case=True).constraints("İ DOG dog").require == ("Hund",) * 2


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("a cat", Constraints([["Katze", "Kater"]])),
        ("too slow", Constraints([], ["lahm", "Lahm"])),
        ("a dog and a cur", Constraints(["Hund", "Köter"])),
        ("an app", Constraints(["mobile App"])),
    ],
)
def test_a_ban_holds_where_its_source_is_and_gives_way_to_a_needed_term(
    glossary, sentence, expected
):
    assert glossary.constraints(sentence) == expected


CAT = ("Katze", "Kater")


@pytest.mark.parametrize(
    ("given", "sources", "require", "forbid"),
    [
        (Constraints(["Zork"]), [], ["Zork", "Hund", CAT, Stem("China")], ["Köter"]),
        (Constraints(["Kater", "Chinas"]), [], ["Hund", "Kater", "Chinas"], ["Köter"]),
        (Constraints(["alter Hund"]), [], ["alter Hund", CAT, Stem("China")], ["Köter"]),
        (Constraints(["Mieze"]), ["Big cat"], ["Hund", "Mieze", Stem("China")], ["Köter"]),
        (Constraints(["Köter"]), [], ["Köter", "Hund", CAT, Stem("China")], []),
        (
            Constraints([], ["Hund", "Kater"]),
            [],
            ["Katze", Stem("China")],
            ["Hund", "Kater", "Köter"],
        ),
    ],
)
def test_given_terms_win_and_are_not_doubled(glossary, given, sources, require, forbid):
    found = glossary.constraints("A dog, a big cat, China.", given, sources=sources)
    assert found == Constraints(require, forbid)


def test_a_given_source_replaces_the_entry_for_those_very_words(glossary):
    given = Constraints(["Welpe"], ordered=True)
    found = glossary.constraints("a hot dog for a dog", given, sources=["dog"])
    assert found == Constraints(["Hotdog", "Welpe"], ordered=True)


def test_limits(glossary):
    with pytest.raises(LexmapError, match="64 required terms; the limit is 63"):
        glossary.constraints("dog " * 64)
    with pytest.raises(LexmapError, match="the limit is 20,000"):
        glossary.constraints("a" * 20_001)


WORDS = st.lists(st.sampled_from(["aa", "bb", "cc"]), min_size=1, max_size=3).map(tuple)


@given(entries=st.sets(WORDS, min_size=1), words=st.lists(WORDS, max_size=4))
def test_matches_are_those_of_a_search_word_by_word(load, entries, words):
    words = [word for some in words for word in some]
    glossary = load("".join(f"{' '.join(entry)},{'-'.join(entry)}\n" for entry in entries))
    free, expected = list(words), {}
    for size in (3, 2, 1):
        for i in range(len(words) - size + 1):
            if tuple(free[i : i + size]) in entries:
                expected[i], free[i : i + size] = "-".join(free[i : i + size]), [None] * size
    assert glossary.constraints(" ".join(words)).require == tuple(
        map(expected.get, sorted(expected))
    )


def test_matching_only_asks_whether_a_span_is_an_entry():
    class Endless:
        """Any number of entries: it can be neither listed nor counted."""

        def __contains__(self, span):
            return span.startswith("b")

    found = matching.find("a b c", Endless(), matching.spans("a b c", 5, 5), [])
    assert [match.entry for match in found] == ["b c", "b"]


def test_a_forbidden_stem_contradicts_its_plain_word(tmp_path):
    (tmp_path / "terms.csv").write_text(
        "source,target,forbidden,stem\nhouse,Haus,,\nhouse,Haus,yes,yes\n"
    )
    glossary = Glossary.load(tmp_path / "terms.csv")
    assert "'Haus' is both required and forbidden" in str(glossary.skipped[0])
    assert glossary.constraints("A house.") == Constraints(["Haus"], [Stem("Haus")])


def test_a_kept_term_is_required_as_the_sentence_has_it():
    glossary = Glossary.of([Entry("night shift", "night shift", "kept", 1)], "list", True)
    found = glossary.constraints("Turn on Night Shift, not night mode.")
    assert found == Constraints(["Night Shift"])
