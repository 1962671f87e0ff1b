from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmap import Constraints, Glossary, LexmapError, Stem
from lexmap.glossary import matching
from lexmap.glossary.entries import Entry
from lexmap.text.occurrences import Text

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
    return load(TERMS, term_fit="exact")


@pytest.mark.parametrize(
    ("sentence", "require"),
    [
        ("dogs, a hotdog and dog2", []),
        ("a (dog), a dog-lead, a dog's", ["Hund", "Hund"]),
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
    found = glossary.constraints("A dog, a big cat, China.", replace(given, sources=sources))
    assert found == Constraints(require, forbid)


def test_a_given_source_replaces_the_entry_for_those_very_words(glossary):
    given = Constraints(["Welpe"], ordered=True)
    found = glossary.constraints("a hot dog for a dog", replace(given, sources=["dog"]))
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
    text = Text("a b c")
    found = matching.find(
        text, matching.spans(text, 5, 5), lambda i, j: (text.key[i:j],) * (text.key[i] == "b")
    )
    assert [match.entries for match in found] == [("b c",), ("b",)]


def test_a_forbidden_stem_contradicts_its_plain_word(tmp_path):
    (tmp_path / "terms.csv").write_text(
        "source,target,forbidden,stem\nhouse,Haus,,\nhouse,Haus,yes,yes\n"
    )
    glossary = Glossary.load(tmp_path / "terms.csv")
    assert "'Haus' is both required and forbidden" in str(glossary.skipped[0])
    assert glossary.constraints("A house.") == Constraints(["Haus"], [Stem("Haus")])


def test_a_kept_term_is_required_as_the_sentence_has_it():
    glossary = Glossary.of(
        [Entry("night shift", "night shift", "kept", 1)], "list", ignore_case=True
    )
    found = glossary.constraints("Turn on Night Shift, not night mode.")
    assert found == Constraints(["Night Shift"])


def of(*sources, ignore_case=False, fit="exact"):
    """Each source's target is its number."""
    entries = [Entry(source, str(i), "required", i) for i, source in enumerate(sources)]
    return Glossary.of(entries, "list", ignore_case=ignore_case, term_fit=fit)


@pytest.mark.parametrize(
    ("sources", "sentence", "found"),
    [
        # Protected spans
        ("user|count", "Hi {user}, see https://example.org/count or <user>", ""),
        ("how|show|scanner", "See %1$show a <i>scanner</i>%s", "how|scanner"),
        ("save", "<b>Save</b> it. {0}Save", "Save|Save"),
        ("app|app.json", "Edit app.json and app.yaml", "app.json"),
        # Access keys
        ("view|preview|print", "_Print Pre&view", "Print|Pre&view"),
        ("Save As", "Save &As", "Save &As"),
        ("E&xit", "Exit", "Exit"),
        ("R|D|RD|&|AT&T", "R&D at AT&T", "AT&T"),
        ("qa|q&a", "a q&a", "q&a"),
        # Hyphens and apostrophes
        ("log|in|log-in|mail", "log‑in by e-mail, log-out - in", "log‑in|in"),
        ("can|clock|cat", "can't at five o’clock, the cat’s", "cat"),
        ("eau|hôtel", "L’eau de l'hôtel", "eau|hôtel"),
        # Signs and units
        ("%|€|GB|day", "7% of 9€, 16GB, 2day", "%|€|GB"),
        # Joiners and direction marks
        ("کتاب|خانه", "کتاب\u200cخانه و خانه", "خانه"),
        ("रक्षा|भक्\u200cति", "रक्\u200dषा और भक्ति", "रक्\u200dषा|भक्ति"),
        ("מדפסת", "\u2067מדפסת\u2069", "מדפסת"),
        # Turkish, and English beside it
        ("ırmak|inek", "Irmak geniş. İnek orada.", "Irmak|İnek"),
        ("item|I", "Item one, I said", "Item|I"),
        # Capitals
        ("water tank|straße", "EMPTY THE WATER TANK, {name}. STRASSE", "WATER TANK|STRASSE"),
        ("tank", "EMPTY THE TANK. Not the TANK here.", "TANK"),
        ("οδός", "Η ΟΔΟΣ", "ΟΔΟΣ"),
        # Korean, Japanese and Thai
        ("메모|프린터|API", "프린터에서 메모리와 메모를 API로", "프린터|메모|API"),
        ("ポート|サーバー|京都", "東京都でサポートするメールサーバーのポート", "サーバー|ポート"),
        ("見|本", "日本で本を見る", "本"),
        ("ตา|เวลา", "ตารางเวลา", "เวลา"),
    ],
)
def test_what_is_found_in_a_source(sources, sentence, found):
    assert "|".join(of(*sources.split("|")).constraints(sentence).sources) == found
    natural = of(*sources.split("|"), fit="natural").constraints(sentence).sources
    assert set(natural) == set(filter(None, found.split("|")))


@pytest.mark.parametrize(
    ("sentence", "require"),
    [("sınır", ["0"]), ("SINIR", ["0"]), ("SİNİR", ["1"]), ("sinir INFO ışık", ["1", "2", "3"])],
)
def test_ignoring_case_keeps_the_turkish_letters_apart(sentence, require):
    glossary = of("sınır", "sinir", "info", "Işık", ignore_case=True)
    assert glossary.constraints(sentence).require == tuple(require)


@pytest.mark.parametrize(
    ("pair", "forms"), [("en-tr", ("ilaç", "İlaç")), ("en-fr", ("ilaç", "Ilaç"))]
)
def test_a_target_gets_the_capital_of_its_language(load, pair, forms):
    assert load("drug,ilaç\n", pair=pair, term_fit="exact").constraints("Drug").require == (forms,)


def test_a_capital_in_the_source_may_go_over_to_the_target(load):
    glossary = load("cancel,abbrechen\nHund,dog\n", ignore_case=True, term_fit="exact")
    found = glossary.constraints("Press Cancel to cancel the Hund.")
    assert found.require == (("abbrechen", "Abbrechen"), "abbrechen", "dog")
    assert glossary.constraints("DO NOT CANCEL").require == ("abbrechen",)
    assert not glossary.constraints("Cancel", Constraints(forbid=["abbrechen"])).require


def test_a_kept_name_is_found_in_a_word_with_a_hyphen():
    glossary = Glossary.of([Entry("Zorbix", "Zorbix", "kept", 1)], "list")
    assert glossary.constraints("A Zorbix-based tool").require == ("Zorbix",)


def test_a_ban_contradicts_another_spelling_of_the_target():
    entries = [Entry("water", "l'eau", "required", 1), Entry("water", "l’eau", "forbidden", 2)]
    with pytest.raises(LexmapError, match=r"line 2: .* both required and forbidden"):
        Glossary.of(entries, "list")


@pytest.mark.parametrize(
    ("pair", "row", "sentence", "found"),
    [
        ("en-de", "year,Jahr", "a 5-year plan", False),
        ("en-de", "Formula,Formel", "a Formula-1 car", False),
        ("ca-en", "col,cabbage", "el col·legi", False),
        ("en-de", "Debian,Debian", "a Debian-based system", True),
        ("en-de", "psi,PSI", "at 40psi", True),
        ("ja-en", "京都,Kyoto", "東京都", False),
        ("ja-en", "京都,Kyoto", "京都観光", True),
        ("ko-en", "서버,server", "서버엔 없다", True),
        ("ko-en", "파일,file", "파일이거나 폴더", True),
    ],
)
def test_what_touches_a_term_decides(load, pair, row, sentence, found):
    glossary = load(f"source,target\n{row}\n", pair=pair)
    assert bool(glossary.constraints(sentence).require) == found
