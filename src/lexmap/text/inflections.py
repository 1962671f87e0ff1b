"""The forms of single words, from simplemma's dictionaries.

Those give one lemma for each form. So a form that is also a word of its own is missing from its
lemma's paradigm, as the French verb `partage` is, and is supplied from words that inflect alike.
"""

import functools
import re
from collections import Counter
from collections.abc import Iterable

from lexmap.text.lexicon import Lexicon
from lexmap.text.words import caseless

_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs", "fil": "tl"}
# In these a compound is one word. The values are what may stand between its parts.
_LINKS = {
    "de": ("s", "es", "n", "en", "e", "er"),
    "lb": ("s", "en", "er"),
    "nl": ("s", "e", "en"),
    **dict.fromkeys(["da", "nb", "nn", "sv"], ("s", "e")),
    **dict.fromkeys(["et", "fi", "hu", "is"], ()),
}
# What a separable verb starts with.
_PARTICLES = {
    "de": "ab an auf aus bei bereit dar durch ein entgegen fehl fern fest fort frei gleich her "
    "herab heran herauf heraus herbei herein herum herunter hervor hin hinauf hinaus hinein "
    "hinunter hinzu hoch los mit nach nieder runter sicher statt teil überein um vor voran voraus "
    "vorbei wahr weg weiter wieder zu zurück zusammen zwischen",
    "nl": "aan achter af bij binnen deel door goed in los mee na neer om op over plaats rond samen "
    "tegen terug toe uit vast voor vrij weg",
}
_DERIVED = re.compile("(ung|heit|keit|schaft|isch|lich|ier|iert)(e[mnrs]?)?$")
_SHORTEST_HEAD = 4  # Of a compound that the dictionary lacks, whose last part gives its forms.
_LONGEST_WORD = 80
_MOST_CUT = 3  # A form that changes more of its lemma's last letters is irregular.
_PEERS = 500

# How a form is made of its lemma: the letters to cut from the end, and those to add.
_Change = tuple[int, str]


@functools.cache
def inflections_of(language: str) -> "Inflections":
    return Inflections(_CODES.get(language, language))


def capitalised(word: str) -> str:
    return word[:1].title() + word[1:]


class Inflections:
    """In a language that has no dictionary, a word is its only form."""

    def __init__(self, language: str) -> None:
        self.language, self.compounds = language, language in _LINKS
        self.particles = _PARTICLES.get(language, "").split()
        self._lexicon = Lexicon(language)
        self._endings = self._lexicon.endings
        self.lemma = functools.lru_cache(100_000)(self._lexicon.lemma)
        self.forms = functools.lru_cache(100_000)(self._forms)
        self.lemmas = functools.lru_cache(100_000)(self._lemmas_of)
        self._patterns = functools.cache(self._patterns_of)

    def __bool__(self) -> bool:
        return bool(self._endings)

    def knows(self, word: str) -> bool:
        return self._spelling(word) is not None

    def _spelling(self, word: str) -> str | None:
        """In the letter case that the dictionary has it in."""
        cases = word, word.lower(), word.capitalize()
        return next((each for each in cases if self.lemma(each)), None)

    def _lemmas_of(self, word: str) -> tuple[str, ...]:
        """The caseless words that it may be a form of. The last is the one that all forms share."""
        found = [word]
        if known := self._spelling(word):
            found += filter(None, [self.lemma(word.lower()), lemma := self.lemma(known)])
            found.append(self.lemma(lemma) or lemma)
        elif head := self._head(word):
            found.append(word[: -len(head)] + self.lemma(head))
        else:  # A known word has its forms listed, so `systemd` is none of `system`.
            cut = ((word[: -len(end)], end) for end in self._endings if word[2:].endswith(end))
            found += [stem for stem, end in cut if end == "s" or not self.knows(stem)][::-1]
        return tuple(dict.fromkeys(map(caseless, found[::-1])))[::-1]

    def _forms(self, word: str) -> tuple[str, ...]:
        """The word, and then its other forms, the most alike first. Case is the dictionary's."""
        small = word.lower()
        if word[1:] != small[1:]:  # `API` and `iPhone` are no forms of anything.
            found = {word + end for end in self._endings if end == "s"}
        else:
            found = self._listed(word)
            found |= set() if len(found) > 1 else self._guessed(word)
            # The plural of a loan word is often listed as a word of its own.
            if word != small and len(word) > 3 and self.lemma(word + "s") == word + "s":
                found.add(word + "s")
        if self.language == "de":
            found |= _declined(found)
        if parts := self.separable(word):
            found.update(parts[0] + form for form in self.finite(parts[1]))
            found.update([f"{parts[0]}zu{parts[1]}"] if self.language == "de" else [])
        return word, *_nearest_first(word, found - {word})

    def _listed(self, word: str) -> set[str]:
        """A glossary may have a verb with a capital, as a button does, and a noun without one."""
        known = self._spelling(word)
        other = word.lower() if word[0].isupper() else capitalised(word)
        # A short noun is spelt like another word by chance, as `Weg` and `Link` are.
        is_meant = len(word) > 4 if other.islower() else self.lemma(word) != word
        is_meant &= self.lemma(other) == other
        spellings = filter(None, [known, other if is_meant else None])
        return {form for each in spellings for form in self._paradigm(each)}

    def _guessed(self, word: str) -> set[str]:
        """Those of a compound's last part, or else the common ones that make no other word."""
        if head := self._head(word):
            return {word[: -len(head)] + form.lower() for form in self._paradigm(head)}
        changes = [(0, ending) for ending in self._endings] if len(word) > 2 else []
        if len(word) > 4 and word.islower():  # It may be a verb, such as `uploader`.
            changes += next(iter(self._patterns(word[-2:], False)), ())
        forms = (word[: len(word) - cut] + ending for cut, ending in changes)
        return {form for form in forms if not self.knows(form)}

    def is_verb(self, word: str) -> bool:
        """Whether it is an infinitive, in a language with separable verbs."""
        small = word.lower()
        return (
            bool(self.particles and small)
            and self.lemma(small) == small
            and self.knows(small + "d")
        )

    def finite(self, verb: str) -> list[str]:
        """Its forms less the participles, which never move."""
        marks = verb + "d", *["ge"] * (not verb.startswith("ge"))
        return [form for form in self.forms(verb) if not form.startswith(marks)]

    def separable(self, word: str) -> tuple[str, str] | None:
        """The particle and the verb, as `hoch` and `laden`."""
        small = word.lower()
        if word != small and self.lemma(word) and not self.is_verb(word):  # The noun `Anlagen`.
            return None
        splits = ((p, small[len(p) :]) for p in self.particles[::-1] if small.startswith(p))
        return next((split for split in splits if self.is_verb(split[1])), None)

    def _head(self, word: str) -> str | None:
        """The longest word that ends a compound, in the case that the compound asks for."""
        starts = range(3, len(word) - _SHORTEST_HEAD + 1)
        for start in starts if self.compounds and len(word) <= _LONGEST_WORD else ():
            head = word[start:].lower()
            if known := self._spelling(capitalised(head) if word[0].isupper() else head):
                return known
        return None

    def _paradigm(self, word: str) -> set[str]:
        lemma, listed = self.lemma(word), self._lexicon.forms
        if len(word) < 4:  # The dictionary takes `usted` for a form of `tú`, and `est` of `été`.
            return {form for form in [word, *listed(word)] if form[0] == word[0]}
        forms = {word, lemma, *listed(lemma), *self._supplied(lemma)}
        forms.update([f for own in forms for f in listed(own) if own in f])  # As a participle has.
        usual = (form for form in forms if form[1:] == form[1:].lower())
        return {form for form in usual if form[0].isupper() in (word[0].isupper(), lemma.istitle())}

    def _supplied(self, lemma: str) -> list[str]:
        """The forms of the commonest pattern that has all of the lemma's known ones."""
        own = self._pattern(lemma)
        peers = self._patterns(lemma[-2:], lemma[0].isupper()) if len(own) > 1 else []
        fuller = next((pattern for pattern in peers if pattern >= own), own)
        return [lemma[: len(lemma) - cut] + ending for cut, ending in fuller - own]

    def _pattern(self, lemma: str) -> frozenset[_Change]:
        shared = ((form, _shared(form, lemma)) for form in self._lexicon.forms(lemma))
        changes = ((len(lemma) - n, form[n:]) for form, n in shared if n and form != lemma)
        return frozenset(change for change in changes if change[0] <= _MOST_CUT)

    def _patterns_of(self, ending: str, capital: bool) -> list[frozenset[_Change]]:
        """Those of the lemmas that end alike, the commonest first."""
        alike = [each for each in self._lexicon.ending_in(ending) if each[0].isupper() == capital]
        counts = Counter(map(self._pattern, alike[:: len(alike) // _PEERS + 1]))
        return [pattern for pattern, count in counts.most_common() if count > 1]

    def leads_compounds(self, word: str) -> bool:
        """Whether it is a noun, as far as that shows, in a language that joins them."""
        is_noun = word[0].isupper() if self.language in ("de", "lb") else not self.is_verb(word)
        return self.compounds and len(word) > 2 and is_noun

    def is_compound(self, before: str, part: str, after: str) -> bool:
        """Whether a word that is written as these three is made of `part` and other words.

        A short part stands in many words by chance, as `Rat` does in `Ration`, so more is asked.
        """
        word, is_noun = before + part.lower() + after, self.leads_compounds(part)
        if not self.compounds or len(word) > _LONGEST_WORD or len(part) < (3 if is_noun else 5):
            return False
        # What ends in a German noun is a noun, which `folgende` is not.
        is_other = word[0].islower() or (len(part) < 6 and self.lemma(word.lower()))
        if self.language == "de" and is_noun and not after and is_other:
            return False
        # `mitteilen` is no kind of `teilen`, nor `Einstellung` of `Stellung`.
        if before.lower() in self.particles and (before.islower() or len(before) < 4):
            return False
        is_new = len(part) > 5 and not self.knows(word) and not _DERIVED.search(after)
        if is_new and all(len(rest) > 3 for rest in (before, after) if rest):
            return True  # Its other parts may be names.
        least = max(3, (8 if self.knows(word) else 7) - len(part))
        rests = [after.removeprefix(link) for link in ("", *_LINKS[self.language])]
        follows = not after or any(rest and self._are_words(rest, least) for rest in rests)
        return follows and self._are_words(before, least, leading=True)

    def leaders(self, word: str) -> list[str]:
        """How it may stand only at the start of a compound: `Arbeits`, and `Such` for `Suche`."""
        linked = [word + link for link in _LINKS.get(self.language, ())[:1]]
        return [*linked, word[:-1]] if linked and len(word) > 4 and word[-1] == "e" else linked

    def _are_words(self, text: str, least: int, leading: bool = False) -> bool:
        """Whether it is made of words of at least so many letters. Such as are `leading` in a
        compound may have a link, or be the stem of a verb."""
        reached = {0}
        for end in range(least, len(text) + 1):
            leads = leading or end < len(text)
            if any(end - i >= least and self._is_word(text[i:end], leads) for i in reached):
                reached.add(end)
        return len(text) in reached

    def _is_word(self, text: str, leads: bool) -> bool:
        text = text.lower()
        if not leads:
            return self.knows(text)
        bare = (text.removesuffix(link) for link in _LINKS[self.language])
        return any(len(word) > 2 and self.knows(word) for word in (text, *bare, text + "en"))


def _declined(forms: set[str]) -> set[str]:
    """All five endings of German participles and adjectives, of which the dictionary has some."""
    stems = [
        form
        for form in forms
        if form.islower() and form + ("en" if form.endswith(("t", "nd")) else "em") in forms
    ]
    return {stem + ending for stem in stems for ending in ("e", "em", "en", "er", "es")}


def _shared(first: str, second: str) -> int:
    """How many letters they start with in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))


def _nearest_first(word: str, forms: Iterable[str]) -> list[str]:
    def distance(form: str) -> int:
        return len(word) + len(form) - 2 * _shared(word.lower(), form.lower())

    return sorted(forms, key=lambda form: (distance(form), form))
