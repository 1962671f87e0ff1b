"""LexMAP's dynamic program (the paper's Appendix A.1), and the bound that prunes it.

The paper's B[t, s, n] is the beam of vertex s and lane n while prefixes have t tokens. A prefix
stands at several vertices at once, with its summed probability r at each. It is in exactly one
state, so free and constrained words (Eqs. 4 and 6) are one set and Eq. 9 has nothing to add.
"""

from typing import NamedTuple

import numpy as np

from lexmap.constraints.automaton import (
    DEAD,
    LANE,
    OWED,
    START,
    UNSEEN,
    Automaton,
    Moves,
    advance,
    facts,
    lane_count,
    moves,
    offers,
)
from lexmap.jit import compiled
from lexmap.lattice.sums import Floats, Ints, arrival, follow_links
from lexmap.search.beams import Beams, new_beams, offer


class Graph(NamedTuple):
    """What the search needs of a lattice of S vertices."""

    links: Floats  # [S, S]
    link_probs: Floats
    top_tokens: Ints  # [S, V], the paper's top-V words.
    top_logprobs: Floats
    class_logprobs: Floats  # [S, classes], for the tokens that states offer.
    start_logprob: float
    end_logprob: float


class Bound(NamedTuple):
    """The best that can follow, when every token earns `bonus`. With no states, there is none."""

    entering: Floats  # [S, states]: from arriving at a vertex, before its word.
    leaving: Floats  # [S, states]: from having written its word.
    bonus: float


class Prefixes(NamedTuple):
    """Prefix p stands at `vertices[starts[p] : starts[p + 1]]`, with log r in `logprobs`."""

    parents: Ints
    tokens: Ints
    states: Ints
    starts: Ints
    vertices: Ints
    logprobs: Floats


@compiled
def search(
    graph: Graph, automaton: Automaton, width: int, exponent: float, bound: Bound, floor: float
) -> tuple[Ints, Floats, bool]:
    """The best outputs as rows of tokens padded with -1, and their log-probabilities.

    A prefix is dropped where it and its best completion fall below `floor`; the last result says
    whether any was.
    """
    size = len(graph.links)
    beams = new_beams(size * lane_count(automaton), width)
    finished = new_beams(1, width)
    zero = np.zeros(1, np.int64)
    start = np.full(1, graph.start_logprob)
    history = [Prefixes(zero, zero, zero + START, np.arange(2), zero, start)]
    endings = []
    dropped = False
    while len(history[-1].states):
        length = len(history) - 1
        shifted_floor = floor - bound.bonus * length
        ended, pruned = _extend(graph, automaton, history[-1], beams, bound, shifted_floor)
        dropped |= pruned
        endings.append(ended)
        for p in range(len(ended)):
            if ended[p] > -np.inf:  # Eqs. 10 and 11.
                offer(finished, 0, ended[p] / (length + 1) ** exponent, p, length, 0)
        history.append(_collect(beams, size))

    outputs = np.full((finished.sizes[0], len(history)), -1)
    logprobs = np.empty(finished.sizes[0])
    for i in range(len(outputs)):
        p, length = finished.entries[0, i, 0], finished.entries[0, i, 1]
        logprobs[i] = endings[length][p]
        for t in range(length, 0, -1):
            outputs[i, t - 1], p = history[t].tokens[p], history[t].parents[p]
    return outputs, logprobs, dropped


@compiled
def _extend(
    graph: Graph, automaton: Automaton, prefixes: Prefixes, beams: Beams, bound: Bound, floor: float
) -> tuple[Floats, bool]:
    """Offer each prefix with one more word to the beams. Returns each one's mass if it ends."""
    links, link_probs, top_tokens, top_logprobs, class_logprobs, _, end_logprob = graph
    entering, leaving, bonus = bound
    class_of, example = automaton.phrases.class_of, automaton.phrases.example
    sizes, scores, _ = beams
    size, top = top_tokens.shape
    lanes, bounded = len(sizes) // size, entering.size > 0

    arrivals = np.empty(size)
    offered_to = np.full(len(example), -1)
    ended = np.full(len(prefixes.states), -np.inf)
    dropped = False
    # The words worth trying after one prefix: (vertex, token, class), and their log r.
    most = size * (top + len(example))
    tries, masses = np.empty((most, 3), np.int64), np.empty(most)
    for p, state in enumerate(prefixes.states):
        vertices = prefixes.vertices[prefixes.starts[p] : prefixes.starts[p + 1]]
        mass = prefixes.logprobs[prefixes.starts[p] : prefixes.starts[p + 1]]
        shift = follow_links(vertices, mass, links, link_probs, arrivals)  # The sums of Eqs. 5, 7.
        owed = facts(automaton)[state, OWED]
        if owed == 0:
            ended[p] = arrival(size - 1, arrivals, shift, vertices, mass, links) + end_logprob
        row, offered = moves(automaton, state), offers(automaton, state)
        for token_class in offered:
            offered_to[token_class] = p

        count = 0
        for s in range(vertices[0] + 1, size - max(owed, 1)):
            arrived = arrival(s, arrivals, shift, vertices, mass, links)
            if bounded and not arrived + entering[s, state] > floor:
                dropped |= arrived + entering[s, state] > -np.inf
                continue
            for k in range(top + len(offered)):
                if k < top:  # A free word, Eq. 4, unless it is offered too.
                    token, logprob = top_tokens[s, k], top_logprobs[s, k]
                    token_class = class_of[token]
                    if offered_to[token_class] == p and token == example[token_class]:
                        continue
                else:  # A constrained word, Eq. 6.
                    token_class = offered[k - top]
                    token, logprob = example[token_class], class_logprobs[s, token_class]
                tries[count, 0], tries[count, 1], tries[count, 2] = s, token, token_class
                masses[count] = arrived + logprob
                count += masses[count] > -np.inf

        # These loops are apart because a call that may allocate slows the whole loop around it.
        for i in range(count):
            if row[tries[i, 2]] == UNSEEN:
                advance(automaton, state, tries[i, 2])
        known = facts(automaton)
        for i in range(count):
            s, after = tries[i, 0], row[tries[i, 2]]
            if bounded and not masses[i] + bonus + leaving[s, after] > floor:
                dropped |= leaving[s, after] > -np.inf
            elif after != DEAD and s + known[after, OWED] < size - 1:
                b = s * lanes + known[after, LANE]
                if sizes[b] < scores.shape[1] or masses[i] > scores[b, 0]:
                    offer(beams, b, masses[i], p, tries[i, 1], after)  # Eq. 8.
    return ended, dropped


@compiled
def _collect(beams: Beams, size: int) -> Prefixes:
    """Empty the beams, and gather each prefix's entries from all vertices."""
    sizes, scores, entries = beams
    total, lanes = sizes.sum(), len(sizes) // size
    numbers = {-1: -1}
    owners, found = np.empty(total, np.int64), np.empty((3, total), np.int64)
    starts = np.zeros(total + 1, np.int64)
    i = 0
    for b in range(len(sizes)):
        for k in range(sizes[b]):
            p = owners[i] = numbers.setdefault(
                entries[b, k, 0] << 32 | entries[b, k, 1], len(numbers) - 1
            )
            for field in range(3):
                found[field, p] = entries[b, k, field]
            starts[p + 1] += 1
            i += 1
    count = len(numbers) - 1
    starts = np.cumsum(starts[: count + 1])

    vertices, logprobs, places = np.empty(total, np.int64), np.empty(total), starts.copy()
    i = 0
    for b in range(len(sizes)):
        for k in range(sizes[b]):
            vertices[places[owners[i]]], logprobs[places[owners[i]]] = b // lanes, scores[b, k]
            places[owners[i]] += 1
            i += 1
        sizes[b] = 0
    return Prefixes(
        found[0][:count], found[1][:count], found[2][:count], starts, vertices, logprobs
    )


@compiled
def completions(graph: Graph, best_words: Floats, table: Moves, owed: Ints, bonus: float) -> Bound:
    """One backward pass over (vertex, state). `best_words` is [S, classes].

    leaving[s, q]  = max over j > s of links[s, j] + entering[j, q]
    entering[s, q] = max over classes c of best_words[s, c] + bonus + leaving[s, table[q, c]]
    """
    size, states = len(graph.links), len(table)
    entering, leaving = np.full((size, states), -np.inf), np.full((size, states), -np.inf)
    for q in range(states):
        if owed[q] == 0:
            entering[size - 1, q] = graph.end_logprob + bonus
    for s in range(size - 2, -1, -1):
        best = leaving[s]
        for j in range(s + 1, size):
            link, onward = graph.links[s, j], entering[j]
            for q in range(states):
                best[q] = link + onward[q] if link + onward[q] > best[q] else best[q]
        for c in range(best_words.shape[1]):
            word = best_words[s, c] + bonus
            for q in range(states if word > -np.inf else 0):
                entering[s, q] = max(entering[s, q], word + best[table[q, c]])
    return Bound(entering, leaving, bonus)
