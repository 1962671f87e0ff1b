"""Exact samples of a DAT's outputs, given the constraints.

Each link and word is drawn in proportion to its probability times the mass of all that can follow
it (product.py). So no draw meets a dead end, and none is rejected.
"""

import numpy as np
from numpy.typing import NDArray

from lexmap.constraints.automaton import START, Automaton
from lexmap.errors import Infeasible
from lexmap.jit import compiled
from lexmap.lattice.forward import exact_logprobs
from lexmap.lattice.graph import Lattice
from lexmap.lattice.sums import Floats, Ints
from lexmap.records import Hypothesis
from lexmap.search.beams import hypothesis, ranked
from lexmap.search.problems import check_room
from lexmap.search.product import Product, cross
from lexmap.search.sample import SampleOptions
from lexmap.search.sample.draws import choose, descend, generator, running_sums
from lexmap.stopping import Stop, stoppable


def sample_lattice(
    lattice: Lattice, automaton: Automaton, options: SampleOptions
) -> list[Hypothesis]:
    """`options.beam` independent draws, repeats included, best first. `logprob` is Eq. 1."""
    check_room(lattice, automaton)
    product = cross(lattice, automaton)
    if product.total == -np.inf:
        raise Infeasible("no path through the graph meets the constraints")
    words, class_of = lattice.word_logprobs, automaton.phrases.class_of
    members = np.argsort(class_of, kind="stable")
    starts = np.searchsorted(class_of[members], np.arange(product.classes.shape[1] + 1))
    random = generator(options.sample_seed, words.argmax(1))
    given = words, lattice.link_logprobs, product, members, starts, options.beam, random
    rows = stoppable(options.beam * len(lattice) ** 2, _draw, *given)
    outputs = [row[: row.index(-1)] for row in rows.tolist()]
    return ranked(
        [
            hypothesis(lattice.vocabulary, ids, logprob, options.length_exponent)
            for ids, logprob in zip(outputs, exact_logprobs(lattice, outputs), strict=True)
        ]
    )


@compiled
def _draw(
    words: NDArray[np.floating],
    links: Floats,
    product: Product,
    members: Ints,
    starts: Ints,
    count: int,
    random: np.random.Generator,
    stop: Stop,
) -> Ints:
    """Rows of tokens padded with -1. Class c has the tokens members[starts[c] : starts[c + 1]]."""
    classes, table, entering, leaving, _ = product
    size, class_count = classes.shape
    outputs = np.full((count, size), -1)
    by_link, by_class = np.empty(size), np.empty(class_count)
    within = {-1: np.empty(0)}  # The running sums of a class at a vertex, once a draw needs them.
    for i in range(count):
        if stop[0]:
            break
        s, state = 0, START
        for t in range(size):
            for j in range(size):
                by_link[j] = links[s, j] + entering[j, state]
            s = choose(by_link, random)
            if s == size - 1:
                break
            for c in range(class_count):
                by_class[c] = classes[s, c] + leaving[s, table[state, c]]
            c = choose(by_class, random)
            tokens, key = members[starts[c] : starts[c + 1]], s * class_count + c
            if key not in within:
                logprobs = np.empty(len(tokens))
                for k, token in enumerate(tokens):
                    logprobs[k] = words[s, token]
                within[key] = running_sums(logprobs)
            outputs[i, t], state = tokens[descend(within[key], random)], int(table[state, c])
    return outputs
