"""Exact answers about a model's decoding space, for one sentence of a study at a time."""

from collections.abc import Callable, Sequence

import torch

from lexmap.constraints.automaton import build
from lexmap.constraints.terms import Constraints
from lexmap.errors import LexmapError
from lexmap.lattice.forward import exact_logprobs
from lexmap.lattice.graph import Lattice
from lexmap.models.cpu import tune_process
from lexmap.models.dat import DAT
from lexmap.models.loading import AnyModel
from lexmap.records import Example, Hypothesis
from lexmap.search.beams import hypothesis, normalized
from lexmap.search.decode import search_lattice
from lexmap.search.depth_first import depth_first, left_to_right
from lexmap.search.lattice_optimum import lattice_optimum
from lexmap.search.product import cross
from lexmap.search.settings import Search, System
from lexmap.study.analyses.exact.answers import Answer, Found, Held, Rescored, Searched
from lexmap.study.decoding import constraints_for
from lexmap.translate.decoders import Request, lattices
from lexmap.translate.engine import request_for, translate_each
from lexmap.translate.surface import final_hypotheses


def answer_each(
    question: Callable[[Example], Found], examples: Sequence[Example], *key: str
) -> list[Answer[Found]]:
    """`key` is the set, the pair and the system. A sentence that fails is kept, with its reason."""
    tune_process()
    test_set, pair, system = key
    answers = []
    for example in examples:
        try:
            answers.append(Answer(test_set, pair, system, example, question(example)))
        except LexmapError as error:
            answers.append(Answer(test_set, pair, system, example, None, str(error)))
    return answers


def held(model: AnyModel, system: System, beams: Sequence[int], example: Example) -> Held:
    """The probability of all that meets the terms, and LexMAP's lists rescored by Eq. 1."""
    _, request = _request(model, system, example)
    lattice = _lattice(model, request)
    total = cross(lattice, build(request.constraints, lattice.vocabulary)).total
    lists = {}
    for beam in beams:
        found = search_lattice(lattice, request.constraints, _settings(system, beam=beam))
        exact = exact_logprobs(lattice, [_ids(lattice, each) for each in found])
        scores = [
            normalized(logprob, len(each.tokens), system.length_exponent)
            for each, logprob in zip(found, exact, strict=True)
        ]
        lists[beam] = Rescored([each.logprob for each in found], exact, scores.index(max(scores)))
    return Held(total, lists)


@torch.inference_mode()
def searched(
    model: AnyModel, system: System, beams: Sequence[int], budget: int, example: Example
) -> Searched:
    """Each beam's best output by `logprob` alone, and an exact search that starts from the best."""
    (constraints, request), network = _request(model, system, example), model.network
    vocabulary = model.target.vocabulary
    automaton = build(request.constraints, vocabulary)
    # The bar on stutter would keep the beams from outputs that exact search can reach.
    searches = {k: _settings(system, beam=k, length_exponent=0, no_stutter=False) for k in beams}
    if isinstance(network, DAT):
        lattice = _lattice(model, request)
        tops = {k: _lattice_top(lattice, request, each) for k, each in searches.items()}
        known = max(tops.values(), key=lambda top: top.logprob)
        best, proved, prefixes = lattice_optimum(lattice, automaton, budget, known)
    else:
        tops = {k: _top(model, example.source, constraints, each) for k, each in searches.items()}
        known = max(tops.values(), key=lambda top: top.logprob)
        tree = left_to_right(network.prefix_tree(request.source).extend)
        limit = network.settings.max_target_length - 2
        best, proved, prefixes = depth_first(tree, vocabulary, automaton, limit, budget, known)

    def shown(found: Hypothesis) -> Hypothesis:
        return next(iter(final_hypotheses(model, [found], constraints)), found)

    return Searched(shown(best or known), proved, prefixes, {k: shown(t) for k, t in tops.items()})


def _settings(system: System, **changes: float) -> Search:
    return Search.parse(system.search_settings.model_dump() | changes)


def _request(model: AnyModel, system: System, example: Example) -> tuple[Constraints, Request]:
    constraints, _ = constraints_for(model, example, system)
    request = request_for(model, example.source, constraints)
    if not request.source:
        raise LexmapError("the source is empty")
    return constraints, request


def _lattice(model: AnyModel, request: Request) -> Lattice:
    if not isinstance(model.network, DAT):
        raise TypeError("only a DAT has a lattice")
    return lattices(model.network, model.target.vocabulary, [request])[0]()


def _ids(lattice: Lattice, found: Hypothesis) -> list[int]:
    return [lattice.vocabulary.ids[token] for token in found.tokens]


def _lattice_top(lattice: Lattice, request: Request, settings: Search) -> Hypothesis:
    ids = _ids(lattice, search_lattice(lattice, request.constraints, settings)[0])
    return hypothesis(lattice.vocabulary, ids, exact_logprobs(lattice, [ids])[0], 0)


def _top(model: AnyModel, source: str, constraints: Constraints, settings: Search) -> Hypothesis:
    (outcome,) = translate_each(model, [source], [constraints], settings, 1)
    if isinstance(outcome, LexmapError):
        raise outcome
    return outcome[0]
