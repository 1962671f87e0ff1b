"""Random small decoding problems, with vocabularies that make matching hard."""

import zlib

import numpy as np
from hypothesis import strategies as st

import lexmap

# Each is (tokens, terms to draw from).
WORLDS = [
    (["a", "b", "c"], ["a", "b", "c", "a b", "b a", "a a", "a b a", "b c"]),
    (["a", "b", "a@@", "ab"], ["a", "b", "ab", "aa", "aab", "a b", "ab a"]),
    (["a@@", "-@@", "b", "a-b", "."], ["a", "b", "a-b", "-", "a.", "-b", "b ."]),
    (["▁a", "▁b", "a", "b"], ["a", "b", "ab", "a b", "ba", "a a", "aab"]),
    (["▁", "▁a", "b", ".", "b."], ["a", "b", "a b", "ab", "b.", ".b", "."]),
    (["▁狗", "狗", "猫", "狗猫", "a"], ["狗", "猫", "狗猫", "猫狗", "a", "猫a", "aa"]),
    (["▁a", "▁A", ".", "▁("], ["a", "A", "a a", ".", "(a", "A a"]),
    (["▁5", "%", "a", "€a"], ["%", "5", "5%", "€", "€a", "a", "a%"]),
]
# Here a term can be met in another spelling, so an output's text is not that of its tokens.
SPELLINGS = [
    (["▁l", "’", "'a", "a", "\u200c"], ["l'a", "l’", "a", "la", "l\u200ca", "'", "l’a a"]),
    (["▁", "▁a", "\u200c", "▁\u200cb", "b\u200c"], ["a", "b", "a b", "ab", "a\u200c"]),
]


@st.composite
def worlds(draw, among=WORLDS):
    """Tokens, and constraints as keyword arguments."""
    tokens, terms = draw(st.sampled_from(among))
    term = st.sampled_from([*terms, *terms, *map(lexmap.Stem, terms)])
    constraints = {
        "require": draw(st.lists(term | st.lists(term, min_size=2, max_size=2), max_size=3)),
        "forbid": draw(st.lists(term, max_size=draw(st.sampled_from([0, 0, 1, 2])))),
        "ordered": draw(st.booleans()),
    }
    return ["<s>", "</s>", "<unk>", *tokens], constraints


def marks_spaces(tokens):
    return any(token.startswith("▁") for token in tokens)


def random_graph(seed, size, tokens, sharpness=2.0, zeros=0.0):
    """Word and link probabilities. A share `zeros` of them is impossible."""
    random = np.random.default_rng(seed)

    def rows(shape, allowed=True):
        weights = np.exp(sharpness * random.normal(size=shape))
        weights = weights * allowed * (random.random(shape) >= zeros)
        return weights / np.maximum(weights.sum(1, keepdims=True), 1e-300)

    return rows((size, tokens)), rows((size, size), ~np.tri(size, dtype=bool))


def lattice_of(tokens, words, links):
    with np.errstate(divide="ignore"):
        return lexmap.Lattice(tokens, np.log(words), np.log(links))


def random_chain(seed, tokens):
    """A left-to-right model in which the next token depends on the whole prefix."""

    def next_probs(prefix):
        random = np.random.default_rng([seed, zlib.crc32(bytes(prefix))])
        weights = np.exp(2 * random.normal(size=tokens))
        return weights / weights.sum()

    return next_probs


class FakeStep:
    """The searches' step interface, over one function of the prefix for each sentence."""

    def __init__(self, *models):
        self.rows = [(model, None) for model in models]
        self.calls = 0

    def __call__(self, parents, tokens, asked, top):
        self.calls += 1
        grown = [
            (*self.rows[parent], int(token)) for parent, token in zip(parents, tokens, strict=True)
        ]
        self.rows = [(model, () if ids is None else (*ids, token)) for model, ids, token in grown]
        with np.errstate(divide="ignore"):
            logprobs = np.log([model(prefix) for model, prefix in self.rows])
        answers = np.take_along_axis(logprobs, asked, 1)
        np.put_along_axis(logprobs, asked, -np.inf, 1)
        best = np.argsort(-logprobs, 1)[:, :top]
        return np.hstack([asked, best]), np.hstack([answers, np.take_along_axis(logprobs, best, 1)])
