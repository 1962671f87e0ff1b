"""The DAT's loss and best path, compiled and in torch, against enumeration."""

import itertools

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import paths

from lexmap.models.dat import emissions as emission_module
from lexmap.models.dat.paths import compiled_logprobs, compiled_paths, torch_logprobs, torch_paths

# Each sentence's (tokens, spare vertices); a seed; and a scale, of which 300 underflows a float.
BATCHES = st.tuples(
    st.lists(st.tuples(st.integers(2, 5), st.integers(0, 4)), min_size=1, max_size=3),
    st.integers(0, 2**32),
    st.sampled_from([1.0, 10.0, 300.0]),
)


def make_batch(shapes, seed, scale):
    torch.manual_seed(seed)
    lengths = torch.tensor([length for length, _ in shapes])
    sizes = lengths + torch.tensor([spare for _, spare in shapes])
    longest, largest = int(lengths.max()), int(sizes.max())
    emissions = -scale * torch.rand(len(shapes), longest, largest, dtype=torch.float64)
    links = -scale * torch.rand(len(shapes), largest, largest, dtype=torch.float64)
    vertices = torch.arange(largest)
    absent = (vertices <= vertices[:, None]) | (vertices >= sizes[:, None, None])
    links = links.masked_fill(absent, -torch.inf)
    return emissions.requires_grad_(), links.requires_grad_(), lengths, sizes


def path_scores(emissions, links, length, size):
    return {
        path: sum(emissions[t, s] for t, s in enumerate(path))
        + sum(links[i, j] for i, j in itertools.pairwise(path))
        for path in paths(int(size), int(length))
    }


@pytest.mark.parametrize("logprobs", [compiled_logprobs, torch_logprobs])
@settings(max_examples=60)
@given(BATCHES)
def test_value_and_gradient_equal_enumeration(logprobs, batch):
    emissions, links, *_ = arguments = make_batch(*batch)
    expected = torch.stack(
        [
            torch.stack([*path_scores(*one).values()]).logsumexp(0)
            for one in zip(*arguments, strict=True)
        ]
    )
    found, weights = logprobs(*arguments), torch.arange(1.0, len(expected) + 1, dtype=torch.float64)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        torch.autograd.grad(found, [emissions, links], weights),
        torch.autograd.grad(expected, [emissions, links], weights),
    )


@pytest.mark.parametrize("best_paths", [compiled_paths, torch_paths])
@settings(max_examples=60)
@given(BATCHES)
def test_the_best_path_equals_enumeration(best_paths, batch):
    arguments = [tensor.detach() for tensor in make_batch(*batch)]
    for found, *one in zip(best_paths(*arguments).tolist(), *arguments, strict=True):
        scores = path_scores(*one)
        best = max(scores, key=scores.get)
        assert found == [*best, *[best[-1]] * (len(found) - len(best))]


def test_both_paths_agree_in_single_precision_on_long_sentences_with_tied_tokens():
    emissions, links, lengths, sizes = make_batch([(60, 180), (25, 0), (40, 100)], 0, 10.0)
    emissions, links = (tensor.detach().float().requires_grad_() for tensor in (emissions, links))
    barred = torch.zeros_like(emissions, dtype=torch.bool)
    barred[:, 10] = torch.arange(barred.shape[2]) != 10
    results = []
    for logprobs in (compiled_logprobs, torch_logprobs):
        value = logprobs(emissions.masked_fill(barred, -torch.inf), links, lengths, sizes)
        results.append([value, *torch.autograd.grad(value.sum(), [emissions, links])])
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("logprobs", [compiled_logprobs, torch_logprobs])
def test_a_target_longer_than_its_graph_has_no_path_and_spoils_no_gradient(logprobs):
    emissions, links, lengths, sizes = make_batch([(5, -1), (3, 2)], 0, 1.0)
    value = logprobs(emissions, links, lengths, sizes)
    assert value[0] == -torch.inf
    for gradient in torch.autograd.grad(value.sum(), [emissions, links]):
        assert gradient.isfinite().all() and not gradient[0].any() and gradient[1].any()


def test_emissions_made_in_chunks_equal_a_whole_softmax(monkeypatch):
    monkeypatch.setitem(emission_module._CELLS, "cpu", 1)
    torch.manual_seed(0)
    states, weight = (
        torch.randn(3, 50, 8, requires_grad=True),
        torch.randn(20, 8, requires_grad=True),
    )
    target, upstream = torch.randint(20, (3, 6)), torch.rand(3, 6, 50)
    whole = (states @ weight.T).log_softmax(2)
    expected = whole.gather(2, target[:, None].expand(-1, 50, -1)).mT
    found = emission_module.emissions(states, weight, target)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        torch.autograd.grad(found, [states, weight], upstream),
        torch.autograd.grad(expected, [states, weight], upstream),
        rtol=1e-4,
        atol=1e-4,
    )
    _, is_top = emission_module.emissions_and_top(states, weight, target)
    assert torch.equal(is_top, whole.argmax(2)[:, None] == target[..., None])
