"""Sums and maxima over the paths of one graph that spell one target (Eq. 1).

    alpha[0, 0] = emissions[0, 0]
    alpha[t, j] = emissions[t, j] + log sum_{i < j} exp(alpha[t - 1, i] + links[i, j])
    log P(y)    = alpha[T - 1, S - 1]

`emissions[t, s]` is the log-probability of the target's token t at vertex s, of S vertices.
"""

import numpy as np
from numpy.typing import NDArray

from lexmap.jit import compiled

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# Sums are taken over probabilities, which is fast, and again over logarithms below this value.
UNDERFLOW = 1e-250


@compiled
def follow_links(
    vertices: Ints, logprobs: Floats, links: Floats, link_probs: Floats, arrivals: Floats
) -> float:
    """Move mass from the rising `vertices` along one link; `arrival` reads the result.

    Returns `shift`, and sets arrivals[j] = sum_k exp(logprobs[k] - shift + links[vertices[k], j]).
    """
    shift = logprobs.max()
    arrivals[:] = 0.0
    if shift == -np.inf:
        return 0.0
    for k in range(len(vertices)):
        weight = np.exp(logprobs[k] - shift)
        onward, sums = link_probs[vertices[k], vertices[k] + 1 :], arrivals[vertices[k] + 1 :]
        for j in range(len(sums)):
            sums[j] += weight * onward[j]
    return shift


@compiled
def arrival(
    j: int, arrivals: Floats, shift: float, vertices: Ints, logprobs: Floats, links: Floats
) -> float:
    """The log of the mass that `follow_links` brought to vertex j."""
    if arrivals[j] > UNDERFLOW:
        return shift + np.log(arrivals[j])
    total = -np.inf
    for k in range(len(vertices)):
        if vertices[k] < j and logprobs[k] > -np.inf:
            total = np.logaddexp(total, logprobs[k] + links[vertices[k], j])
    return total


@compiled
def path_sum(emissions: Floats, links: Floats) -> tuple[float, Floats, Floats]:
    """log P(y), and its gradients for `emissions` [T, S] and `links` [S, S]."""
    length, size = emissions.shape
    emission_grads, link_grads = np.zeros((length, size)), np.zeros((size, size))
    if length > size:
        return -np.inf, emission_grads, link_grads
    link_probs = np.exp(links)
    vertices = np.arange(size)
    alpha = np.full((length, size), -np.inf)
    arrivals, shifts = np.zeros((length, size)), np.zeros(length)
    alpha[0, 0] = emissions[0, 0]
    spare = size - length  # Token t can only stand at the vertices t to t + spare.
    for t in range(1, length):
        origins, mass = vertices[t - 1 : t + spare], alpha[t - 1, t - 1 : t + spare]
        shifts[t] = follow_links(origins, mass, links, link_probs, arrivals[t])
        for j in range(t, t + spare + 1):
            alpha[t, j] = emissions[t, j] + arrival(j, arrivals[t], shifts[t], origins, mass, links)
    if not alpha[-1, -1] > -np.inf:
        return alpha[-1, -1], emission_grads, link_grads

    # The gradient of alpha[t, j] is the chance that token t stands at j. Pass it back along links.
    emission_grads[-1, -1] = 1.0
    for t in range(length - 1, 0, -1):
        per_mass = np.zeros(size)
        for j in range(t, t + spare + 1):
            if arrivals[t, j] > UNDERFLOW:
                per_mass[j] = emission_grads[t, j] / arrivals[t, j]
            elif emission_grads[t, j] > 0:
                for i in range(t - 1, j):
                    share = np.exp(alpha[t - 1, i] + links[i, j] + emissions[t, j] - alpha[t, j])
                    link_grads[i, j] += emission_grads[t, j] * share
                    emission_grads[t - 1, i] += emission_grads[t, j] * share
        for i in range(t - 1, t + spare):
            weight, total = np.exp(alpha[t - 1, i] - shifts[t]), 0.0
            for j in range(i + 1, t + spare + 1):
                flow = weight * link_probs[i, j] * per_mass[j]
                link_grads[i, j] += flow
                total += flow
            emission_grads[t - 1, i] += total
    return alpha[-1, -1], emission_grads, link_grads


@compiled
def best_path(emissions: Floats, links: Floats) -> Ints:
    """The vertex of each token on the likeliest path. The target must fit in the graph."""
    length, size = emissions.shape
    best = np.full((length, size), -np.inf)
    best[0, 0] = 0.0
    for t in range(1, length):
        for i in range(t - 1, t + size - length):
            onward, scores, here = links[i, i + 1 :], best[t, i + 1 :], best[t - 1, i]
            for j in range(len(scores)):
                scores[j] = max(scores[j], here + onward[j])
        best[t] += emissions[t]
    path = np.full(length, size - 1)
    for t in range(length - 1, 0, -1):
        j = path[t]
        path[t - 1] = t - 1 + np.argmax(best[t - 1, t - 1 : j] + links[t - 1 : j, j])
    return path
