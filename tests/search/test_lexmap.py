import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import lattice_sequences, satisfies, text_of
from problems import lattice_of, marks_spaces, random_graph, worlds

import lexmap
from lexmap.lattice.graph import sequence_logprob
from lexmap.search.lexmap import passes as lexmap_module

SEEDS = st.integers(0, 2**32)


def valid_sequences(tokens, words, links, constraints):
    return {
        output: probability
        for output, probability in lattice_sequences(tokens, words, links).items()
        if satisfies(text_of(output, marks_spaces(tokens)), **constraints)
    }


def decode_or_nothing(lattice, constraints, **options):
    try:
        return lexmap.decode(lattice, lexmap.Constraints(**constraints), **options)
    except lexmap.Infeasible:
        return []


@given(worlds(), st.integers(3, 7), SEEDS, st.sampled_from([0.0, 0.6, 1.0]))
def test_a_full_beam_equals_enumeration(world, size, seed, exponent):
    tokens, constraints = world
    words, links = random_graph(seed, size, len(tokens))
    truth = valid_sequences(tokens, words, links, constraints)
    lattice = lattice_of(tokens, words, links)
    found = decode_or_nothing(
        lattice, constraints, beam=5000, top_words=9, length_exponent=exponent
    )
    assert len(found) == len(truth)
    assert {tuple(h.tokens): math.exp(h.logprob) for h in found} == pytest.approx(
        truth, rel=1e-9, abs=0
    )
    scores = [h.logprob / (len(h.tokens) + 1) ** exponent for h in found]
    assert [h.score for h in found] == pytest.approx(sorted(scores, reverse=True))


@given(worlds(), st.integers(3, 7), SEEDS, st.integers(1, 3), st.sampled_from([0.0, 0.0, 0.2]))
def test_a_narrow_beam_finds_an_output_whenever_there_is_one(world, size, seed, beam, zeros):
    tokens, constraints = world
    words, links = random_graph(seed, size, len(tokens), zeros=zeros)
    truth = valid_sequences(tokens, words, links, constraints)
    found = decode_or_nothing(lattice_of(tokens, words, links), constraints, beam=beam, top_words=1)
    assert bool(found) == bool(truth)
    assert len({tuple(h.tokens) for h in found}) == len(found) <= beam
    for h in found:
        assert h.text == text_of(h.tokens, marks_spaces(tokens))
        assert h.logprob <= math.log(truth[tuple(h.tokens)]) + 1e-9


def appendix_a1(words, links, required, beam):
    """The paper's recursion, for one-token words in order, with ids 0 and 1 as <s> and </s>."""
    size = len(words)
    cells, finished = {(0, 0): {(): words[0][0]}}, {}
    while cells:
        grown = {}
        for (origin, met), prefixes in cells.items():
            for prefix, r in prefixes.items():
                if met == len(required) and prefix:
                    finished[prefix] = (
                        finished.get(prefix, 0) + r * links[origin][-1] * words[-1][1]
                    )
                for s, word in itertools.product(
                    range(origin + 1, size - 1), range(2, len(words[0]))
                ):
                    now = met + (required[met : met + 1] == [word])
                    if s + len(required) - now < size - 1:
                        cell, longer = grown.setdefault((s, now), {}), (*prefix, word)
                        cell[longer] = cell.get(longer, 0) + r * links[origin][s] * words[s][word]
        cells = {
            key: dict(sorted(c.items(), key=lambda x: -x[1])[:beam]) for key, c in grown.items()
        }
    return sorted(finished.items(), key=lambda x: -math.log(x[1]) / (len(x[0]) + 1))[:beam]


@settings(max_examples=60)
@given(SEEDS, st.lists(st.integers(2, 5), max_size=3), st.integers(1, 4))
def test_a_narrow_beam_keeps_what_the_papers_recursion_keeps(seed, required, beam):
    tokens = ["<s>", "</s>", "a", "b", "c", "d"]
    words, links = random_graph(seed, 10, len(tokens))
    terms = lexmap.Constraints([tokens[i] for i in required], ordered=True)
    found = lexmap.decode(lattice_of(tokens, words, links), terms, beam=beam, top_words=4)
    expected = appendix_a1(words, links, required, beam)
    assert [h.tokens for h in found] == [[tokens[i] for i in ids] for ids, _ in expected]
    assert [h.logprob for h in found] == pytest.approx([math.log(p) for _, p in expected])


@settings(max_examples=60)
@given(
    worlds(), SEEDS, st.sampled_from([1, 5, 20]), st.sampled_from([0.0, 1.0, 1.5]), st.booleans()
)
def test_pruning_never_shortens_a_list_or_breaks_a_rule(world, seed, beam, exponent, rough):
    tokens, constraints = world
    lattice = lattice_of(tokens, *random_graph(seed, 20, len(tokens), sharpness=4))
    options = {"beam": beam, "top_words": 2, "length_exponent": exponent}
    pruned = decode_or_nothing(lattice, constraints, rough=rough, **options)
    assert len(pruned) >= len(decode_or_nothing(lattice, constraints, prune=False, **options))
    for h in pruned:
        assert satisfies(h.text, **constraints)
        assert h.logprob <= sequence_logprob(lattice, [tokens.index(t) for t in h.tokens]) + 1e-9


def test_pruning_keeps_the_best_output():
    tokens = ["<s>", "</s>", *"abcdefghijklmnop"]
    terms = lexmap.Constraints(["c", "f g"])
    for seed in range(20):
        lattice = lattice_of(tokens, *random_graph(seed, 24, len(tokens), sharpness=4))
        pruned, plain = (lexmap.decode(lattice, terms, beam=20, prune=p)[0] for p in (True, False))
        assert pruned.tokens == plain.tokens
        assert pruned.logprob == pytest.approx(plain.logprob, abs=0.02)


def test_thirty_unordered_terms_need_no_enumeration_of_their_subsets():
    names = [f"w{i}" for i in range(60)]
    lattice = lattice_of(["<s>", "</s>", *names], *random_graph(0, 45, 62))
    (found,) = lexmap.decode(lattice, lexmap.Constraints(names[:30]), beam=1)
    assert set(names[:30]) <= set(found.tokens)


def test_log_probabilities_far_below_the_range_of_a_float_still_count():
    words = np.full((4, 3), -2000.0)
    (best, _) = lexmap.decode(lexmap.Lattice(["<s>", "</s>", "a"], words, np.full((4, 4), -3000.0)))
    assert (best.tokens, best.logprob) == (["a", "a"], pytest.approx(-4 * 2000 - 3 * 3000))


def test_a_sum_far_above_its_best_path_does_not_end_in_an_unbounded_search(monkeypatch):
    floors, search = [], lexmap_module.search
    monkeypatch.setattr(lexmap_module, "search", lambda *a: floors.append(a[-2]) or search(*a))
    # All paths of a length spell the same output, and there are up to 10^16 of them.
    tokens, size = ["<s>", "</s>", "a"], 60
    links = np.triu(np.ones((size, size)), 1) / size
    assert len(lexmap.decode(lattice_of(tokens, np.full((size, 3), 1 / 3), links))) == 5
    assert min(floors) > -np.inf


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("lowest", [-1e9, np.finfo(np.float32).min, np.finfo(float).min])
def test_a_search_ends_where_a_very_low_number_stands_for_zero(lowest):
    words, links = np.full((18, 4), lowest), np.full((18, 18), lowest)
    words[0, 0] = words[-1, 1] = words[1:-1, 2] = links[0, 5] = links[5, -1] = 0
    found = lexmap.decode(lexmap.Lattice(["<s>", "</s>", "a", "b"], words, links))
    assert (found[0].text, found[0].logprob) == ("a", 0)
