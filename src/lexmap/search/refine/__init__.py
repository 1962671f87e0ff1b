"""Refinement in rounds, from a draft that holds the terms (Susanto, Chollampatt and Tan 2020)."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lexmap.search.base import Options, Search, option

if TYPE_CHECKING:
    from lexmap.records import Hypothesis
    from lexmap.search.problems import Problem


class RefineOptions(Options):
    rounds: Annotated[int, Field(gt=0, le=100, strict=True)] = option(
        10, "the most rounds of deleting and inserting"
    )
    gap_penalty: Annotated[float, Field(ge=0)] = option(
        0.0, "inserting nothing costs X nats more, which lengthens outputs", metavar="X"
    )


def _run(problems: Sequence["Problem"], options: RefineOptions) -> list[list["Hypothesis"]]:
    from lexmap.search.refine.rounds import refine

    return refine(problems, options)


REFINE = Search("edit", RefineOptions, _run, enforces_terms=True, ranks_only=True, batched=True)
