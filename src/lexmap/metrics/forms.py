"""From the terms that a search is given to those that coverage counts, which knows no search."""

from collections.abc import Sequence

from lexmap.constraints.terms import Stem, alternatives
from lexmap.metrics.coverage import Form


def forms_of(items: Sequence[str | Sequence[str]]) -> list[list[Form]]:
    """`items` are the required or the forbidden terms of `Constraints`."""
    return [[Form(str(t), isinstance(t, Stem)) for t in alternatives(item)] for item in items]
