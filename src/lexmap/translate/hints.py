"""A source with target terms put into it, and what its translation shows of another."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from lexmap.constraints.terms import Constraints, alternatives
from lexmap.records import Hypothesis, TermSpan
from lexmap.text.inflections import capitalised
from lexmap.translate.capitals import WORD

_MOST_COPIED = 1
_WHOLE = 0.9  # Of the length of the other translations.
_SHORTEST = 4  # Shorter words are mostly articles and the like, which come and go with a term.


def hinted(text: str, constraints: Constraints) -> str:
    """With each term in the place of its source words, where those are known."""
    terms = zip(constraints.places, constraints.sources, constraints.require, strict=True)
    known = [(at, words, term) for at, words, term in terms if words and at is not None and at >= 0]
    for place, words, term in sorted(known, key=lambda each: -each[0]):
        if text.startswith(words, place):
            hint = alternatives(term)[0]
            hint = capitalised(hint) if words[0].isupper() else hint
            text = text[:place] + hint + text[place + len(words) :]
    return text


def is_rival(source: str, own: Hypothesis, forced: Hypothesis, copied: Hypothesis) -> bool:
    """Whether `copied`, the translation of the hinted source, is worth scoring.

    A foreign word can make a model copy the words round it too, which its `own` has translated.
    """
    left = set(WORD.findall(source)) - set(WORD.findall(own.text))
    untranslated = left.intersection(WORD.findall(copied.text))
    return copied.text != forced.text and len(untranslated) <= _MOST_COPIED


def is_better(
    own: Hypothesis, forced: Hypothesis, copied: Hypothesis, items: Sequence[int]
) -> bool:
    """Whether `copied` is likelier, or else `forced` has left words out or kept one too many."""
    return (
        copied.score >= forced.score
        or copied.logprob >= forced.logprob
        or len(forced.text) < _WHOLE * min(len(own.text), len(copied.text))
        or _keeps_own_word(own.text, copied.text, [copied.terms[i] for i in items], forced.text)
    )


def _keeps_own_word(own: str, copied: str, terms: Sequence[TermSpan], forced: str) -> bool:
    """Whether `forced` has a term beside the model's own word for it, and not in its place.

    That word is in its `own` translation where `copied` has one of `terms`.
    """
    before, after = WORD.findall(own.lower()), list(WORD.finditer(copied))
    matcher = SequenceMatcher(None, before, [word[0].lower() for word in after], autojunk=False)

    def lacks(text: str, word: str) -> bool:
        return word[: max(_SHORTEST, len(word) - 2)] not in text.lower()

    for change, first, last, start, end in matcher.get_opcodes():
        if change == "replace" and any(
            after[start].start() < term.end and term.start < after[end - 1].end() for term in terms
        ):
            gone = [w for w in before[first:last] if len(w) >= _SHORTEST and lacks(copied, w)]
            if gone and not any(lacks(forced, word) for word in gone):
                return True
    return False
