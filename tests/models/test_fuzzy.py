"""Fuzzy alignment, against a sum over every path and every word on it."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
import torch
from oracle import paths
from problems import random_graph

from lexmap.models.dat.fuzzy import expectations, fuzzy_precision

PAD, TOKENS = 1, 5
TARGETS = [[0, 3, 4, 3, 4, 2], [0, 4, 4, 2], [0, 3, 2]]
SIZES = [6, 4, 5]


def enumerated(words, links):
    """The expected length, and the expected count of each bigram."""
    length, counts = 0.0, Counter()
    for path in paths(len(words)):
        walk = math.prod(links[i][j] for i, j in itertools.pairwise(path))
        for ids in itertools.product(range(TOKENS), repeat=len(path)):
            probability = walk * math.prod(words[s][i] for s, i in zip(path, ids, strict=True))
            length += probability * len(ids)
            for bigram in itertools.pairwise(ids):
                counts[bigram] += probability
    return length, counts


def batch(graphs, device):
    target = torch.tensor([ids + [PAD] * (6 - len(ids)) for ids in TARGETS])
    emissions = torch.full((3, 6, 6), -1.0, dtype=torch.float64)  # Padding is not -inf.
    links = torch.full((3, 6, 6), -torch.inf, dtype=torch.float64)
    for b, (words, own) in enumerate(graphs):
        emissions[b, :, : len(own)] = torch.tensor(words).log().T[target[b]]
        links[b, : len(own), : len(own)] = torch.tensor(own).log()
    return emissions.to(device), links.to(device), target.to(device)


def graphs_for(seed):
    graphs = [random_graph(seed + size, size, TOKENS) for size in SIZES]
    # So that a bigram is expected more often than its target has it.
    graphs[1][0][:] = [0.01, 0.01, 0.01, 0.01, 0.96]
    return graphs


@pytest.mark.parametrize("seed", range(3))
def test_the_expectations_and_the_precision_equal_enumeration(seed, device):
    graphs = graphs_for(seed)
    emissions, links, target = batch(graphs, device)
    lengths, expected = expectations(emissions, links)
    precisions = fuzzy_precision(emissions, links, target)
    for b, (graph, ids) in enumerate(zip(graphs, TARGETS, strict=True)):
        length, counts = enumerated(*graph)
        bigrams = list(itertools.pairwise(ids))
        assert lengths[b].item() == pytest.approx(length)
        assert expected[b, : len(bigrams)].tolist() == pytest.approx([counts[g] for g in bigrams])
        matches = sum(min(counts[g], n) for g, n in Counter(bigrams).items())
        brevity = min(1, np.exp(1 - len(ids) / length))
        assert precisions[b].item() == pytest.approx(brevity * matches / counts.total())


def test_its_gradient_is_that_of_finite_differences():
    emissions, links, target = batch(graphs_for(0), "cpu")
    absent = links == -torch.inf

    def precision(emissions, scores):
        return fuzzy_precision(emissions, scores.masked_fill(absent, -torch.inf), target)

    given = emissions.requires_grad_(), links.masked_fill(absent, 0).requires_grad_()
    assert torch.autograd.gradcheck(precision, given)
