"""A term in the form that its sentence needs: inflected, capitalised, in a compound, or split."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import regex

from lexmap.text.inflections import Inflections, capitalised, inflections_of
from lexmap.text.lexicon import is_word
from lexmap.text.occurrences import Span, Text
from lexmap.text.words import ATOM, OPENING, capitals, caseless, folded, place_at_end

_MOST_FORMS = 100
# A verb's own pronoun changes with its subject, and may stand apart.
_REFLEXIVES = {
    "de": r"^sich (?=.)",
    "nl": r"^zich (?=.)",
    "fr": r"^s(?:e |')(?=\w+(?:er|ir|re)\b)",
    "es": r"(?<=^\w+[aei]r)se\b",
}
# The pronouns that are written as one word with a verb, which may then get an accent.
_ENCLITICS = {"es": regex.compile(r"(?<=\w{4})(?:me|te|se|nos)?(?:l[aeo]s?)?$")}
_UNACCENTED = str.maketrans("áéíóú", "aeiou")
# A particle ends its clause. Before anything else it is a preposition.
_AFTER_PARTICLE = regex.compile(
    r"""(?x) [ "'\p{Pi}\p{Pf}\ufffc]* (?: $ | [.,;:!?…()/–—]
    | (?<=[ ]) (?: - | (?: und|oder|bzw|sowie|aber|als|wie|en|of|maar )\b ))"""
)
_STOP = regex.compile(r"(?<!\b\p{L})[.;!?] \p{Lu}")  # Not in `z. B.`
_CLAUSE = 300  # The most characters between a verb and the rest of its term.


class Occurrence(NamedTuple):
    """Indices of the text. `apart` is the rest of a term that is split: `hoch` of `lädt … hoch`."""

    start: int
    end: int
    apart: Span | None = None


class _Way(NamedTuple):
    """Words in a row, each with its forms, and any that follow them later in the clause."""

    words: str
    forms: tuple[tuple[str, ...], ...]
    later: str = ""


@functools.lru_cache(maxsize=10_000)
def _ways(term: str, language: str) -> list[_Way]:
    inflections, term = inflections_of(language), folded(term).strip()
    term = regex.sub(_REFLEXIVES[language], "", term) if language in _REFLEXIVES else term
    words = ATOM.findall(term)
    ways = [_Way(term, tuple(inflections.forms(w) if is_word(w) else (w,) for w in words))]
    rest, _, last = term.rpartition(" ")
    particle, verb = inflections.separable(last) or ("", last)
    if particle or (rest and last.islower() and inflections.is_verb(last)):
        ways.append(_Way(verb, (tuple(inflections.finite(verb)),), f"{rest} {particle}".strip()))
    return ways


def find_natural(text: Text, term: str, language: str, compounds: bool = True) -> list[Occurrence]:
    """Where the text has the term, in order. With `compounds`, it may be part of a longer word."""
    inflections, read = inflections_of(language), text.without_access_keys()
    found = {Occurrence(*span) for span in text.find(term)}
    for way in _ways(str(term), language):
        for start, end in _places(read, way, inflections, compounds and not way.later):
            apart = _later(read, way.later, end, inflections) if way.later else None
            if apart or not way.later:
                found.add(Occurrence(*read.span(start, end), apart and read.span(*apart)))
    return sorted(found, key=lambda each: (each.start, -each.end))


def find_ban(text: Text, ban: str, language: str, needed: Iterable[Span]) -> list[Occurrence]:
    """Where the text has a form of the ban.

    Inside a span that a required term has `needed`, only the ban as it is spelt counts.
    """
    found = find_natural(text, ban, language)
    spared = list(needed) if found else []
    return [
        each
        for each in found
        if not any(start <= each.start and each.end <= end for start, end in spared)
        or each[:2] in text.find(ban)
    ]


@functools.lru_cache(maxsize=10_000)
def _starts(forms: tuple[str, ...]) -> set[str]:
    """A word without any of these can be passed over. A compound may drop a form's last letter."""
    return {caseless(form[:-1] or form).translate(_UNACCENTED) for form in forms}


def _places(text: Text, way: _Way, inflections: Inflections, compounds: bool) -> Iterator[Span]:
    small = caseless(text.key).translate(_UNACCENTED)
    first, *others = ([start for start in _starts(own) if start in small] for own in way.forms)
    if not first or not all(others):
        return
    own, atoms = list(ATOM.finditer(way.words)), list(ATOM.finditer(text.key))
    for i in range(len(atoms) - len(own) + 1):
        word = caseless(atoms[i][0]).translate(_UNACCENTED)
        if not any(start in word for start in first):
            continue
        run, parts = atoms[i : i + len(own)], []
        for k, (atom, forms) in enumerate(zip(run, way.forms, strict=True)):
            if k and (atom.start() == run[k - 1].end()) != (own[k].start() == own[k - 1].end()):
                break
            opens = compounds and k == 0, compounds and k == len(own) - 1
            if not (part := _part(text, atom, forms, inflections, *opens)):
                break
            parts.append(part)
        else:
            if text.is_whole(run[0].start(), run[-1].end()):
                yield parts[0][0], parts[-1][1]


def _part(
    text: Text,
    word: regex.Match[str],
    forms: Sequence[str],
    inflections: Inflections,
    may_precede: bool,
    may_follow: bool,
) -> Span | None:
    """Where the word has one of the forms. Other words may precede or follow it in a compound."""
    written, small = word[0], word[0].lower()
    if same := [form for form in forms if caseless(form) == caseless(written)]:
        # Inside a German sentence, `Rate` is a noun and no form of `raten`.
        is_declined = len(written) > max(len(forms[0]), 6)  # As `Verfügbare` in a heading.
        is_noun = written.istitle() and not is_declined and inflections.lemma(written)
        other = is_noun and forms[0] not in same
        lent = not other or place_at_end(text.masked[: word.start()]) == OPENING
        fits = any(form == written or (lent and not written.islower()) for form in same)
        return word.span() if fits else None
    if (pronouns := _ENCLITICS.get(inflections.language)) and forms[0].endswith("r"):
        return word.span() if pronouns.sub("", small, 1).translate(_UNACCENTED) in forms else None
    if not inflections.compounds or len(small) != len(written):
        return None
    leaders = inflections.leaders(forms[0]) if may_follow else []
    if written in leaders and text.key.startswith("-", word.end()):  # `Arbeits- und Ruhezeit`
        return word.span()
    for form in [*sorted(forms, key=len, reverse=True), *leaders]:
        before, part, after = small.partition(form.lower())
        fits = (may_precede or not before) and (may_follow or not after)
        if part and fits and (after and not before if form in leaders[1:] else before or after):
            start = word.start() + len(before)
            if inflections.is_compound(written[: len(before)], form, after):
                return start, start + len(part)
    return None


def _later(text: Text, words: str, after: int, inflections: Inflections) -> Span | None:
    """The verb's clause ends with its sentence, or with the first particle that ends one."""
    stop = _STOP.search(text.masked, after, after + _CLAUSE)
    limit, particles = stop.start() if stop else after + _CLAUSE, inflections.particles
    closing = (
        word.end()
        for word in ATOM.finditer(text.masked, after, limit)
        if word[0] in particles and _AFTER_PARTICLE.match(text.masked, word.end())
    )
    last, way = next(closing, None), _ways(words, inflections.language)[0]
    way = _Way(words, ((words,),)) if words in particles else way
    for start, end in _places(text, way, inflections, False):
        if after < start and (end == last if words.split()[-1] in particles else end <= limit):
            return start, end
    return None


class Written(NamedTuple):
    """One way to write a term, for a search to ask for.

    Attributes:
        phrases: Whole words, of which one must come. The likeliest are first.
        later: If the term is split: words, of which one must come as well.
    """

    phrases: list[str]
    later: list[str]


@functools.lru_cache(maxsize=10_000)
def written_forms(term: str, language: str) -> list[Written]:
    """In one piece and then, if it can be, split."""
    found = []
    for way in _ways(term, language):
        phrases = [(0, "")]
        for forms, gap in zip(way.forms, ATOM.split(way.words)[1:], strict=True):
            longer = product(phrases, enumerate(forms))
            phrases = sorted((a + b, start + form + gap) for (a, start), (b, form) in longer)
            del phrases[_MOST_FORMS:]
        cased = (each for _, text in phrases for each in (text, *capitals(text)[:1]))
        later = [way.later] if way.later else []
        if later and way.later.split()[-1] in inflections_of(language).particles:
            later = [way.later + stop for stop in ".,:;!?"]
        found.append(Written(list(islice(dict.fromkeys(cased), _MOST_FORMS)), later))
    return found


def unsplit_imperatives(term: str, language: str) -> list[str]:
    """`Hochladen Sie`, which a model turns to when it is made to write the verb in one piece."""
    verb = term.rpartition(" ")[2].lower()
    is_separable = language == "de" and inflections_of(language).separable(verb)
    return [f"{verb} Sie", f"{capitalised(verb)} Sie"] if is_separable else []
