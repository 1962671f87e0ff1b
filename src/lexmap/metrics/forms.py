"""From the terms that a search is given to those that coverage counts, which knows no search."""

from lexmap.constraints.terms import Constraints, Natural, Stem, alternatives
from lexmap.constraints.words import opening_forms
from lexmap.metrics.coverage import Ban, Form
from lexmap.records import Example


def _form(term: str, language: str, source: str | None = None) -> Form:
    natural = language if isinstance(term, Natural) else None
    return Form(str(term), isinstance(term, Stem), natural, source)


def required_of(constraints: Constraints) -> list[list[Form]]:
    items = zip(constraints.require, constraints.sources, strict=True)
    language = constraints.language
    return [[_form(t, language, source) for t in alternatives(item)] for item, source in items]


def bans_of(constraints: Constraints) -> list[list[Form]]:
    """The forbidden terms. A capital that is listed itself is not counted a second time."""
    bans: list[list[Form]] = []
    needed = tuple(form for term in required_of(constraints) for form in term)
    for ban in constraints.forbid:
        forms, own = opening_forms(ban, constraints), _form(ban, constraints.language)
        opens = forms and not any(form in constraints.forbid for form in forms)
        is_ban = opens or own.language is not None
        bans.append([Ban(own.text, own.stem, own.language, needed=needed) if is_ban else own])
    return bans


def terms_of(example: Example, language: str) -> list[list[Form]]:
    """Those of a set's sentence, which may list more than a search could be given."""
    items = ((alternatives(term.required), term.source) for term in example.terms)
    return [[_form(t, language, source) for t in item] for item, source in items]


def banned_of(example: Example, language: str) -> list[list[Form]]:
    needed = tuple(form for term in terms_of(example, language) for form in term)
    forms = (_form(ban, language) for ban in example.banned)
    return [
        [f if f.language is None else Ban(f.text, False, language, needed=needed)] for f in forms
    ]
