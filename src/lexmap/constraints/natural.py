"""Natural terms as the exact ones that a search can follow, and the bans that a text breaks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from lexmap.constraints.terms import MAX_TERM_LENGTH, Constraints, Natural, Stem, alternatives
from lexmap.constraints.words import holds
from lexmap.text.inflections import inflections_of
from lexmap.text.natural import Occurrence, find_ban, find_natural, written_forms
from lexmap.text.occurrences import Text

_WORD_BEFORE = regex.compile(r"(?r)\p{L}{1,80}\Z")
# Their endings, if any, are allowed by the rules for whole words.
_UNINFLECTED = ("zh", "ja", "ko", "th", "vi", "lo", "km", "my", "yue")


def forms_of(term: str | Sequence[str], language: str) -> list[str]:
    """The phrases in one piece that meet an item of `require`, or break a ban."""
    forms = (
        form
        for phrase in alternatives(term)
        for form in (_forms(phrase, language) if isinstance(phrase, Natural) else [phrase])
    )
    return list(dict.fromkeys(forms))


def _forms(phrase: str, language: str) -> list[str]:
    written = written_forms(str(phrase), language)[0].phrases
    return [form for form in written if len(form) <= MAX_TERM_LENGTH]


def unless_needed(bans: Iterable[str], constraints: Constraints) -> list[str]:
    """A ban's other forms give way to those of a required term: `essen` leaves `Essen` alone."""
    needed = forms_of(constraints.phrases, constraints.language)
    return [ban for ban in bans if not any(holds(phrase, ban) for phrase in needed)]


def to_bar(text: str, ban: str, place: Occurrence, language: str) -> list[str]:
    """What keeps a search from breaking a ban again, in this way or in another form."""
    before = next(iter(_WORD_BEFORE.findall(text, 0, place.start)), "")
    found = text[slice(*place.apart or place[:2])]
    if before:
        own = forms_of(Natural(before + found), language)
    else:
        own = [Stem(found) if text[place.end :][:1].isalpha() else found]
    return [*forms_of(ban, language), *own]


def without_forms(language: str) -> str | None:
    """A warning, if words of this language have endings and none are known."""
    if inflections_of(language) or language in _UNINFLECTED:
        return None
    if language:
        return f"no word forms are known for {language!r}, so only stems may take endings"
    return "without --pair (in Python, a pair or a language), natural terms take no endings"


def spelt_out(constraints: Constraints) -> Constraints:
    """With each natural term as its forms. That leaves out compounds and split verbs."""
    if not constraints.is_natural:
        return constraints
    language, bans = constraints.language, constraints.forbid
    require = [forms_of(term, language) for term in constraints.require]
    forms = unless_needed(forms_of(bans, language), constraints)
    forbid = list(dict.fromkeys([*bans, *forms]))
    return replace(constraints, require=require, forbid=forbid).fitted("exact")


def contradicts_itself(constraints: Constraints) -> bool:
    """Whether a required term is banned as it stands, which no ending should get round."""
    return any(
        all(any(holds(phrase, ban) for ban in constraints.forbid) for phrase in alternatives(term))
        for term in constraints.require
    )


def occurrences(text: Text, phrase: str, language: str) -> list[Occurrence]:
    """Where the text meets a required phrase of any kind."""
    if isinstance(phrase, Natural):
        return find_natural(text, phrase, language)
    return [Occurrence(*span) for span in text.find(phrase, isinstance(phrase, Stem))]


def broken_bans(text: Text, constraints: Constraints) -> Iterator[tuple[str, Occurrence]]:
    """The natural bans that the text has, each with its place."""
    language = constraints.language
    for ban in constraints.forbid:
        if isinstance(ban, Natural):
            needed = (o[:2] for p in constraints.phrases for o in occurrences(text, p, language))
            yield from ((ban, each) for each in find_ban(text, ban, language, needed))
