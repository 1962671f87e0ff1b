"""Outputs of so many words, against enumeration."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import text_of
from problems import lattice_of, marks_spaces, random_graph, worlds
from search.test_lexmap import SEEDS, decode_or_nothing, valid_sequences

import lexmap

RANGES = st.tuples(st.integers(1, 4), st.sampled_from([0, 0, 1, 2, 999])).map(
    lambda n: (n[0], min(sum(n), 1000))
)
# A token may hold several words.
PHRASES = [(["▁a▁b", "▁a", "b▁", "a", "▁b▁a▁a"], ["a", "b", "a b", "b a"])]
ANY_WORLD = worlds() | worlds() | worlds(PHRASES)


def case(world, size, seed, length, zeros=0.0):
    tokens, terms = world
    words, links = random_graph(seed, size, len(tokens), zeros=zeros)
    truth = {
        output: probability
        for output, probability in valid_sequences(tokens, words, links, terms).items()
        if length[0] <= len(text_of(output, marks_spaces(tokens)).split()) <= length[1]
    }
    return lattice_of(tokens, words, links), terms | {"words": length}, truth


@given(ANY_WORLD, st.integers(3, 6), SEEDS, RANGES, st.sampled_from(["lexmap", "gbs"]))
def test_a_full_beam_equals_enumeration(world, size, seed, length, search):
    lattice, constraints, truth = case(world, size, seed, length)
    options = {"top_words": 9} if search == "lexmap" else {}
    found = decode_or_nothing(lattice, constraints, search=search, beam=1000, **options)
    assert {tuple(h.tokens): math.exp(h.logprob) for h in found} == pytest.approx(
        truth, rel=1e-9, abs=0
    )


@settings(max_examples=300)
@given(
    ANY_WORLD, st.integers(3, 6), SEEDS, RANGES,
    st.sampled_from(["lexmap", "gbs", "dba", "lazy", "sample"]),
)  # fmt: skip
def test_a_length_is_infeasible_only_if_no_output_has_it(world, size, seed, length, search):
    lattice, constraints, truth = case(world, size, seed, length)
    found = decode_or_nothing(lattice, constraints, search=search, beam=1)
    assert bool(found) == bool(truth)
    assert {tuple(h.tokens) for h in found} <= truth.keys()


@pytest.mark.parametrize("require", [[], ["b", "c a"], ["a", "b", "c", "d", "e"]])
@pytest.mark.parametrize("words", [6, 11])
def test_the_bound_keeps_the_best_output_of_a_length(require, words):
    tokens = ["<s>", "</s>", "▁a", "▁b", "▁c", "▁d", "▁e", "s"]
    lattice = lattice_of(tokens, *random_graph(words, 20, len(tokens), sharpness=3))
    constraints = lexmap.Constraints(require, words=words)
    best = lexmap.decode(lattice, constraints)[0]
    wide = lexmap.decode(lattice, constraints, beam=300, prune=False)[0]
    assert len(best.text.split()) == words
    assert best.score >= wide.score - 0.02


def test_plain_beam_search_takes_a_length_and_a_single_path_does_not():
    tokens = ["<s>", "</s>", "a", "b"]
    lattice = lattice_of(tokens, *random_graph(0, 7, len(tokens)))
    four = lexmap.Constraints(words=4)
    assert {len(h.tokens) for h in lexmap.decode(lattice, four, search="beam")} == {4}
    with pytest.raises(lexmap.LexmapError, match="viterbi cannot control the number of words"):
        lexmap.decode(lattice, four, search="viterbi")
    with pytest.raises(lexmap.LexmapError, match="no source to take a share of"):
        lexmap.decode(lattice, lexmap.Constraints(words="80%"))
    with pytest.raises(lexmap.Infeasible, match="at least 6 tokens"):
        lexmap.decode(lattice, lexmap.Constraints(words=6))
    with pytest.raises(lexmap.Infeasible, match="the terms do not fit in 2 words"):
        lexmap.decode(lattice, lexmap.Constraints(["a b a"], words=2))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        *((each, (7, 7)) for each in (7, "7", " 7 ", np.int64(7), [7, 7])),
        *((each, (5, 9)) for each in ((5, 9), "5-9", "5 – 9", "50-90%", "50%-90%", "45-85 %")),
        ("1%", (1, 1)),
        *((each, (5, 1000)) for each in ("5-", "50-%")),
    ],
)
def test_ways_to_give_a_length(given, expected):
    assert lexmap.Constraints(words=given).for_source("word " * 10).words[:2] == expected


@pytest.mark.parametrize(
    "given", [0, -1, True, 2.5, "", "9-5", "-5", "5%-9", "a", (1, 2, 3), 1001, ("1", "2")]
)
def test_other_lengths_are_refused(given):
    with pytest.raises(lexmap.LexmapError, match="words must"):
        lexmap.Constraints(words=given)
