import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from oracle import is_output, satisfies, text_of
from problems import SPELLINGS, WORLDS, marks_spaces, worlds

import lexmap
from lexmap.constraints.automaton import DEAD, NEEDED, START, advance, build, explore, state_info
from lexmap.constraints.terms import MAX_TERMS
from lexmap.text.vocabulary import Vocabulary


def needed_after(automaton, ids):
    """What the automaton needs after each prefix of `ids`; None from where it is dead."""
    state, needed = START, [state_info(automaton)[START, NEEDED]]
    for token in ids:
        state = advance(automaton, state, int(automaton.phrases.class_of[token]))
        needed.append(None if state == DEAD else state_info(automaton)[state, NEEDED])
    return needed


def accepts(constraints, output, others=()):
    tokens = list(dict.fromkeys(["<s>", "</s>", *output.split(), *others]))
    automaton = build(constraints, Vocabulary(tokens))
    return bool(needed_after(automaton, map(tokens.index, output.split()))[-1] == 0)


@settings(max_examples=100)
@given(worlds([*WORLDS, *SPELLINGS]))
def test_it_accepts_exactly_the_valid_outputs_and_never_overstates_what_is_needed(world):
    tokens, constraints = world
    outputs = [ids for n in range(5) for ids in itertools.product(range(3, len(tokens)), repeat=n)]

    def valid(ids):
        output = [tokens[i] for i in ids]
        return is_output(output) and satisfies(text_of(output, marks_spaces(tokens)), **constraints)

    try:
        automaton = build(lexmap.Constraints(**constraints), Vocabulary(tokens))
    except lexmap.Infeasible:
        assert not any(map(valid, outputs))
        return
    table, needed = explore(automaton, np.arange(len(automaton.phrases.example)), 10_000)
    for ids in outputs:
        states = itertools.accumulate(
            ids, lambda q, i: table[q, automaton.phrases.class_of[i]], initial=START
        )
        needing = needed[list(states)]
        assert (needing[-1] == 0) == valid(ids), ids
        assert needing[-1] or all(needing <= np.arange(len(ids), -1, -1)), ids


@pytest.mark.parametrize(
    ("output", "require", "expected"),
    [
        ("Haus@@ tür", ["tür"], False),
        ("Haus@@ -@@ tür", ["tür"], True),
        ("▁Hund e", ["Hund"], False),
        ("▁Hund 2", ["Hund"], False),
        ("▁Hund .", ["Hund"], True),
        ("▁ ▁Hund ▁", ["Hund"], False),
        ("▁Hund \u0301", ["Hund"], False),
        ("▁New ▁York", ["New York", "York"], False),
        ("▁York ▁New ▁York", ["New York", "York"], True),
        ("▁C + + x", ["C++"], False),
        ("▁我的 狗 很好", ["狗"], True),
        ("▁我的 DNA 很好", ["DNA"], True),
        ("▁a 狗 b", ["狗"], True),
        ("▁Hund <unk>", ["Hund"], False),
    ],
)
def test_whole_words(output, require, expected):
    assert accepts(lexmap.Constraints(require), output) is expected


def test_terms_are_normalised_as_the_training_text_was():
    assert accepts(lexmap.Constraints([" gru\u0308ner\u00a0 T\u00adee\n"]), "▁grüner ▁Tee")


def test_the_most_terms_that_are_allowed_all_count():
    words = [f"w{i}" for i in range(MAX_TERMS)]
    assert accepts(lexmap.Constraints(words), " ".join(reversed(words)))
    assert not accepts(lexmap.Constraints(words), " ".join(words[:-1]), words)
    with pytest.raises(lexmap.LexmapError, match=f"limit is {MAX_TERMS}"):
        lexmap.Constraints([*words, "more"])


def test_past_the_cap_on_assignments_no_wrong_output_is_accepted():
    """Each `x` could serve any of 12 terms, which makes up to 924 assignments."""
    others = [f"w{i}" for i in range(12)]
    terms = lexmap.Constraints([["x", other] for other in others])
    assert accepts(terms, " ".join(["x"] * 12), others)
    assert not accepts(terms, " ".join(["x"] * 11), others)


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ({"require": ["a"], "forbid": ["a"]}, "'a' is both required and forbidden"),
        ({"require": ["a b"], "forbid": ["b"]}, "'a b' holds the forbidden 'b'"),
        ({"require": ["a☃"]}, r"cannot write '☃' \(U\+2603\) in 'a☃'"),
        ({"require": ["ab"]}, "no pieces that spell 'ab'"),
    ],
)
def test_impossible_constraints_name_their_cause(constraints, message):
    with pytest.raises(lexmap.Infeasible, match=message):
        accepts(lexmap.Constraints(**constraints), "a b")


def test_an_impossible_alternative_or_ban_is_just_left_out():
    assert accepts(lexmap.Constraints([["☃", "b", "a"]], forbid=["b", "☂"]), "a", ["b"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"require": "Hund"}, "require must be a list"),
        ({"forbid": "Hund"}, "forbid must be a list"),
        ({"require": ["  "]}, "empty or only spaces"),
        ({"require": [[]]}, "empty list of alternatives"),
        ({"require": [["a", 3]]}, "must be text, not 3"),
        ({"forbid": [["a"]]}, "must be text"),
        ({"require": ["a" * 251]}, "limit is 250"),
        ({"ordered": "no"}, "ordered must be true or false"),
    ],
)
def test_malformed_constraints_are_refused(arguments, message):
    with pytest.raises(lexmap.LexmapError, match=message):
        lexmap.Constraints(**arguments)
