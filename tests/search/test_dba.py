import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import chain_sequences, satisfies, text_of
from problems import FakeStep, marks_spaces, random_chain, worlds

import lexmap
from lexmap.constraints.automaton import build, make_exact
from lexmap.search.grid import GridOptions
from lexmap.search.grid.search import grid_search
from lexmap.text.vocabulary import Vocabulary


class CountingStep(FakeStep):
    widest = 0

    def __call__(self, parents, *rest):
        self.widest = max(self.widest, len(parents))
        return super().__call__(parents, *rest)


@given(worlds(), st.integers(1, 4), st.integers(0, 2**32), st.sampled_from([1, 2, 3, 1000]))
def test_it_finds_an_output_whenever_there_is_one_and_all_at_a_full_beam(world, limit, seed, beam):
    tokens, constraints = world
    model, vocabulary = random_chain(seed, len(tokens)), Vocabulary(tokens)
    truth = {
        output: probability
        for output, probability in chain_sequences(tokens, model, limit).items()
        if satisfies(text_of(output, marks_spaces(tokens)), **constraints)
    }
    try:
        automaton = build(lexmap.Constraints(**constraints), vocabulary)
    except lexmap.Infeasible:
        assert not truth
        return
    make_exact(automaton)
    step = CountingStep(model)
    (found,) = grid_search(
        step, vocabulary, [automaton], [limit], GridOptions(beam=beam), shared=True
    )
    assert step.widest <= beam
    assert len(found) == len(truth) if beam == 1000 else bool(found) == bool(truth)
    assert len({tuple(h.tokens) for h in found}) == len(found)
    for h in found:
        assert h.logprob == pytest.approx(math.log(truth[tuple(h.tokens)]))


def test_its_cost_does_not_grow_with_the_terms_as_the_grids_does():
    words = [f"w{i}" for i in range(20)]
    vocabulary, widest = Vocabulary(["<s>", "</s>", *words]), {}
    for name in ("dba", "gbs"):
        step, automaton = (
            CountingStep(random_chain(0, 22)),
            build(lexmap.Constraints(words[:12]), vocabulary),
        )
        (found,) = grid_search(
            step, vocabulary, [automaton], [20], GridOptions(beam=4), shared=name == "dba"
        )
        assert set(words[:12]) <= set(found[0].tokens)
        widest[name] = step.widest
    assert widest["dba"] == 4 and widest["gbs"] > 20
