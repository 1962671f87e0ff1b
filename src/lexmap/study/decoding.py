"""Decoding a study's test sets."""

from collections.abc import Sequence

from lexmap.constraints.phrases import usual_length
from lexmap.constraints.spelling import speller_of
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible, LexmapError
from lexmap.models.cpu import tune_process
from lexmap.models.loading import AnyModel
from lexmap.records import Example, NBest
from lexmap.search.settings import System
from lexmap.translate.engine import translate_each
from lexmap.translate.surface import search_constraints


def constraints_for(
    model: AnyModel, example: Example, system: System
) -> tuple[Constraints, list[str]]:
    """What the search must meet, and the terms left out because the model cannot write them.

    A term that is listed twice is required once.
    """
    terms = list(dict.fromkeys(term.target for term in example.terms)) if system.terms else []
    unwritable = [term for term in terms if not _writable(model, term)]
    required = [term for term in terms if term not in unwritable]
    return Constraints(required, ordered=system.ordered), unwritable


def _writable(model: AnyModel, term: str) -> bool:
    try:
        usual_length(
            search_constraints(model, Constraints([term])), speller_of(model.target.vocabulary)
        )
    except Infeasible:
        return False
    return True


def decode_examples(
    model: AnyModel,
    examples: Sequence[Example],
    system: System,
    batch_size: int,
    ordered: Sequence[NBest] = (),
) -> list[NBest]:
    """An n-best list for each example. One that cannot be translated gets its error instead.

    `ordered` are the same system's lists with ordered terms, which serve where there is only one.
    """
    tune_process()
    lists = {i: n for i, n in enumerate(ordered) if len({t.target for t in n.example.terms}) < 2}
    asked = {}
    for i, example in enumerate(examples):
        if i in lists:
            continue
        try:
            asked[i] = constraints_for(model, example, system)
        except LexmapError as error:
            lists[i] = NBest(example, [], [], str(error))
    sources, constraints = (
        [examples[i].source for i in asked],
        [terms for terms, _ in asked.values()],
    )
    outcomes = translate_each(model, sources, constraints, system.search_settings, batch_size)
    for (i, (_, unwritable)), outcome in zip(asked.items(), outcomes, strict=True):
        if isinstance(outcome, LexmapError):
            lists[i] = NBest(examples[i], [], unwritable, str(outcome))
        else:
            lists[i] = NBest(examples[i], outcome, unwritable)
    return [lists[i] for i in range(len(examples))]
