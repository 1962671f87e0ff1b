"""Eq. 1 for many outputs of one lattice: the recursion of sums.py, without its gradients."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lexmap.jit import compiled
from lexmap.lattice.graph import Lattice
from lexmap.lattice.sums import Floats, Ints, arrival, follow_links
from lexmap.stopping import Stop, stoppable


def exact_logprobs(lattice: Lattice, outputs: Sequence[Sequence[int]]) -> list[float]:
    """The log-probability of each output, between `<s>` and `</s>`, summed over all paths."""
    vocabulary = lattice.vocabulary
    distinct = list(dict.fromkeys(map(tuple, outputs)))
    tokens = [token for ids in distinct for token in (vocabulary.bos, *ids, vocabulary.eos)]
    starts = np.cumsum([0, *(len(ids) + 2 for ids in distinct)])
    given = lattice.word_logprobs, lattice.link_logprobs, np.array(tokens, np.int64), starts
    sums = stoppable(len(tokens) * len(lattice) ** 2, _sums, *given)
    known = dict(zip(distinct, sums.tolist(), strict=True))
    return [known[tuple(ids)] for ids in outputs]


@compiled
def arrivals(standing: Floats, links: Floats, link_probs: Floats) -> Floats:
    """From the log of a prefix's mass at each vertex, the log of what one link brings to each."""
    vertices = np.flatnonzero(standing > -np.inf)
    sums, arrived = np.empty(len(links)), np.full(len(links), -np.inf)
    if len(vertices):
        mass = standing[vertices]
        shift = follow_links(vertices, mass, links, link_probs, sums)
        for j in range(vertices[0] + 1, len(links)):
            arrived[j] = arrival(j, sums, shift, vertices, mass, links)
    return arrived


@compiled
def _sums(
    words: NDArray[np.floating], links: Floats, tokens: Ints, starts: Ints, stop: Stop
) -> Floats:
    link_probs, sums = np.exp(links), np.empty(len(starts) - 1)
    for i in range(len(sums)):
        if stop[0]:
            break
        standing = np.full(len(links), -np.inf)
        standing[0] = words[0, tokens[starts[i]]]
        for t in range(starts[i] + 1, starts[i + 1]):
            standing = arrivals(standing, links, link_probs)
            for s in range(len(links)):
                standing[s] += words[s, tokens[t]]
        sums[i] = standing[-1]
    return sums
