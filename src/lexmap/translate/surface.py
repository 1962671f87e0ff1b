"""Between raw text and the text that a model's pieces spell, where the two differ.

They differ for imported models that learnt from Moses tokens. Our own segmentation is reversible.
"""

from collections.abc import Sequence
from dataclasses import replace

from lexmap.constraints.spans import with_terms
from lexmap.constraints.spelling import speller_of
from lexmap.constraints.terms import MAX_TERM_LENGTH, Constraints, alternatives, respelt
from lexmap.constraints.words import holds
from lexmap.models.abilities import Loaded
from lexmap.records import Hypothesis
from lexmap.text.moses import MosesSegmenter
from lexmap.translate.spacing import spaced_text


def search_constraints(model: Loaded, constraints: Constraints) -> Constraints:
    """The constraints on the text of the pieces."""
    target = model.target
    if not isinstance(target, MosesSegmenter) or not constraints:
        return constraints
    asked, speller = cased(model, constraints), speller_of(target.vocabulary)

    def spellings(phrase: str) -> list[str]:
        forms = [respelt(phrase, f) for f in target.spellings(phrase) if len(f) <= MAX_TERM_LENGTH]
        return [form for form in forms if not speller.fault(form)] or forms[:1]

    require, needed = [], []
    for term in asked.require:
        allowed = [phrase for phrase in alternatives(term) if not _holds(phrase, asked.forbid)]
        needed += [form for phrase in allowed for form in spellings(phrase)]
        # A term that holds a ban stays as typed, for the search to refuse in the user's words.
        require.append([form for phrase in allowed for form in spellings(phrase)] or term)
    # `a/b` and `a / b` read alike to the search. If one is required, spacing keeps the other out.
    forbid = [
        form
        for ban in asked.forbid
        for form in dict.fromkeys([ban, *spellings(ban)])
        if not any(holds(phrase, form) for phrase in needed)
    ]
    return replace(constraints, require=require, forbid=forbid)


def final_hypotheses(
    model: Loaded, found: list[Hypothesis], constraints: Constraints, checked: bool = False
) -> list[Hypothesis]:
    """The hypotheses as raw text, with their `terms`. `constraints` are the user's."""
    target = model.target
    if isinstance(target, MosesSegmenter):
        constraints = cased(model, constraints)
        texts = [spaced_text(target.detokenized(each.tokens), constraints) for each in found]
        found = [replace(each, text=text) for each, text in zip(found, texts, strict=True) if text]
    return with_terms(found, constraints, checked)


def cased(model: Loaded, constraints: Constraints) -> Constraints:
    """In small letters, for a model that writes no others."""
    target = model.target
    if not isinstance(target, MosesSegmenter) or not target.lowercase:
        return constraints

    def small(phrases: Sequence[str]) -> list[str]:
        return [respelt(phrase, target.cased(phrase)) for phrase in phrases]

    require = [small(alternatives(term)) for term in constraints.require]
    return replace(constraints, require=require, forbid=small(constraints.forbid))


def _holds(phrase: str, bans: Sequence[str]) -> bool:
    return any(holds(phrase, ban) for ban in bans)
