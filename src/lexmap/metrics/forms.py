"""From the terms that a search is given to those that coverage counts, which knows no search."""

from collections.abc import Sequence

from lexmap.constraints.terms import Constraints, Stem, alternatives
from lexmap.constraints.words import opening_forms
from lexmap.metrics.coverage import Ban, Form


def forms_of(items: Sequence[str | Sequence[str]]) -> list[list[Form]]:
    """`items` are the required or the forbidden terms of `Constraints`."""
    return [[Form(str(t), isinstance(t, Stem)) for t in alternatives(item)] for item in items]


def bans_of(constraints: Constraints) -> list[list[Form]]:
    """The forbidden terms. A capital that is listed itself is not counted a second time."""
    bans: list[list[Form]] = []
    for ban in constraints.forbid:
        forms = opening_forms(ban, constraints)
        kind = Ban if forms and not any(form in constraints.forbid for form in forms) else Form
        bans.append([kind(str(ban), isinstance(ban, Stem))])
    return bans
