"""Builds each sentence in English and German at once.

Nouns keep their order between the languages, but the verb moves: German puts it second in a main
clause and last in a subordinate one, and ends a clause with a participle, infinitive or particle.
A German synonym is drawn at random, so the source alone does not tell which one the reference has.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from lexmap.data.synthetic import lexicon
from lexmap.data.synthetic.words import CASES, Case, Noun, Topic, Verb, Word

T = TypeVar("T")

MIN_WORDS, MAX_WORDS = 5, 14
# The odds of a word's synonyms, by how many it has.
ODDS = {1: (1.0,), 2: (0.68, 0.32), 3: (0.56, 0.28, 0.16)}
CONTRACTIONS = {"in dem": "im", "an dem": "am"}


@dataclass(frozen=True)
class _Phrase:
    english: str = ""
    german: str = ""
    plural: bool = False


@dataclass(frozen=True)
class _Verbs:
    """A clause's verbs. German has the `finite` one early and the `rest` at the end.

    A subordinate clause ends with both, as `final`.
    """

    english: str
    finite: str
    rest: str
    final: str


@dataclass(frozen=True)
class _Clause:
    subject: _Phrase
    adverb: _Phrase
    verbs: _Verbs
    complements: list[_Phrase]

    @property
    def english(self) -> str:
        complements = (phrase.english for phrase in self.complements)
        return _join(self.subject.english, self.adverb.english, self.verbs.english, *complements)

    @property
    def _middle(self) -> str:
        return _join(self.adverb.german, *(phrase.german for phrase in self.complements))

    @property
    def subject_first(self) -> str:
        return _join(self.subject.german, self.verbs.finite, self._middle, self.verbs.rest)

    @property
    def verb_first(self) -> str:
        return _join(self.verbs.finite, self.subject.german, self._middle, self.verbs.rest)

    @property
    def verb_last(self) -> str:
        return _join(self.subject.german, self._middle, self.verbs.final)


def _join(*parts: str) -> str:
    return " ".join(part for part in parts if part)


class _Grammar:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._used: list[Noun] = []

    # Only `random()` is promised to give the same numbers in every Python version.
    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _any(self, options: Sequence[T]) -> T:
        return options[int(self._random.random() * len(options))]

    def _synonym(self, synonyms: Sequence[T]) -> T:
        draw = self._random.random()
        for synonym, odds in zip(synonyms, ODDS[len(synonyms)], strict=True):
            draw -= odds
            if draw < 0:
                return synonym
        return synonyms[-1]

    def _word(self, words: Sequence[Word]) -> _Phrase:
        word = self._any(words)
        return _Phrase(word.english, self._synonym(word.german))

    def _noun_phrase(self, topic: Topic, case: Case, definite: bool) -> _Phrase:
        noun = self._any([noun for noun in topic.nouns if noun not in self._used])
        self._used.append(noun)
        plural = self._chance(0.25)
        adjective = self._word(topic.adjectives) if self._chance(0.3) else _Phrase()
        english = _join(adjective.english, noun.plural if plural else noun.singular)
        article = "the" if definite else "two" if plural else "an" if english[0] in "aeiou" else "a"
        german = self._synonym(noun.german).phrase(case, plural, definite, adjective.german)
        return _Phrase(f"{article} {english}", german, plural)

    def _place(self) -> _Phrase:
        english, preposition, noun = self._any(lexicon.PLACES)
        german = f"{preposition} {self._synonym(noun.german).phrase('dative', False, True, None)}"
        start, _, last = german.rpartition(" ")
        return _Phrase(f"{english} the {noun.singular}", f"{CONTRACTIONS.get(start, start)} {last}")

    def _agreeing(self, verbs: Sequence[tuple[str, str, str, str]], plural: bool) -> _Phrase:
        forms = self._any(verbs)
        return _Phrase(forms[1], forms[3]) if plural else _Phrase(forms[0], forms[2])

    def _verbs(self, verb: Verb, tense: str, plural: bool) -> _Verbs:
        if tense == "present":
            finite = verb.german_plural if plural else verb.german_singular
            english = verb.base if plural else verb.third_person
            return _Verbs(english, finite, verb.particle, verb.particle + finite)
        if tense == "past":
            english, finite, rest = verb.past, "haben" if plural else "hat", verb.participle
        else:
            modal = self._agreeing(lexicon.MODALS, plural)
            english, finite = f"{modal.english} {verb.base}", modal.german
            rest = verb.particle + verb.german_plural
        return _Verbs(english, finite, rest, f"{rest} {finite}")

    def _clause(self, tense: str, habitual: bool) -> _Clause:
        verb = self._any(lexicon.VERBS)
        subject = self._noun_phrase(lexicon.PEOPLE, "nominative", self._chance(0.7))
        adverb = self._word(lexicon.FREQUENCIES) if habitual else _Phrase()
        # Where a German object is indefinite, a place would rather come before it; where it is
        # definite, a frequency would rather come after. Either would change the terms' order.
        has_place = not habitual and not verb.has_recipient and self._chance(0.4)
        definite = has_place or (not habitual and self._chance(0.3))
        complements = []
        if verb.has_recipient:
            complements.append(self._noun_phrase(lexicon.PEOPLE, "dative", True))
        complements.append(self._noun_phrase(self._any(verb.objects), "accusative", definite))
        if has_place:
            complements.append(self._place())
        return _Clause(subject, adverb, self._verbs(verb, tense, subject.plural), complements)

    def sentence(self) -> tuple[str, str]:
        self._used.clear()
        shape = self._any(("plain", "plain", "fronted", "fronted", "subordinate"))
        tense = self._any(("present", "present", "past", "modal"))
        habitual = tense == "present" and shape != "fronted" and self._chance(0.4)
        clause = self._clause(tense, habitual)
        if shape == "plain":
            english, german = clause.english, clause.subject_first
        elif shape == "fronted":
            time = self._word(lexicon.PAST_TIMES if tense == "past" else lexicon.PRESENT_TIMES)
            english = f"{time.english} {clause.english}"
            german = f"{time.german} {clause.verb_first}"
        else:
            speaker = self._noun_phrase(lexicon.PEOPLE, "nominative", True)
            says = self._agreeing(lexicon.VERBS_OF_SAYING, speaker.plural)
            english = f"{speaker.english} {says.english} {clause.english}"
            german = f"{speaker.german} {says.german} {clause.verb_last}"
        return f"{english[0].upper()}{english[1:]}.", f"{german[0].upper()}{german[1:]}."


def sentence_pairs(rows: int, seed: int) -> Iterator[tuple[str, str]]:
    """`rows` pairs of English and German, no two with the same English."""
    grammar = _Grammar(seed)
    seen: set[str] = set()
    while len(seen) < rows:
        pair = grammar.sentence()
        if pair[0] not in seen and all(MIN_WORDS <= len(s.split()) <= MAX_WORDS for s in pair):
            seen.add(pair[0])
            yield pair


def dictionary_entries() -> Iterator[tuple[str, str]]:
    """English and German terms, in each form that a sentence can hold."""
    entries = [
        (noun.plural if plural else noun.singular, german.form(case, plural))
        for topic in lexicon.TOPICS
        for noun in topic.nouns
        for german in noun.german
        for plural in (False, True)
        for case in (CASES if topic is lexicon.PEOPLE else ("accusative",))
    ]
    entries += [
        (noun.singular, german.form("dative", False))
        for _, _, noun in lexicon.PLACES
        for german in noun.german
    ]
    entries += [
        (adverb.english, german)
        for adverb in (*lexicon.FREQUENCIES, *lexicon.PRESENT_TIMES, *lexicon.PAST_TIMES)
        for german in adverb.german
    ]
    yield from dict.fromkeys(entries)
