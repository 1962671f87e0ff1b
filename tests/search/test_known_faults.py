"""Faults that users of other decoders reported, each with the right result, for both searches."""

import math

import numpy as np
import pytest
from problems import FakeStep, lattice_of, random_graph

import lexmap
from lexmap.constraints.automaton import build
from lexmap.lattice.graph import sequence_logprob
from lexmap.search.grid import GridOptions
from lexmap.search.grid.search import grid_search
from lexmap.text.vocabulary import Vocabulary

TOKENS = ["<s>", "</s>", *"abcdefghXYZ"]


def peaked(token, share=0.9):
    probabilities = np.full(len(TOKENS), (1 - share) / (len(TOKENS) - 1))
    probabilities[TOKENS.index(token)] = share
    return probabilities


class Dat:
    """A graph that prefers one sentence, and has two vertices for each of its words."""

    def __init__(self, sentence):
        words = [word for word in sentence.split() for _ in range(2)]
        size = len(words) + 2
        links = np.triu(np.full((size, size), 0.01), 1)
        for vertex in range(size - 1):
            following = 1 + 2 * ((vertex + 1) // 2)
            links[vertex, following : following + 2] = 1
        links[:-1] /= links[:-1].sum(1, keepdims=True)
        self.lattice = lattice_of(TOKENS, [peaked(t) for t in ["<s>", *words, "</s>"]], links)

    def decode(self, terms, beam):
        return lexmap.decode(self.lattice, terms, beam=beam)

    def rescore(self, tokens):
        return sequence_logprob(self.lattice, [TOKENS.index(token) for token in tokens])


class Chain:
    """A left-to-right model that prefers one sentence."""

    def __init__(self, sentence):
        self.words = sentence.split()

    def __call__(self, prefix):
        return peaked(self.words[len(prefix)] if len(prefix) < len(self.words) else "</s>")

    def decode(self, terms, beam):
        vocabulary = Vocabulary(TOKENS)
        automata, settings = [build(terms, vocabulary)], GridOptions(beam=beam)
        return grid_search(FakeStep(self), vocabulary, automata, [12], settings)[0]

    def rescore(self, tokens):
        ids = [TOKENS.index(token) for token in [*tokens, "</s>"]]
        return sum(math.log(self(ids[:t])[i]) for t, i in enumerate(ids))


both = pytest.mark.parametrize("model", [Dat, Chain])


@both
def test_a_term_that_is_the_likeliest_word_anyway_is_not_counted_twice(model):
    prefers = model("a b c")
    found = prefers.decode(lexmap.Constraints(["b"]), 5)
    assert found[0].text == "a b c"
    assert len({h.text for h in found}) == 5
    assert sum(math.exp(h.logprob) for h in found) <= 1
    for h in found:
        assert h.logprob <= prefers.rescore(h.tokens) + 1e-9
        if model is Chain:
            assert h.logprob == pytest.approx(prefers.rescore(h.tokens))


@both
@pytest.mark.parametrize("beam", [1, 5])
def test_a_phrase_that_the_model_wants_anyway_appears_once(model, beam):
    found = model("a b X Y Z c d").decode(lexmap.Constraints(["X Y Z"]), beam)
    assert found[0].text == "a b X Y Z c d"


@both
@pytest.mark.parametrize("ordered", [False, True])
def test_seven_terms_at_beam_one(model, ordered):
    terms = list("hgfeXYZ")
    (found,) = model("a b c d").decode(lexmap.Constraints(terms, ordered=ordered), 1)
    assert set(terms) <= set(found.tokens)
    assert not ordered or list(dict.fromkeys(t for t in found.tokens if t in terms)) == terms


def test_state_follows_its_hypothesis_when_ranks_swap_inside_a_phrase():
    """`a X` leads `b X` until `Y`, which only `b X` expects; `a X` wants to break the phrase."""
    table = {
        "": {"a": 0.6, "b": 0.3},
        "a": {"X": 0.9},
        "b": {"X": 0.9},
        "a X": {"c": 0.8, "Y": 0.1},
        "b X": {"Y": 0.9},
        "a X c": {"Z": 0.9},
        "a X Y": {"Z": 0.9},
        "b X Y": {"Z": 0.9},
    }

    class Swapping(Chain):
        def __call__(self, prefix):
            wanted = table.get(" ".join(TOKENS[i] for i in prefix), {"</s>": 0.9})
            return np.array([wanted.get(token, 0.1 / len(TOKENS)) for token in TOKENS])

    found = Swapping("").decode(lexmap.Constraints(["X Y Z"]), 2)
    assert [h.text for h in found] == ["b X Y Z", "a X Y Z"]


@pytest.mark.parametrize("size", [6, 30])
def test_a_term_outside_every_vertexs_top_words_is_covered(size):
    words, links = random_graph(1, size, len(TOKENS))
    words[:, TOKENS.index("Z")] = 1e-30
    found = lexmap.decode(lattice_of(TOKENS, words, links), lexmap.Constraints(["Z"]), top_words=1)
    assert len(found) == 5
    assert all("Z" in h.tokens for h in found)


@pytest.mark.parametrize("which", ["word_logprobs", "link_logprobs"])
@pytest.mark.parametrize("value", [np.nan, np.inf, 0.5])
def test_a_lattice_that_holds_no_log_probability_is_refused_at_once(which, value):
    arrays = {
        "word_logprobs": np.full((4, len(TOKENS)), -1.0),
        "link_logprobs": np.full((4, 4), -1.0),
    }
    arrays[which][1, 2] = value
    with pytest.raises(lexmap.LexmapError, match=rf"{which}\[1, 2\] is {value}"):
        lexmap.Lattice(TOKENS, **arrays)


@pytest.mark.parametrize("term", ["<s>", "</s>", "<unk>", "Haus@@"])
def test_a_term_never_names_a_token(term):
    tokens = ["<s>", "</s>", "<unk>", "Haus@@", "tür"]
    lattice = lattice_of(tokens, *random_graph(0, 6, len(tokens)))
    with pytest.raises(lexmap.Infeasible, match=r"cannot write '[<@]'"):
        lexmap.decode(lattice, lexmap.Constraints([term]))


def test_an_ordered_term_is_offered_right_after_the_one_before_it():
    """Until a space follows, `▁a` is not yet a whole word; `▁b` brings that space itself."""
    tokens = ["<s>", "</s>", "▁a", "▁b", "▁c"]
    words = np.tile([0.1, 0.1, 0.2, 0.2, 0.4], (5, 1))
    links = np.eye(5, k=1) * 1e-6
    links[0, 1] = links[1, 2] = links[2, 4] = 1
    terms = lexmap.Constraints(["a", "b"], ordered=True)
    assert lexmap.decode(lattice_of(tokens, words, links), terms, top_words=1)[0].text == "a b"
