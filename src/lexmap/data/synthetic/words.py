"""The kinds of word in the lexicon, and how German inflects them."""

from dataclasses import dataclass
from typing import Literal

Case = Literal["nominative", "accusative", "dative"]
CASES: tuple[Case, ...] = ("nominative", "accusative", "dative")

# By gender, which is named by its article, or `plural`; then by case, in the order of CASES.
_DEFINITE = {
    "der": ("der", "den", "dem"),
    "die": ("die", "die", "der"),
    "das": ("das", "das", "dem"),
    "plural": ("die", "die", "den"),
}
_INDEFINITE = {
    "der": ("ein", "einen", "einem"),
    "die": ("eine", "eine", "einer"),
    "das": ("ein", "ein", "einem"),
    "plural": ("zwei", "zwei", "zwei"),
}
_ENDING_AFTER_DEFINITE = {
    "der": ("e", "en", "en"),
    "die": ("e", "e", "en"),
    "das": ("e", "e", "en"),
    "plural": ("en", "en", "en"),
}
_ENDING_AFTER_INDEFINITE = {
    "der": ("er", "en", "en"),
    "die": ("e", "e", "en"),
    "das": ("es", "es", "en"),
    "plural": ("e", "e", "en"),
}


@dataclass(frozen=True)
class GermanNoun:
    """A weak noun has an `oblique` singular outside the nominative: `der Junge`, `den Jungen`."""

    gender: str
    singular: str
    plural: str
    oblique: str | None = None

    def form(self, case: Case, plural: bool) -> str:
        if not plural:
            return self.oblique if self.oblique and case != "nominative" else self.singular
        takes_n = case == "dative" and not self.plural.endswith(("n", "s"))
        return f"{self.plural}n" if takes_n else self.plural

    def phrase(self, case: Case, plural: bool, definite: bool, adjective: str | None) -> str:
        """The article, the adjective given by its stem, and the noun, all in agreement."""
        row, column = "plural" if plural else self.gender, CASES.index(case)
        words = [(_DEFINITE if definite else _INDEFINITE)[row][column]]
        if adjective:
            endings = _ENDING_AFTER_DEFINITE if definite else _ENDING_AFTER_INDEFINITE
            words.append(adjective + endings[row][column])
        return " ".join([*words, self.form(case, plural)])


@dataclass(frozen=True)
class Noun:
    singular: str
    plural: str
    german: tuple[GermanNoun, ...]


@dataclass(frozen=True)
class Word:
    """An adverb, or an adjective given by its German stems."""

    english: str
    german: tuple[str, ...]


@dataclass(frozen=True)
class Topic:
    """Nouns that fit the same verbs, and the adjectives that fit them."""

    nouns: tuple[Noun, ...]
    adjectives: tuple[Word, ...]


@dataclass(frozen=True)
class Verb:
    """A transitive verb. A separable one has a `particle`, which its finite forms leave out."""

    base: str
    third_person: str
    past: str
    german_plural: str
    german_singular: str
    participle: str
    objects: tuple[Topic, ...]
    particle: str = ""
    has_recipient: bool = False


def noun(english: str, *german: str) -> Noun:
    """From `boy/boys` or, for a plural in -s, `boy`; and `der Junge Jungen Jungen`."""
    singular, _, plural = english.partition("/")
    return Noun(singular, plural or f"{singular}s", tuple(GermanNoun(*g.split()) for g in german))


def word(english: str, *german: str) -> Word:
    return Word(english, german)


def verb(english: str, german: str, *objects: Topic, has_recipient: bool = False) -> Verb:
    """From `open opens opened`, and `auf|machen macht aufgemacht`."""
    base, third_person, past = english.split()
    infinitive, singular, participle = german.split()
    particle, _, plural = infinitive.rpartition("|")
    return Verb(
        base, third_person, past, plural, singular, participle, objects, particle, has_recipient
    )
