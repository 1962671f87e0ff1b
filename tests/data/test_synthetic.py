import os
import re
import subprocess
import sys
from collections import Counter, defaultdict

import pytest

from lexmap.data.synthetic import dictionary_entries, sentence_pairs
from lexmap.data.synthetic.words import GermanNoun

PAIRS = list(sentence_pairs(10_000, seed=1))
ENTRIES = list(dictionary_entries())


def german_for(english_pattern):
    found = [german for english, german in PAIRS if re.search(english_pattern, english)]
    assert found, english_pattern
    return found


def terms_of(english, german, targets):
    """The longest dictionary matches from left to right, each with its place in the German."""
    words, padded = english[:-1].split(), f" {german[:-1].replace(',', '')} "
    while words:
        sources = (" ".join(words[:n]) for n in (3, 2, 1))
        source = next((source for source in sources if source in targets), words[0])
        words = words[len(source.split()) :]
        if source in targets:
            [target] = [t for t in targets[source] if f" {t} " in padded]
            yield source, target, padded.index(f" {target} ")


@pytest.fixture(scope="module")
def terms():
    targets = defaultdict(list)
    for source, target in ENTRIES:
        targets[source].append(target)
    return [list(terms_of(english, german, targets)) for english, german in PAIRS]


def test_sentences_are_distinct_raw_text_of_bounded_length():
    assert len({english for english, _ in PAIRS}) == len(PAIRS) == 10_000
    for sentence in (sentence for pair in PAIRS for sentence in pair):
        assert re.fullmatch(r"[A-Z]\w*(,? \w+){4,13}\.", sentence)


def test_the_seed_alone_decides_the_corpus():
    code = "from lexmap.data.synthetic import *; print(ascii(list(sentence_pairs(50, 1))))"
    other = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True
    )
    assert other.strip() == ascii(PAIRS[:50])
    assert list(sentence_pairs(50, seed=2)) != PAIRS[:50]


@pytest.mark.parametrize(
    ("noun", "case", "plural", "definite", "expected"),
    [
        ("der Hund Hunde", "nominative", False, False, "ein kleiner Hund"),
        ("der Hund Hunde", "accusative", False, True, "den kleinen Hund"),
        ("das Kind Kinder", "accusative", False, False, "ein kleines Kind"),
        ("das Kind Kinder", "dative", True, True, "den kleinen Kindern"),
        ("die Frau Frauen", "dative", False, True, "der kleinen Frau"),
        ("die Frau Frauen", "nominative", True, False, "zwei kleine Frauen"),
        ("der Chef Chefs", "dative", True, True, "den kleinen Chefs"),
        ("der Junge Jungen Jungen", "nominative", False, True, "der kleine Junge"),
        ("der Junge Jungen Jungen", "accusative", False, False, "einen kleinen Jungen"),
    ],
)
def test_noun_phrases_agree(noun, case, plural, definite, expected):
    assert GermanNoun(*noun.split()).phrase(case, plural, definite, "klein") == expected


@pytest.mark.parametrize(
    ("english", "german"),
    [
        (r"^The woman eats ", r"Die Frau isst .*"),
        (r"^The \w+s eat ", r"Die \w+ essen .*"),
        (r"^Today the man \w+s (a|the) ", r"Heute \w+t der Mann .*"),
        (r"^Yesterday the \w+ bought ", r"Gestern (hat|haben) d.* gekauft\."),
        (r"^The \w+ calls ", r"\w+ \w+ ruft .* an\."),
        (r"^The \w+ must open ", r"\w+ \w+ (muss|müssen) .* aufmachen\."),
        (r" says that .* invites ", r".* sagt, dass .* einlädt\."),
        (r" because the \w+ wrote ", r".*, weil .* geschrieben (hat|haben)\."),
        (r" gives the child ", r".* dem Kind .*"),
        (r" in the garden", r".* im Garten\b.*"),
        (r" a coffee machine\b", r".* eine Kaffeemaschine\b.*"),
    ],
)
def test_german_constructions(english, german):
    for sentence in german_for(english):
        assert re.fullmatch(german, sentence)


def test_the_dictionary_lists_exactly_the_terms_that_occur(terms):
    assert len(set(ENTRIES)) == len(ENTRIES)
    assert {(source, target) for row in terms for source, target, _ in row} == set(ENTRIES)


def test_terms_keep_their_order(terms):
    for row in terms:
        places = [place for _, _, place in row]
        assert len(places) >= 2
        assert places == sorted(places)


def test_always_choosing_the_likeliest_synonym_misses_many_terms(terms):
    counts = defaultdict(Counter)
    for source, target, _ in (term for row in terms for term in row):
        counts[source][target] += 1
    covered = sum(max(count.values()) for count in counts.values())
    assert 0.65 < covered / sum(count.total() for count in counts.values()) < 0.8
