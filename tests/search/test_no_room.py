"""Terms that are longer than any output are refused before the automaton's states are listed."""

import math
import random

import pytest

import lexmap
from lexmap.search import product
from lexmap.translate import decoders

LETTERS = random.Random(0)
TERMS = ["".join(LETTERS.choices("adehnrstu", k=250)) for _ in range(20)]


@pytest.fixture(autouse=True)
def no_states_are_listed(monkeypatch):
    monkeypatch.setattr(decoders, "make_exact", lambda *_: pytest.fail("states were listed"))
    monkeypatch.setattr(product, "explore", lambda *_: pytest.fail("states were listed"))


@pytest.mark.parametrize(
    ("model", "search"),
    [("ar", "gbs"), ("ar", "dba"), ("ar", "sample"), ("dat", "lexmap"), ("dat", "sample")],
)
def test_a_search_says_that_they_cannot_fit(trained, model, search):
    translator, terms = lexmap.Translator.load(trained[model]), lexmap.Constraints(TERMS, [], True)
    with pytest.raises(lexmap.Infeasible, match=r"can meet the constraints|needs at least"):
        translator.translate(["Dogs sleep."], [terms], search=search)


def test_their_total_probability_is_zero(trained):
    lattice = lexmap.Translator.load(trained["dat"]).lattice("Dogs sleep.")
    assert lexmap.constraint_logprob(lattice, lexmap.Constraints(TERMS, [], True)) == -math.inf
