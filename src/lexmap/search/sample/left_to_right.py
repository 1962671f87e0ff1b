"""Ancestral, top-k (Fan et al. 2018) and nucleus (Holtzman et al. 2020) sampling, left to right.

Each step masks the tokens that the automaton forbids or that leave no room for what is needed, cuts
the rest to `top_k` and then to `top_p`, and draws from what remains. Every output meets the
constraints. But a mask cannot see how likely a prefix is to lead to the terms, so with terms these
are not draws from the model given the constraints, as those of lattice.py are.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmap.constraints.automaton import START, Automaton, has_every_term
from lexmap.lattice.sums import Floats
from lexmap.models.stepper import Step
from lexmap.records import Hypothesis
from lexmap.search.beams import hypothesis, ranked
from lexmap.search.room import stretched
from lexmap.search.sample import TruncatedOptions
from lexmap.search.sample.draws import descend, generator, running_sums
from lexmap.search.successors import Successors
from lexmap.text.vocabulary import Vocabulary

# A sentence's stream is seeded by the order of this many of its likeliest first tokens.
_FINGERPRINT = 8


class _Prefix(NamedTuple):
    sentence: int
    ids: tuple[int, ...]
    state: int
    logprob: float
    draws: int  # Draws that agree so far share a row of the model.
    limit: int


def sample_search(
    step: Step,
    vocabulary: Vocabulary,
    automata: Sequence[Automaton],
    limits: Sequence[int],
    options: TruncatedOptions,
    most: Sequence[int] = (),
) -> list[list[Hypothesis]]:
    """Each sentence's `options.beam` draws, repeats included, best first.

    `logprob` is the model's own, before any mask or cut. A draw that terms or bans lead into a dead
    end is left out. A draw that has written its terms may go on past its limit, up to `most`.
    """
    successors = [Successors(automaton, vocabulary.eos) for automaton in automata]
    found: list[list[Hypothesis]] = [[] for _ in automata]
    prefixes = [_Prefix(i, (), START, 0.0, options.beam, limits[i]) for i in range(len(automata))]
    parents, streams = list(range(len(automata))), []
    while prefixes:
        last = [prefix.ids[-1] if prefix.ids else vocabulary.bos for prefix in prefixes]
        everything = np.tile(np.arange(len(vocabulary)), (len(prefixes), 1))
        _, logprobs = step(np.array(parents), np.array(last), everything, 0)
        grown, parents = [], []
        for row, (i, ids, state, logprob, draws, limit) in enumerate(prefixes):
            if not ids:
                first = np.argsort(-logprobs[row], kind="stable")[:_FINGERPRINT]
                streams.append(generator(options.sample_seed, np.append(first, limits[i])))
            if most and len(ids) + 1 >= limit and has_every_term(automata[i], state):
                limit = stretched(limit, limits[i], most[i], ids, logprob)
            allowed = successors[i].allowed(state, limit - len(ids))
            weights = _weights(logprobs[row], allowed, options)
            for token, count in _draw(weights, draws, streams[i]).items():
                total = logprob + float(logprobs[row, token])
                if token == vocabulary.eos:
                    found[i] += [
                        hypothesis(vocabulary, ids, total, options.length_exponent)
                    ] * count
                else:
                    after = successors[i].after(state, token)
                    grown.append(_Prefix(i, (*ids, token), after, total, count, limit))
                    parents.append(row)
        prefixes = grown
    return [ranked(each) for each in found]


def _weights(
    logprobs: NDArray[np.floating], allowed: NDArray[np.bool_], options: TruncatedOptions
) -> Floats:
    """The log-probabilities of the tokens that may be drawn, and -inf for the others."""
    weights = np.where(allowed, logprobs, -np.inf).astype(float)
    if (options.top_k or options.top_p < 1) and weights.max() > -np.inf:
        best = np.sort(weights)[::-1][: options.top_k]
        sums = np.cumsum(np.exp(best - best[0]))
        last = best[np.searchsorted(sums, options.top_p * sums[-1])]
        weights[weights < last] = -np.inf  # Tokens that tie with the last one stay.
    return weights


def _draw(weights: Floats, count: int, random: np.random.Generator) -> Counter[int]:
    if weights.max() == -np.inf:
        return Counter()
    sums = running_sums(weights)
    return Counter(descend(sums, random) for _ in range(count))
