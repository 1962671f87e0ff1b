"""The one normal form of text."""

import unicodedata

import regex

# Scripts that are written without spaces between words, with the marks that they share.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u30fc\uff70"
)

# Joiners, variation selectors, tags and Mongolian's vowel separator are spelling, and stay.
_SPELLING = r"\p{Word_Break=Extend}\p{Word_Break=ZWJ}\u180e"
_INVISIBLE = regex.compile(
    rf"(?V1)[[[\p{{Default_Ignorable_Code_Point}}&&\p{{Cf}}]--[{_SPELLING}]]\ufdd0\p{{Cs}}]"
)
_BLANK = regex.compile(r"[\s\p{Cc}]+")


def normalize(text: str) -> str:
    """Composed accents, no direction marks or soft hyphens, and single spaces between words.

    Case, quotation marks and full-width punctuation stay as they are.
    """
    visible = text if text.isprintable() else _INVISIBLE.sub("", text)
    return unicodedata.normalize("NFC", _BLANK.sub(" ", visible).strip())
