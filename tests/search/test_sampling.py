"""How often each output is drawn, against enumeration."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import SPECIAL, chain_sequences, lattice_sequences, satisfies, text_of
from problems import FakeStep, lattice_of, marks_spaces, random_chain, random_graph, worlds

import lexmap
from lexmap.constraints.automaton import build
from lexmap.search.sample import TruncatedOptions
from lexmap.search.sample.left_to_right import sample_search
from lexmap.text.vocabulary import Vocabulary

TOKENS = ["<s>", "</s>", "<unk>", "a", "b", "c", "d"]
SEEDS = st.integers(0, 2**30)


def assert_drawn_from(found, weights):
    """No count strays further than a Chernoff bound allows once in 10^8 times."""
    counts, n, total = Counter(tuple(h.tokens) for h in found), len(found), sum(weights.values())
    assert counts.keys() <= {output for output, weight in weights.items() if weight > 0}
    for output, weight in weights.items():
        p, share = weight / total, counts[output] / n
        sides = [(share, p), (1 - share, 1 - p)]
        assert n * sum(a * math.log(a / b) for a, b in sides if a > 0) < math.log(1e8), output


@settings(max_examples=60)
@given(worlds(), SEEDS, st.integers(4, 6), st.sampled_from([0, 0, 0.2]))
def test_a_lattice_is_sampled_given_the_constraints(world, seed, size, zeros):
    tokens, constraints = world
    words, links = random_graph(seed, size, len(tokens), zeros=zeros)
    truth = {
        output: p
        for output, p in lattice_sequences(tokens, words, links).items()
        if satisfies(text_of(output, marks_spaces(tokens)), **constraints)
    }
    arguments = lattice_of(tokens, words, links), lexmap.Constraints(**constraints), 3000
    if not truth:
        with pytest.raises(lexmap.Infeasible):
            lexmap.decode(*arguments, search="sample")
        return
    found = lexmap.decode(*arguments, search="sample")
    assert len(found) == 3000
    assert_drawn_from(found, truth)
    assert [h.score for h in found] == sorted((h.score for h in found), reverse=True)
    for output, logprob in {tuple(h.tokens): h.logprob for h in found}.items():
        assert logprob == pytest.approx(math.log(truth[output]))


def test_a_lattices_draws_follow_the_seed_and_not_rounding_errors():
    tokens = ["<s>", "</s>", *(f"w{i}" for i in range(3000))]
    words, links = random_graph(1, 12, len(tokens))

    def draws(words, seed=1):
        lattice = lattice_of(tokens, words, links)
        found = lexmap.decode(lattice, beam=200, search="sample", sample_seed=seed)
        return sorted(h.text for h in found)

    noise = 1 + 1e-5 * np.random.default_rng(0).normal(size=words.shape)
    assert draws(words) == draws(words * noise) != draws(words, seed=2)


def sample(tokens, models, constraints=None, limit=3, **options):
    vocabulary = Vocabulary(tokens)
    automata = [build(lexmap.Constraints(**constraints or {}), vocabulary) for _ in models]
    search = TruncatedOptions(**options)
    return sample_search(FakeStep(*models), vocabulary, automata, [limit] * len(models), search)


def cut(model, limit, top_k, top_p):
    """The model from which each token should be drawn."""

    def next_probs(prefix):
        allowed = [1] if prefix else []
        allowed += [i for i, t in enumerate(TOKENS) if t not in SPECIAL and len(prefix) < limit]
        probs = model(prefix)
        best, kept = sorted(allowed, key=lambda i: -probs[i])[:top_k], []
        while len(kept) < len(best) and probs[kept].sum() < top_p * probs[best].sum():
            kept.append(best[len(kept)])
        return [probs[i] / probs[kept].sum() if i in kept else 0 for i in range(len(TOKENS))]

    return next_probs


@pytest.mark.parametrize(("top_k", "top_p"), [(None, 1), (1, 1), (2, 1), (None, 0.8), (3, 0.9)])
@pytest.mark.parametrize("seed", range(3))
def test_ancestral_top_k_and_nucleus_sampling(seed, top_k, top_p):
    model = random_chain(seed, len(TOKENS))
    (found,) = sample(TOKENS, [model], beam=3000, top_k=top_k, top_p=top_p)
    assert len(found) == 3000
    assert_drawn_from(found, chain_sequences(TOKENS, cut(model, 3, top_k, top_p), 3))
    truth = chain_sequences(TOKENS, model, 3)
    for output, logprob in {tuple(h.tokens): h.logprob for h in found}.items():
        assert logprob == pytest.approx(math.log(truth[output]))


@settings(max_examples=60)
@given(worlds(), SEEDS)
def test_masked_draws_are_among_the_outputs_that_enumeration_finds_valid(world, seed):
    tokens, constraints = world
    model = random_chain(seed, len(tokens))
    valid = {
        output: probability
        for output, probability in chain_sequences(tokens, model, 3).items()
        if satisfies(text_of(output, marks_spaces(tokens)), **constraints)
    }
    try:
        (found,) = sample(tokens, [model], constraints, 3, beam=1500)
    except lexmap.Infeasible:
        assert not valid
        return
    # Masking looks one token ahead, so a draw can run into a dead end. But it is at least as likely
    # to give a valid output as the model is by itself, and the draws do not miss a chance of 1%.
    assert bool(found) >= (sum(valid.values()) > 0.01) and bool(found) <= bool(valid)
    for h in found:
        assert h.logprob == pytest.approx(math.log(valid[tuple(h.tokens)]))


def test_terms_that_only_just_fit_are_drawn():
    terms = {"require": ["d", "b c"], "ordered": True}
    (found,) = sample(TOKENS, [random_chain(0, len(TOKENS))], terms, beam=4, top_k=1)
    assert [h.text for h in found] == ["d b c"] * 4


def test_a_sentence_draws_the_same_in_any_batch():
    models = [random_chain(seed, len(TOKENS)) for seed in range(3)]
    together = sample(TOKENS, models, beam=30)
    assert together == [sample(TOKENS, [model], beam=30)[0] for model in models]
    assert together != sample(TOKENS, models, beam=30, sample_seed=2)


def test_sentences_do_not_share_their_random_numbers():
    def model(seed):  # All are the same, but for the order of some very unlikely tokens.
        unlikely = 1e-9 * np.random.default_rng(seed).random(len(TOKENS))
        return lambda prefix: np.array([0, 0, 0, 0.5, 0.5, 0, 0]) + unlikely

    found = sample(TOKENS, [model(seed) for seed in range(4)], limit=20, beam=1)
    assert len({each[0].text for each in found}) == 4
