"""Finding a glossary's sources in a sentence that inflects them."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from lexmap.text.inflections import inflections_of
from lexmap.text.words import ATOM, caseless

_ENGLISH_PLURALS = ("s", "men", "dren", "a", "i", "ae", "feet", "teeth", "mice", "people")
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

    def mistakes_name(self, span: str, source: str, is_kept: bool) -> bool:
        """Whether a source with capitals is a name, and the words are something else.

        So `windows` is not `Windows`, nor `may` `May`, `it` `IT`, or `AWS` a plural of `AW`.
        """
        is_common, has_capitals = self._inflections.lemma(span.lower()), span.startswith(source)
        if source.isupper() and has_capitals:
            return span.isupper()
        if is_kept:
            return bool(is_common) or not has_capitals
        is_name = source[1:] != source[1:].lower() or self._inflections.lemma(source) == source
        return bool(is_name and is_common and span[0].islower())

    def is_other_class(self, span: str, source: str, targets: Iterable[str]) -> bool:
        """`filed` is no form of the noun `file`. Only its targets tell that the entry is one."""
        is_no_plural = self._inflections.language == "en" and any(
            not word.endswith(_ENGLISH_PLURALS) and word != own
            for word, own in zip(*(ATOM.findall(caseless(t)) for t in (span, source)), strict=False)
        )
        if not is_no_plural or not (inflections := inflections_of(self._target)):
            return False
        words = (word for target in targets for word in target.split())
        return all(len(inflections.forms(word)) <= _MOST_FORMS_OF_A_NOUN for word in words)
