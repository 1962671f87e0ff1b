"""Joint Viterbi, and the walks along the best links."""

from itertools import groupby, pairwise

import numpy as np

from lexmap.errors import Infeasible
from lexmap.lattice.graph import Lattice, sequence_logprob
from lexmap.lattice.sums import Floats, Ints
from lexmap.records import Hypothesis
from lexmap.search.beams import hypothesis, normalized

_NO_PATH = "no path through the graph writes a word"


def viterbi(lattice: Lattice, exponent: float) -> Hypothesis:
    """Joint Viterbi: the best path and words of each length, then the best score among those.

    best[t, j] = words[j] + max over i < j of best[t - 1, i] + links[i, j]
    """
    (tokens, words), (last_tokens, last_words) = _best_words(lattice)
    links, vocabulary = lattice.link_logprobs, lattice.vocabulary
    ends = lattice.columns([vocabulary.bos, vocabulary.eos])[[0, -1], [0, 1]].sum()
    best = np.where(np.arange(len(lattice)) == 0, 0.0, -np.inf)
    origins, winner = [], (-np.inf, 0, 0)
    for length in range(1, len(lattice) - 1):
        paths = best[length - 1 : -1, None] + links[length - 1 : -1]
        origins.append(paths.argmax(0) + length - 1)
        arrived = paths.max(0)
        closed = arrived + last_words + links[:, -1]
        score = normalized(closed.max() + ends, length, exponent)
        winner = max(winner, (score, length, int(closed.argmax())), key=lambda entry: entry[0])
        best = arrived + words
    score, length, vertex = winner
    if score == -np.inf:
        raise Infeasible(_NO_PATH)
    path = [vertex]
    for origin in origins[length - 1 : 0 : -1]:
        path.insert(0, origin[path[0]])
    return _output(lattice, [*tokens[path[:-1]], last_tokens[vertex]], exponent)


def walk(lattice: Lattice, exponent: float, look_ahead: bool) -> Hypothesis:
    """Follow the best link, or the one that is best together with the next vertex's best word."""
    (tokens, words), (last_tokens, last_words) = _best_words(lattice)
    end = len(lattice) - 1
    # The vertex before the end has no other way on, so its word must be able to end the output.
    tokens[end - 1], words[end - 1] = last_tokens[end - 1], last_words[end - 1]
    words[end] = lattice.columns([lattice.vocabulary.eos])[end, 0]
    choices = lattice.link_logprobs + (words if look_ahead else np.where(words > -np.inf, 0, words))
    unfinished = tokens != last_tokens
    unfinished[0] = True
    choices[unfinished, end] = -np.inf
    path = [0]
    while path[-1] != end:
        path.append(int(choices[path[-1]].argmax()))
        if choices[path[-2], path[-1]] == -np.inf:  # Only where probabilities are zero.
            return viterbi(lattice, exponent)
    return _output(lattice, [tokens[vertex] for vertex, _ in pairwise(path[1:])], exponent)


def _best_words(lattice: Lattice) -> list[tuple[Ints, Floats]]:
    """Each vertex's best ordinary token, and its best among those that can end an output."""
    ordinary = np.ones(len(lattice.vocabulary), bool)
    ordinary[lattice.vocabulary.special] = False
    masks = ordinary, ordinary & ~lattice.vocabulary.unfinished
    best = [lattice.top(mask, 1) for mask in masks]
    return [(tokens[:, 0], logprobs[:, 0]) for tokens, logprobs in best]


def _output(lattice: Lattice, tokens: list[int], exponent: float) -> Hypothesis:
    ids = [int(token) for token, _ in groupby(tokens)]
    return hypothesis(lattice.vocabulary, ids, sequence_logprob(lattice, ids), exponent)
