"""The compiled passes against their plain twins, the PyTorch modules."""

import math

import numpy as np
import pytest
import torch
from models.random_networks import DEPTH, SHAPES, SOURCE, TOKENS, random_network

from lexmap.models.compiled import arithmetic, networks
from lexmap.models.compiled.answers import answer
from lexmap.models.compiled.networks import compiled_twin
from lexmap.models.dat.network import DAT
from lexmap.models.dat.settings import DatArchitecture
from lexmap.models.settings import Architecture
from lexmap.models.tensors import source_tensor
from lexmap.models.transformer.network import Transformer
from lexmap.text.vocabulary import BOS


def twins(kind, settings):
    plain = random_network(kind, settings)
    return plain, compiled_twin(plain)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("size", "link_heads", "copy_source"), [(3, 1, True), (37, 2, False), (64, 1, True)]
)
def test_a_graph(shape, size, link_heads, copy_source):
    settings = DatArchitecture(**shape, **DEPTH, link_heads=link_heads, copy_source=copy_source)
    plain, fast = twins(DAT, settings)
    states, links = plain(source_tensor([SOURCE], plain.device), torch.tensor([size]))
    found_words, found_links = fast.graph(SOURCE, size)
    np.testing.assert_allclose(found_words, plain.word_logprobs(states[0]), atol=5e-5)
    np.testing.assert_allclose(found_links, links[0], atol=5e-5)


@pytest.mark.parametrize("shape", [*SHAPES, SHAPES[0] | {"start_token": "</s>"}])
def test_a_tree_of_prefixes_grows_from_any_node(shape):
    trees = [
        each.prefix_tree(None, SOURCE)
        for each in twins(Transformer, Architecture(**shape, **DEPTH))
    ]
    random, nodes = np.random.default_rng(0), 0
    for turn in range(40):  # Enough for the store to grow, and for prefixes longer than a panel.
        parents = [nodes - 1] if not turn else [*random.integers(nodes, size=8), nodes - 1]
        tokens = random.integers(4, TOKENS, len(parents)) if turn else [BOS]
        expected, found = (tree.extend(parents, tokens) for tree in trees)
        np.testing.assert_allclose(found, expected, atol=5e-5)
        nodes += len(parents)


@pytest.mark.parametrize("top", [0, 3, TOKENS + 9])
def test_a_step(top):
    steps = [
        each.stepper([SOURCE]) for each in twins(Transformer, Architecture(**SHAPES[1], **DEPTH))
    ]
    for parents, tokens in [([0], [BOS]), ([0, 0, 0], [4, 5, 6]), ([2, 0], [9, 9]), ([1], [8])]:
        asked = np.array([[2, 7, 2]] * len(parents))
        expected, found = (step(np.array(parents), np.array(tokens), asked, top) for step in steps)
        np.testing.assert_allclose(found[1], expected[1], atol=5e-5)
        possible = expected[1] > -np.inf
        assert (found[0] == expected[0])[possible].all()


@pytest.mark.parametrize("logits", [2**22, 2 * TOKENS])
def test_whole_targets_that_share_prefixes(logits, monkeypatch):
    monkeypatch.setattr(networks, "_LOGITS_AT_ONCE", logits)
    plain, fast = twins(Transformer, Architecture(**SHAPES[0], **DEPTH))
    targets = [[4, 5, 6], [4, 5], [], [9], [4, 5, 6], [4, 6, 6, 6, 8], [5, 4]]
    assert fast.logprobs_of(None, SOURCE, targets) == pytest.approx(
        plain.logprobs_of(None, SOURCE, targets), abs=1e-4
    )


def test_a_row_does_not_depend_on_its_neighbours():
    _, fast = twins(Transformer, Architecture(**SHAPES[0], **DEPTH))
    targets = [[4 + i] * (1 + 3 * i) for i in range(14)]
    alone = [fast.logprobs_of(None, SOURCE, [target])[0] for target in targets]
    assert fast.logprobs_of(None, SOURCE, targets) == alone


def test_what_lies_outside_the_weights_is_refused():
    _, fast = twins(Transformer, Architecture(**SHAPES[0], **DEPTH, max_target_length=4))
    for source, target in [([TOKENS], [4]), ([-1], [4]), (SOURCE, [TOKENS]), (SOURCE, [4] * 4)]:
        with pytest.raises(IndexError):
            fast.logprobs_of(None, source, [target])
    with pytest.raises(IndexError):
        fast.prefix_tree(None, SOURCE).extend([0], [BOS])


def test_sums_of_exponentials_are_exact_to_rounding_and_keep_nan():
    rows = np.full((200, arithmetic.PANEL), arithmetic.ABSENT, np.float32)
    rows[:, 0], rows[:, -1] = 0, np.linspace(-100, 100, 200)
    found = [arithmetic.log_sum_exp(rows, i) for i in range(len(rows))]
    np.testing.assert_allclose(found, np.logaddexp(0, rows[:, -1]), rtol=2e-7, atol=2e-7)
    rows[0, 1] = np.nan
    assert math.isnan(arithmetic.log_sum_exp(rows, 0))


def test_a_wide_network_has_no_compiled_twin_and_freezing_keeps_its_scores():
    settings = Architecture(width=264, heads=2, feed_forward=8, encoder_layers=1, decoder_layers=1)
    network = Transformer(settings, TOKENS, TOKENS).eval().requires_grad_(False)
    before = network.logprobs_of(None, SOURCE, [[4, 5], [6]])
    assert compiled_twin(network) is None
    network.freeze()
    assert network.logprobs_of(None, SOURCE, [[4, 5], [6]]) == pytest.approx(before, abs=1e-4)


@pytest.mark.parametrize("size", [5, 100, 3003])
@pytest.mark.parametrize("spread", [0, 3, 500])
def test_the_best_tokens_are_those_of_a_stable_sort(size, spread):
    random = np.random.default_rng(size)
    logits = (random.normal(size=(6, size)) * spread).round(1).astype(np.float32)  # With ties.
    asked, ones = random.integers(size, size=(6, 2)), np.ones((6, 1), np.float32)
    others = logits.copy()
    np.put_along_axis(others, asked, -np.inf, 1)
    for top in (1, 3, min(72, size - 2)):
        tokens, logprobs = answer(logits.copy(), ones, np.zeros(size, np.float32), asked, top)
        assert (tokens == np.c_[asked, (-others).argsort(1, kind="stable")[:, :top]]).all()
        expected = torch.tensor(logits).double().log_softmax(1).gather(1, torch.tensor(tokens))
        assert logprobs == pytest.approx(expected.numpy(), abs=1e-3)
