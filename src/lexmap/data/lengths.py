"""A sentence's length in words, also where a script has no spaces between them."""

import math

import regex

from lexmap.text.normalize import UNSPACED

_UNSPACED = regex.compile(f"[{UNSPACED}]+")
_HAN = regex.compile(r"[\p{Han}\p{Bopomofo}]")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}\u30fc\uff70]")


def words_in(text: str) -> int:
    """The words between spaces, or about as many as an English translation would have.

    A word takes 1.5 Chinese characters, 4 kana, or 6 characters of Thai and its neighbours.
    """
    if text.isascii() or not (unspaced := "".join(_UNSPACED.findall(text))):
        return len(text.split())
    han, kana = len(_HAN.findall(unspaced)), len(_KANA.findall(unspaced))
    twelfths = 8 * han + 3 * kana + 2 * (len(unspaced) - han - kana)
    between = _UNSPACED.sub(" ", text).split()
    return math.ceil(twelfths / 12) + sum(any(map(str.isalnum, word)) for word in between)
