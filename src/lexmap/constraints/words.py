"""What counts as a whole word: for the searches, and for finding a glossary's terms."""

import functools
import re
from collections.abc import Iterator

import regex

from lexmap.constraints.terms import Stem
from lexmap.text.normalize import UNSPACED, WORD_CHARACTER

# Kinds of character. A LETTER may also be a digit. A BYTE is only part of a character.
SPACE, LETTER, OTHER, BYTE = range(4)

LETTERS = regex.compile(f"{WORD_CHARACTER}+")
# A byte may be part of any character, so it is given the benefit of the doubt.
_LOOSE = regex.compile(rf"[{UNSPACED}\udc80-\udcff]")
_BYTE = re.compile("[\udc80-\udcff]")


@functools.cache
def kind_of(character: str) -> int:
    if character.isspace():
        return SPACE
    return BYTE if has_bytes(character) else LETTER if LETTERS.match(character) else OTHER


def has_bytes(text: str) -> bool:
    return _BYTE.search(text) is not None


def is_loose(edge: str) -> bool:
    """Whether a phrase with this first or last character may touch a letter on that side."""
    return _LOOSE.match(edge) is not None


def may_go_on(phrase: str) -> bool:
    """Whether a letter may follow `phrase`."""
    return isinstance(phrase, Stem) or is_loose(phrase[-1])


def whole_word_starts(phrase: str, text: str) -> list[int]:
    """Where `text` holds `phrase` as whole words."""
    return [
        i
        for i in find_all(text, phrase)
        if may_start(phrase, text, i) and may_stop(phrase, text, i + len(phrase))
    ]


def holds(phrase: str, ban: str) -> bool:
    """Whether `phrase` cannot be written without `ban`. An ending may turn a stem's last word."""
    endless = isinstance(phrase, Stem) and not may_go_on(ban)
    return any(not endless or i + len(ban) < len(phrase) for i in whole_word_starts(ban, phrase))


def may_start(phrase: str, text: str, i: int) -> bool:
    return i == 0 or kind_of(text[i - 1]) != LETTER or is_loose(phrase[0])


def may_stop(phrase: str, text: str, i: int) -> bool:
    return i == len(text) or kind_of(text[i]) != LETTER or may_go_on(phrase)


def find_all(text: str, part: str, start: int = 0) -> Iterator[int]:
    while (start := text.find(part, start)) >= 0:
        yield start
        start += 1
