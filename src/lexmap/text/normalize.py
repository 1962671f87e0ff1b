"""The one normal form of text, and what counts as a word."""

import unicodedata

import regex

# Scripts that are written without spaces between words, with the marks that they share.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u30fc\uff70"
)
# A letter or digit of a script with spaces. Combining marks belong to their letter.
WORD_CHARACTER = rf"(?:(?![{UNSPACED}])[\p{{L}}\p{{N}}\p{{M}}])"

_INVISIBLE = regex.compile(r"[\u00ad\u200b\u2060\ufeff\ufdd0\p{Cs}]")
_BLANK = regex.compile(r"[\s\p{Cc}]+")


def normalize(text: str) -> str:
    """Composed accents, no invisible characters, and single spaces between words.

    Case, quotation marks and full-width punctuation stay as they are.
    """
    visible = _INVISIBLE.sub("", text)
    return unicodedata.normalize("NFC", _BLANK.sub(" ", visible).strip())
