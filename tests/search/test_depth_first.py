"""The most probable output of both kinds of model, against enumeration."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import chain_sequences, lattice_sequences, satisfies, text_of
from problems import lattice_of, marks_spaces, random_chain, random_graph, worlds

import lexmap
from lexmap.constraints.automaton import build
from lexmap.search import product
from lexmap.search.depth_first import depth_first, left_to_right
from lexmap.search.lattice_optimum import lattice_optimum
from lexmap.text.vocabulary import Vocabulary

SEEDS = st.integers(0, 2**30)
TOKENS = ["<s>", "</s>", "a", "b", "c", "d", "e", "f"]


class FakeTree:
    def __init__(self, model):
        self.model, self.nodes = model, []

    def extend(self, parents, tokens):
        for parent, token in zip(parents, tokens, strict=True):
            self.nodes.append((*self.nodes[parent], int(token)) if parent >= 0 else ())
        return np.log([self.model(prefix) for prefix in self.nodes[-len(parents) :]])


def meeting(truth, tokens, constraints):
    spaces = marks_spaces(tokens)
    return {o: p for o, p in truth.items() if satisfies(text_of(o, spaces), **constraints)}


def assert_optimal(search, truth, tokens, constraints):
    truth = meeting(truth, tokens, constraints)
    try:
        best, proved, _ = search(build(lexmap.Constraints(**constraints), Vocabulary(tokens)))
    except lexmap.Infeasible:
        best, proved = None, True
    assert proved
    if truth:
        assert tuple(best.tokens) == max(truth, key=truth.get)
        assert best.logprob == pytest.approx(math.log(max(truth.values())))
    else:
        assert best is None


@given(worlds(), SEEDS, st.integers(1, 4))
def test_the_optimum_of_a_left_to_right_model(world, seed, limit):
    tokens, constraints = world
    table = {}
    chain = random_chain(seed, len(tokens))

    def model(prefix):
        return table[prefix] if prefix in table else table.setdefault(prefix, chain(prefix))

    def search(automaton):
        tree = left_to_right(FakeTree(model).extend)
        return depth_first(tree, Vocabulary(tokens), automaton, limit, 10**6)

    assert_optimal(search, chain_sequences(tokens, model, limit), tokens, constraints)


@given(worlds(), SEEDS, st.integers(2, 6), st.sampled_from([0, 0, 0.3]), st.booleans())
def test_the_optimum_of_a_lattice_within_and_past_the_state_budget(world, seed, size, zeros, past):
    tokens, constraints = world
    words, links = random_graph(seed, size, len(tokens), sharpness=1, zeros=zeros)
    lattice = lattice_of(tokens, words, links)
    with pytest.MonkeyPatch.context() as patch:
        if past:  # No constraints at all take 3 states.
            patch.setattr(product, "STATE_BUDGET", 3)
        assert_optimal(
            lambda automaton: lattice_optimum(lattice, automaton, 10**6),
            lattice_sequences(tokens, words, links),
            tokens,
            constraints,
        )


def test_the_most_probable_output_need_not_lie_on_the_most_probable_path():
    # `a` has one path of 0.4, and `b` has two of 0.3.
    words = np.eye(4)[[0, 2, 3, 3, 1]]
    links = np.zeros((5, 5))
    links[0, 1:4], links[1:4, 4] = [0.4, 0.3, 0.3], 1
    lattice = lattice_of(TOKENS[:4], words, links)
    (path,) = lexmap.decode(lattice, search="viterbi")
    automaton = build(lexmap.Constraints(), lattice.vocabulary)
    best, proved, _ = lattice_optimum(lattice, automaton, 100, known=path)
    assert (path.text, best.text, proved) == ("a", "b", True)
    assert best.logprob == pytest.approx(math.log(0.6))


def search_chain(budget, known=None):
    vocabulary, tree = Vocabulary(TOKENS), FakeTree(random_chain(5, len(TOKENS)))
    automaton = build(lexmap.Constraints(["f", "e", "a"], ordered=True), vocabulary)
    found = depth_first(left_to_right(tree.extend), vocabulary, automaton, 7, budget, known)
    assert found.prefixes == len(tree.nodes) == len(set(tree.nodes)) <= budget
    return found


def test_a_proof_takes_exactly_its_budget():
    best, proved, needed = search_chain(10**6)
    assert proved and needed > 100
    assert search_chain(needed) == (best, True, needed)
    assert not any(search_chain(budget).proved for budget in (2, 7, needed // 2, needed - 1))
    assert search_chain(1) == (None, False, 1)


def test_a_known_output_saves_work_and_is_kept_until_it_is_beaten():
    best, _, needed = search_chain(10**6)
    again = search_chain(10**6, known=best)
    assert (again.best, again.proved) == (best, True)
    assert again.prefixes < needed
    poor = lexmap.Hypothesis("f e a", ["f", "e", "a"], -50.0, -50.0)
    assert search_chain(2, known=poor) == (poor, False, 2)
    assert search_chain(10**6, known=poor).best == best
