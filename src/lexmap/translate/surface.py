"""Between raw text and the text that a model's pieces spell, where the two differ.

They differ for imported models that learnt from Moses tokens. Our own segmentation is reversible.
"""

from collections.abc import Sequence
from dataclasses import replace

from lexmap.constraints.spelling import holds, speller_of
from lexmap.constraints.terms import MAX_TERM_LENGTH, Constraints, respelt
from lexmap.models.loading import AnyModel
from lexmap.records import Hypothesis
from lexmap.text.moses import MosesSegmenter
from lexmap.translate.spacing import spaced_text


def search_constraints(model: AnyModel, constraints: Constraints) -> Constraints:
    """The constraints on the text of the pieces."""
    target = model.target
    if not isinstance(target, MosesSegmenter) or not constraints:
        return constraints
    cased, speller = _cased(target, constraints), speller_of(target.vocabulary)

    def spellings(phrase: str) -> list[str]:
        forms = [respelt(phrase, f) for f in target.spellings(phrase) if len(f) <= MAX_TERM_LENGTH]
        return [form for form in forms if not speller.fault(form)] or forms[:1]

    require, needed = [], []
    for term in cased.require:
        allowed = [phrase for phrase in _phrases(term) if not _holds(phrase, cased.forbid)]
        needed += [form for phrase in allowed for form in spellings(phrase)]
        # A term that holds a ban stays as typed, for the search to refuse in the user's words.
        require.append([form for phrase in allowed for form in spellings(phrase)] or term)
    # `a/b` and `a / b` read alike to the search. If one is required, spacing keeps the other out.
    forbid = [
        form
        for ban in cased.forbid
        for form in dict.fromkeys([ban, *spellings(ban)])
        if not any(holds(phrase, form) for phrase in needed)
    ]
    return Constraints(require, forbid, constraints.ordered)


def final_hypotheses(
    model: AnyModel, found: list[Hypothesis], constraints: Constraints
) -> list[Hypothesis]:
    """The hypotheses as raw text, without any that break `constraints`, which are the user's."""
    target = model.target
    if not isinstance(target, MosesSegmenter):
        return found
    cased = _cased(target, constraints)
    texts = [spaced_text(target.detokenized(each.tokens), cased) for each in found]
    return [replace(each, text=text) for each, text in zip(found, texts, strict=True) if text]


def _cased(target: MosesSegmenter, constraints: Constraints) -> Constraints:
    if not target.lowercase:
        return constraints

    def cased(phrases: Sequence[str]) -> list[str]:
        return [respelt(phrase, target.cased(phrase)) for phrase in phrases]

    require = [cased(_phrases(term)) for term in constraints.require]
    return Constraints(require, cased(constraints.forbid), constraints.ordered)


def _phrases(term: str | Sequence[str]) -> Sequence[str]:
    return [term] if isinstance(term, str) else term


def _holds(phrase: str, bans: Sequence[str]) -> bool:
    return any(holds(phrase, ban) for ban in bans)
