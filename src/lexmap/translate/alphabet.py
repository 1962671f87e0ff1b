"""Which characters a model can read and write, and what to give it in place of the others."""

import functools
import unicodedata
from collections import Counter

import regex
from anyascii import anyascii

from lexmap.constraints.phrases import usual_length
from lexmap.constraints.spelling import speller_of
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible
from lexmap.models.abilities import Loaded
from lexmap.translate.languages import languages_of_model
from lexmap.translate.surface import cased, search_constraints

_IN_NO_VOCABULARY = "\U0010fffd"
_SYMBOL = regex.compile(r"[\p{S}\p{No}]")
# These have plain twins: an accented letter, and typographic or full-width punctuation.
_HAS_A_TWIN = regex.compile(
    r"[\p{Latin}\p{Nd}\p{Quotation_Mark}\p{Terminal_Punctuation}\p{Dash}…（）ʼ]"
)
_NO_SOUND = regex.compile(r"[\p{Mn}\p{Cf}¿¡]")


class Alphabet:
    """`task` is put before whatever the model is asked to read."""

    def __init__(self, model: Loaded, task: str = "") -> None:
        self.model, self.task = model, task
        # English stands for one that is not known, as most of its rules hold for any.
        self.language = languages_of_model(model, task)[0] or "en"
        self._unknown = self.encode(_IN_NO_VOCABULARY)
        self._usual = {" "}
        self._reads = functools.cache(lambda letter: self.encode(letter) != self._unknown)
        self._writes = functools.cache(lambda letter: can_write(model, letter))

    def encode(self, text: str) -> list[int]:
        return list(self.model.source.encode(self.task + text))

    def pieces(self, word: str) -> list[int]:
        """Those of the word alone, without the task, special tokens and a lone space."""
        return list((Counter(self.encode(word)) - Counter(self._unknown)).elements())

    def reads(self, text: str) -> bool:
        return all(map(self._reads, text.replace(" ", "")))

    def writes(self, text: str) -> bool:
        return all(map(self._writes, text.replace(" ", ""))) or can_write(self.model, text)

    def is_usual(self, text: str) -> bool:
        """Whether the model can read all of a source, and can copy what it may have to copy."""
        if self._usual.issuperset(text):
            return True
        self._usual.update(filter(self._is_usual, set(text) - self._usual))
        return self._usual.issuperset(text)

    def _is_usual(self, letter: str) -> bool:
        if not self._reads(letter):
            return False
        copied = _SYMBOL.match(letter) or (letter.isalpha() and not self._is_native(letter))
        return not copied or self._writes(letter)

    def _is_native(self, letter: str) -> bool:
        """The letters of the source's own language are found in pieces of several letters."""
        if letter.isascii() or not (_HAS_A_TWIN.match(letter) and self._native):
            return True
        return letter.lower() in self._native

    @functools.cached_property
    def _native(self) -> set[str]:
        vocabulary = getattr(self.model.source, "vocabulary", None)
        pieces = (text.strip().lower() for text in (vocabulary.texts if vocabulary else ()))
        return {letter for piece in pieces if len(piece) > 1 for letter in piece}

    def respelt(self, text: str) -> str | None:
        """`text` with plain twins for what is unusual in it, or None if something has no twin."""
        plain = "".join(each if self.is_usual(each) else _twin(each) for each in text)
        return plain if self.reads(plain) and self.is_usual(plain) else None

    def near_forms(self, term: str) -> list[str]:
        """`term` with small letters for those that cannot be written, and with ASCII for them."""
        forms = (
            "".join(c if c == " " or self._writes(c) else change(c) for c in term)
            for change in (str.lower, anyascii)
        )
        return [" ".join(form.split()) for form in forms if form.strip()]

    def cased(self, word: str) -> str:
        """In small letters, for a model that writes no others."""
        return cased(self.model, Constraints([word])).phrases[0] if word else word


def _twin(letter: str) -> str:
    if _NO_SOUND.match(letter):
        return ""
    if _HAS_A_TWIN.match(letter):
        return anyascii(letter)
    return unicodedata.normalize("NFD", letter)[0] if letter.isalpha() else letter


def can_write(model: Loaded, term: str) -> bool:
    try:
        spelt = search_constraints(model, Constraints([term]))
        usual_length(spelt, speller_of(model.target.vocabulary))
    except Infeasible:
        return False
    return True
