"""Finding a glossary's sources in a sentence that inflects them."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from lexmap.text.inflections import inflections_of
from lexmap.text.words import ATOM, caseless

_ENGLISH_VERB_ENDINGS = ("ed", "ing")
_MOST_FORMS_OF_A_NOUN = 8  # In the languages whose nouns can be told so.


class Inflected:
    """`sources` are folded. English stands for a language that is not known."""

    def __init__(self, sources: Iterable[str], language: str | None, target: str | None) -> None:
        self._inflections, self._target = inflections_of(language or "en"), target or ""
        # Any of a phrase's words may be inflected in the glossary too: `intelligence artificielle`.
        self._phrases: dict[str, list[str]] = defaultdict(list)
        for source in sources if self._inflections else ():
            if not ATOM.fullmatch(source):
                self._phrases[self._root(source)].append(source)

    def _root(self, phrase: str) -> str:
        return ATOM.sub(lambda word: self._inflections.lemmas(word[0])[-1], phrase)

    def sources_of(self, span: str) -> Collection[str]:
        """What the words may be a form of, in any letter case, the likeliest first."""
        if not self._inflections:
            return ()
        if ATOM.fullmatch(span):
            return self._inflections.lemmas(span)
        return self._phrases.get(self._root(span), ()) if self._phrases else ()

    def is_common(self, span: str) -> bool:
        """Whether it is an everyday word, as `it` and `us` are."""
        return span.islower() and bool(self._inflections.lemma(span))

    def is_other_class(self, span: str, source: str, targets: Iterable[str]) -> bool:
        """`filed` is no form of the noun `file`. Only its targets tell that the entry is one."""
        is_verb = self._inflections.language == "en" and any(
            word.endswith(_ENGLISH_VERB_ENDINGS) and word not in caseless(source).split()
            for word in caseless(span).split()
        )
        if not is_verb or not (inflections := inflections_of(self._target)):
            return False
        words = (word for target in targets for word in target.split())
        return all(len(inflections.forms(word)) <= _MOST_FORMS_OF_A_NOUN for word in words)
