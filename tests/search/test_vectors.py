"""Small lattices whose answers were found by enumerating every sequence."""

import json
from pathlib import Path

import numpy as np
import pytest
from oracle import lattice_sequences, satisfies, text_of

import lexmap

LINES = (Path(__file__).parents[1] / "vectors/lattices.jsonl").read_text().splitlines()
CASES = [pytest.param(case, id=case["name"]) for case in map(json.loads, LINES)]


def problem(case):
    with np.errstate(divide="ignore"):
        words, links = np.log(case["word_probs"]), np.log(case["link_probs"])
    terms = lexmap.Constraints(case["require"], case["forbid"], case["ordered"])
    return lexmap.Lattice(case["tokens"], words, links), terms


@pytest.mark.parametrize("case", CASES)
def test_a_full_beam_returns_every_sequence_exactly(case):
    if not case["sequences"]:
        with pytest.raises(lexmap.Infeasible):
            lexmap.decode(*problem(case), beam=10_000, top_words=10)
        return
    found = lexmap.decode(*problem(case), beam=10_000, top_words=10)
    assert len(found) == case["sequences"]
    assert sum(np.exp(h.logprob) for h in found) == pytest.approx(case["mass"], rel=1e-9)
    for ours, expected in zip(found, case["best"], strict=False):
        assert ours.stored() == expected | {
            k: pytest.approx(expected[k]) for k in ("logprob", "score")
        }


@pytest.mark.parametrize("case", [case for case in CASES if case.values[0]["sequences"]])
def test_any_beam_returns_valid_distinct_outputs(case):
    truth = lattice_sequences(case["tokens"], case["word_probs"], case["link_probs"])
    for beam, top_words in [(1, 1), (1, 5), (2, 1), (5, 2), (5, 5)]:
        found = lexmap.decode(*problem(case), beam=beam, top_words=top_words)
        assert 1 <= len({tuple(h.tokens) for h in found}) == len(found) <= beam
        for h in found:
            assert h.text == text_of(h.tokens)
            assert satisfies(h.text, case["require"], case["forbid"], case["ordered"])
            assert h.logprob <= np.log(truth[tuple(h.tokens)]) + 1e-9
