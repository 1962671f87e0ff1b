"""A search: greedy, but it may not end early. It runs on any model that has the ability `step`."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lexmap.records import Hypothesis
from lexmap.search.base import Options, Search, option

if TYPE_CHECKING:
    from lexmap.search.problems import Problem


class PatientOptions(Options):
    shortest: Annotated[float, Field(ge=0)] = option(
        0.8, "an output has at least X times the source's tokens", metavar="X"
    )


def patient(problem: "Problem", options: PatientOptions) -> list[Hypothesis]:
    import numpy as np

    from lexmap.search.barring import stepper_for
    from lexmap.search.beams import hypothesis

    step, vocabulary = stepper_for([problem]), problem.vocabulary
    ids: list[int] = []
    total, last = 0.0, vocabulary.bos
    while True:
        # The end token, and then the four best of the others.
        (tokens,), (logprobs,) = step(
            np.array([0]), np.array([last]), np.array([[vocabulary.eos]]), 4
        )
        best = next(i for i, token in enumerate(tokens) if vocabulary.texts[token])
        may_end = len(ids) >= options.shortest * len(problem.source)
        if len(ids) == problem.limit or (may_end and logprobs[0] >= logprobs[best]):
            return [
                hypothesis(vocabulary, ids, total + float(logprobs[0]), options.length_exponent)
            ]
        total, last = total + float(logprobs[best]), int(tokens[best])
        ids.append(last)


SEARCH = Search(needs="step", options=PatientOptions, run=patient, ranks_only=True)
