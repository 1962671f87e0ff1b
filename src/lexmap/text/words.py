"""What a word is, and when two spellings are the same, as far as single characters show it.

The automaton reads outputs by these rules, and `occurrences.py` reads whole texts by them.
"""

import functools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

# Kinds of character. A BYTE is only part of one, and a STOP may end a sentence.
SPACE, LETTER, OTHER, BYTE, DIGIT, STOP, INVISIBLE = range(7)
# THAI stands for all the scripts of South East Asia that have no spaces.
HAN, HIRAGANA, KATAKANA, HANGUL, THAI = range(7, 12)
KINDS = 12

_SCRIPTS = {
    KATAKANA: r"\p{Word_Break=Katakana}\u3099\u309a",
    HIRAGANA: r"\p{Hiragana}",
    HAN: r"\p{Han}\p{Bopomofo}\p{Tibetan}",
    THAI: r"\p{Line_Break=Complex_Context}",
    HANGUL: r"\p{Hangul}",
}
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{''.join(_SCRIPTS.values())}]]"
# A character is of the first kind that has it, or else OTHER.
RUNS = {
    kind: regex.compile(f"(?V1)[{characters}]+")
    for kind, characters in {
        SPACE: r"\s\x1c-\x1f",
        BYTE: r"\udc80-\udcff",
        INVISIBLE: r"\p{Default_Ignorable_Code_Point}",
        **_SCRIPTS,
        DIGIT: r"\p{N}",
        LETTER: _LETTER,
        STOP: r"\p{Sentence_Terminal}…",
    }.items()
}
# A letter or digit of a script with spaces, for a pattern with (?V1).
WORD_CHARACTER = rf"[{_LETTER}\p{{N}}\p{{Hangul}}]"
# A term neither starts nor ends inside one of these, unless it is a stem.
ATOM = regex.compile(rf"(?V1){_LETTER}+|\p{{N}}+|\S")

_ALIKE = {**dict.fromkeys("’‘ʼ´′׳", "'"), **dict.fromkeys("‐‑", "-")}
# Chinese and Japanese choose their commas and brackets by width, so those stay different.
_WIDTHS = r"[[\p{dt=Wide}\p{dt=Narrow}]--[\p{Terminal_Punctuation}\p{Ps}\p{Pe}]]"
VARIANT = regex.compile(rf"(?V1)[{''.join(_ALIKE)}{_WIDTHS}\p{{Default_Ignorable_Code_Point}}]")
_SPACES = re.compile("  +")
# Most European text has none of these, which is much quicker to find out.
_UNUSUAL = re.compile("[\xad´İı\u02b0-\U0010ffff]")

_SIGN_OF_NUMBER = regex.compile(r"[\p{Currency_Symbol}%‰°§№]")
_CURRENCY = re.compile("USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD")
_UNIT = re.compile(
    r"(?:[kKMGTmµμncd]?(?:[mgslLAVWJNΩB]|Wh|Ah|Hz|Pa|iB|bit|bps|cal)|h|min|px|pt|dpi|fps|rpm|mph"
    r"|pp[mb]|mmHg|m?bar|psi|hp|m?mol|lm|lx|gal|sec|k?VA|Nm|[kM]?eV"
    r"|lbs?|oz|ft|ha|kr|zł|Kč|[кмсКМГТ]?(?:[мглБ]|Вт|Гц))[23²³]?(?:/\w+)?"
)


def kinds(*members: int) -> int:
    """A set of kinds, as bits."""
    return sum(1 << kind for kind in members)


# What the words between two spaces are made of, and the scripts that have no such words.
SPACED = kinds(LETTER, DIGIT, HANGUL)
UNSPACED = kinds(HAN, HIRAGANA, KATAKANA, THAI)


@functools.cache
def kind_of(character: str) -> int:
    character = plain(character) or character
    return next((kind for kind, run in RUNS.items() if run.match(character)), OTHER)


def is_of(character: str, among: int) -> bool:
    """Whether its kind is `among` some `kinds`. The empty string has none."""
    return bool(character and among >> kind_of(character) & 1)


def plain(text: str) -> str:
    """With one apostrophe, one hyphen and one width, and without what is invisible."""
    if text.isascii() or not _UNUSUAL.search(text):
        return text
    return VARIANT.sub(lambda found: _plain(found[0]), text)


@functools.cache
def _plain(character: str) -> str:
    if RUNS[INVISIBLE].match(character):
        return ""
    usual = _ALIKE.get(character) or unicodedata.normalize("NFKC", character)
    return usual if len(usual) == 1 else character


def folded(text: str) -> str:
    """Two spellings are the same if this is. Case counts."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", plain(text))
    return _SPACES.sub(" ", text) if "  " in text else text


class Edge(NamedTuple):
    """The kinds of character that make a term part of a longer word, if one touches this end.

    With the `doubtful` ones it takes more of the text, and a dictionary, to tell.
    """

    joined: int = 0
    doubtful: int = 0


@functools.lru_cache(maxsize=10_000)
def edges(term: str, stem: bool = False) -> tuple[Edge, Edge]:
    """Those of a folded term's start and end."""
    if not any(is_of(character, SPACED | UNSPACED) for character in term):
        return Edge(), Edge()
    start, end = _edge(term[0]), _edge(term[-1])
    if _CURRENCY.fullmatch(term):
        start = end = Edge(kinds(LETTER))
    elif _UNIT.fullmatch(term):
        start = Edge(kinds(LETTER))
    elif kind_of(term[-1]) == HANGUL:  # A particle may follow.
        end = Edge(doubtful=kinds(HANGUL))
    elif len(term) == 1 and kind_of(term) == HAN:  # A verb's ending may.
        end = Edge(doubtful=kinds(HAN, HIRAGANA))
    return start, Edge() if stem else end


def _edge(character: str) -> Edge:
    kind = kind_of(character)
    if is_of(character, UNSPACED):
        return Edge(doubtful=kinds(kind))
    if kind == HANGUL:
        return Edge(kinds(HANGUL))
    if character == "'":
        return Edge()
    return Edge(kinds(LETTER) if _SIGN_OF_NUMBER.match(character) else kinds(LETTER, DIGIT))


# Where a text is: inside a sentence, just past a STOP, or before a sentence's first word.
INSIDE, STOPPED, OPENING = range(3)


def place_after(place: int, kind: int) -> int:
    if (SPACED | UNSPACED) >> kind & 1:
        return INSIDE
    if place == STOPPED and kind == SPACE:
        return OPENING
    return STOPPED if place == INSIDE and kind == STOP else place


def place_at_end(text: str, place: int = OPENING) -> int:
    for character in text:
        place = place_after(place, kind_of(character))
    return place


@functools.lru_cache(maxsize=10_000)
def capitals(term: str) -> tuple[str, ...]:
    """How a term in small letters opens a sentence, and then how it does in Turkish if that
    differs. There is none for `iPhone`."""
    first = next((i for i, letter in enumerate(term) if is_of(letter, SPACED | UNSPACED)), 0)
    if not (term[first].islower() and term[first:].split()[0].islower()):
        return ()
    letters = [term[first].title(), *"İ" * (term[first] == "i")]
    return tuple(term[:first] + letter + term[first + 1 :] for letter in letters)


_DOTLESS = str.maketrans("İIı", "iii", "\u0307")
_TURKISH = str.maketrans("İI", "iı")
_NO_TONOS = str.maketrans("άέήίόύώ", "αεηιουω")


def caseless(text: str) -> str:
    """Spellings that may differ by case alone, in some language, have this in common."""
    if text.isascii() or not _UNUSUAL.search(text):
        return text.casefold()
    return text.translate(_DOTLESS).casefold().translate(_NO_TONOS)


def same_but_for_case(first: str, second: str, turkish: bool) -> bool:
    """In Turkish and Azeri, `I` is the capital of `ı`. Greek in capitals has no accents."""
    small = [
        (each.translate(_TURKISH) if turkish else each.replace("İ", "i")).casefold()
        for each in (first, second)
    ]
    if first.isupper() or second.isupper():
        small = [each.translate(_NO_TONOS) for each in small]
    return small[0] == small[1]


def find_all(text: str, part: str, start: int = 0) -> Iterator[int]:
    while (start := text.find(part, start)) >= 0:
        yield start
        start += 1
