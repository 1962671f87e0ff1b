"""The left-to-right searches on a lattice."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import chain_sequences, lattice_sequences, paths
from problems import lattice_of, random_graph, worlds
from search.test_lexmap import SEEDS, decode_or_nothing, valid_sequences

import lexmap
from lexmap.search.stepwise import LatticeSteps

TOKENS = ["<s>", "</s>", "a", "b", "c"]


def next_probs_of(lattice):
    tree = LatticeSteps(lattice).prefix_tree(lattice.vocabulary, [])

    def after(prefix):
        return np.exp(tree._after(np.array([[0, *prefix]]))[0].numpy())

    return after


@pytest.mark.parametrize("zeros", [0, 0.3])
def test_the_steps_multiply_to_each_outputs_probability(zeros):
    words, links = random_graph(1, 6, len(TOKENS), zeros=zeros)
    words[0, 0] = words[-1, 1] = 0.5
    found = chain_sequences(TOKENS, next_probs_of(lattice_of(TOKENS, words, links)), 5)
    truth = lattice_sequences(TOKENS, words, links)
    assert truth and {y: p for y, p in found.items() if p} == pytest.approx(truth, rel=1e-9, abs=0)


def test_a_step_is_the_conditional_probability_over_all_paths():
    words, links = random_graph(2, 6, len(TOKENS))

    def starting_with(*ids):
        return sum(
            math.prod(links[i][j] for i, j in itertools.pairwise(path))
            * math.prod(words[s][i] for s, i in zip(path, (0, *ids), strict=False))
            for path in paths(6)
            if len(path) > len(ids) + 1
        )

    after = next_probs_of(lattice_of(TOKENS, words, links))((2, 4))
    expected = [starting_with(2, 4, token) / starting_with(2, 4) for token in (2, 3, 4)]
    assert after[2:] == pytest.approx(expected)


@settings(max_examples=60)
@given(worlds(), st.integers(3, 6), SEEDS)
def test_a_full_grid_equals_enumeration(world, size, seed):
    tokens, constraints = world
    words, links = random_graph(seed, size, len(tokens))
    found = decode_or_nothing(lattice_of(tokens, words, links), constraints, search="gbs", beam=900)
    assert {tuple(h.tokens): math.exp(h.logprob) for h in found} == pytest.approx(
        valid_sequences(tokens, words, links, constraints), rel=1e-9, abs=0
    )


@given(worlds(), st.integers(3, 6), SEEDS, st.sampled_from(["gbs", "dba", "lazy"]))
def test_a_beam_of_one_finds_an_output_whenever_there_is_one(world, size, seed, search):
    tokens, constraints = world
    words, links = random_graph(seed, size, len(tokens))
    truth = valid_sequences(tokens, words, links, constraints)
    found = decode_or_nothing(lattice_of(tokens, words, links), constraints, search=search, beam=1)
    assert bool(found) == bool(truth)
    assert all(math.exp(h.logprob) == pytest.approx(truth[tuple(h.tokens)]) for h in found)


def test_gbs_and_lexmap_search_the_same_graph_of_a_dat(trained):
    dat, source = lexmap.Translator.load(trained["dat"], "cpu"), "The dog sees a cat."
    terms = lexmap.Constraints(["Haus"])
    (found,) = dat.translate([source], [terms], search="gbs", nbest=5, verbatim=True)
    assert found == lexmap.decode(dat.lattice(source, terms), terms, search="gbs")
    assert len(found) == 5 and all(each.terms for each in found)
    with pytest.raises(lexmap.LexmapError, match="beam cannot enforce terms"):
        dat.translate([source], [terms], search="beam")
