import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import is_output, lattice_sequences, lattice_walks
from problems import lattice_of, random_graph

import lexmap

TOKENS = ["<s>", "</s>", "<unk>", "a", "b", "c@@"]
GRAPHS = st.builds(random_graph, st.integers(0, 2**32), st.integers(3, 7), st.just(len(TOKENS)))


@given(GRAPHS, st.sampled_from([0.0, 1.0, 2.0]))
def test_viterbi_equals_the_best_walk_by_enumeration(graph, exponent):
    output, _ = max(
        lattice_walks(TOKENS, *graph), key=lambda w: math.log(w[1]) / (len(w[0]) + 1) ** exponent
    )
    (found,) = lexmap.decode(lattice_of(TOKENS, *graph), search="viterbi", length_exponent=exponent)
    assert found.tokens == [token for token, _ in itertools.groupby(output)]


@given(GRAPHS, st.sampled_from(["greedy", "lookahead", "viterbi"]))
def test_outputs_are_whole_and_report_their_true_probability(graph, search):
    (found,) = lexmap.decode(lattice_of(TOKENS, *graph), search=search)
    assert is_output(found.tokens)
    truth = lattice_sequences(TOKENS, *graph)[tuple(found.tokens)]
    assert found.logprob == pytest.approx(math.log(truth))
    assert found.score == pytest.approx(found.logprob / (len(found.tokens) + 1))


def test_greedy_follows_the_link_and_lookahead_weighs_the_word():
    words = [
        [1, 0, 0, 0, 0, 0],
        [0, 0, 0, 0.4, 0.3, 0.3],
        [0, 0, 0, 0.1, 0.9, 0],
        [0, 1, 0, 0, 0, 0],
    ]
    links = [[0, 0.6, 0.4, 0], [0, 0, 0.1, 0.9], [0, 0, 0, 1], [0, 0, 0, 0]]
    lattice = lattice_of(TOKENS, words, links)
    assert lexmap.decode(lattice, search="greedy")[0].text == "a"
    assert lexmap.decode(lattice, search="lookahead")[0].text == "b"


@pytest.mark.parametrize("search", ["greedy", "lookahead", "viterbi"])
def test_terms_are_refused_rather_than_ignored(search):
    lattice = lattice_of(TOKENS, *random_graph(0, 5, len(TOKENS)))
    with pytest.raises(lexmap.LexmapError, match=f"{search} cannot enforce terms"):
        lexmap.decode(lattice, lexmap.Constraints(forbid=["a"]), search=search)
