"""Exact sums over a lattice, against enumeration."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import lattice_sequences, satisfies, text_of
from problems import lattice_of, marks_spaces, random_graph, worlds
from search.test_vectors import CASES, problem

import lexmap

TOKENS = ["<s>", "</s>", "a", "b"]


@pytest.mark.parametrize("case", CASES)
def test_the_vectors(case):
    lattice, terms = problem(case)
    mass = math.exp(lexmap.constraint_logprob(lattice, terms))
    assert mass == pytest.approx(case["mass"], rel=1e-9, abs=0)
    for best in case["best"]:
        assert lexmap.sequence_logprob(lattice, best["tokens"]) == pytest.approx(best["logprob"])


@given(worlds(), st.integers(0, 2**30), st.integers(2, 6), st.sampled_from([0, 0, 0.3]))
def test_sums_equal_enumeration(world, seed, size, zeros):
    tokens, constraints = world
    words, links = random_graph(seed, size, len(tokens), zeros=zeros)
    lattice, truth = lattice_of(tokens, words, links), lattice_sequences(tokens, words, links)
    spaces = marks_spaces(tokens)
    mass = sum(
        p for output, p in truth.items() if satisfies(text_of(output, spaces), **constraints)
    )
    found = lexmap.constraint_logprob(lattice, lexmap.Constraints(**constraints))
    assert math.exp(found) == pytest.approx(mass, rel=1e-9, abs=0)
    for output in list(truth)[::37]:
        assert lexmap.sequence_logprob(lattice, output) == pytest.approx(math.log(truth[output]))


def test_a_mass_far_below_the_smallest_float():
    # One path of 30 inner vertices, on which `b` must stand once. It costs 2,000 nats.
    words, links = np.zeros((32, 4)), np.where(np.eye(32, k=1), 0, -np.inf)
    words[:, 3] = -2000
    lattice, terms = lexmap.Lattice(TOKENS, words, links), lexmap.Constraints(["b"])
    assert lexmap.constraint_logprob(lattice, terms) == pytest.approx(math.log(30) - 2000, abs=1e-9)
    assert lexmap.sequence_logprob(lattice, ["b"] * 30) == -60_000
    for found in lexmap.decode(lattice, terms, search="sample"):
        assert (found.tokens.count("b"), found.logprob) == (1, -2000)


def even_chain(terms, length):
    """One path, on which every term is as likely as any other."""
    words = np.full((length + 2, terms + 2), -math.log(terms))
    words[:, :2] = 0
    names = [f"w{i:02}" for i in range(terms)]
    links = np.where(np.eye(length + 2, k=1), 0, -np.inf)
    return lexmap.Lattice(["<s>", "</s>", *names], words, links), names


def test_ten_unordered_terms_are_within_the_budget():
    lattice, names = even_chain(10, 10)
    expected = math.log(math.factorial(10) / 10**10)
    assert lexmap.constraint_logprob(lattice, lexmap.Constraints(names)) == pytest.approx(expected)


def test_thirty_terms_must_be_ordered():
    lattice, names = even_chain(30, 30)
    ordered = lexmap.Constraints(names, ordered=True)
    assert lexmap.constraint_logprob(lattice, ordered) == pytest.approx(-30 * math.log(30))
    with pytest.raises(lexmap.LexmapError, match="10 unordered terms") as error:
        lexmap.constraint_logprob(lattice, lexmap.Constraints(names))
    assert not isinstance(error.value, lexmap.Infeasible)
    with pytest.raises(lexmap.LexmapError, match="10 unordered terms"):
        lexmap.decode(lattice, lexmap.Constraints(names), search="sample")


def test_terms_that_overlap_in_too_many_ways_are_refused_and_not_undercounted():
    lattice, (first, *others) = even_chain(9, 8)
    lattice.word_logprobs[:, [lattice.vocabulary.ids[name] for name in others]] = -np.inf
    either = [[first, other] for other in others]
    found = lexmap.constraint_logprob(lattice, lexmap.Constraints(either[:7]))
    assert found == pytest.approx(8 * math.log(1 / 9))
    with pytest.raises(lexmap.LexmapError, match="overlap in more"):
        lexmap.constraint_logprob(lattice, lexmap.Constraints(either))


def test_what_cannot_be_written_has_no_probability():
    lattice = lattice_of(TOKENS, *random_graph(1, 4, 4))
    assert lexmap.constraint_logprob(lattice, lexmap.Constraints(["z"])) == -math.inf
    assert lexmap.constraint_logprob(lattice, lexmap.Constraints(["a"], ["a"])) == -math.inf
    assert lexmap.sequence_logprob(lattice, ["a"] * 3) == -math.inf


def test_bad_arguments_are_named():
    lattice = lattice_of(TOKENS, *random_graph(1, 4, 4))
    for call, arguments, message in [
        (lexmap.constraint_logprob, (lattice, ["a"]), "expected Constraints"),
        (lexmap.constraint_logprob, ([[0.0]], None), "expected a Lattice"),
        (lexmap.sequence_logprob, (lattice, "a b"), "a list of tokens"),
        (lexmap.sequence_logprob, (lattice, lexmap.decode(lattice)[0]), "hypothesis.tokens"),
        (lexmap.sequence_logprob, (lattice, ["a", "z"]), "'z' is not among"),
    ]:
        with pytest.raises(lexmap.LexmapError, match=message):
            call(*arguments)
