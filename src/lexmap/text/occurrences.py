"""Where a term stands in a finished text: for glossaries, coverage and the searches' results.

Beyond `words.py`, this knows what takes a whole text: protected spans, access keys, Korean
particles, and the words of scripts without spaces.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import regex

from lexmap.text import words
from lexmap.text.protected import protected_spans
from lexmap.text.words import HAN, HANGUL, KATAKANA, SPACED, edges, folded, is_of, kind_of

Span = tuple[int, int]

# The mark of a menu's access key, as in `F&older` and `_Delete`, but not in `AT&T` or `R&D`.
_ACCESS_KEY = regex.compile(
    r"""(?x) [&_~] (?<! [&_~]{2} ) (?! (?<= \b\p{Ll}{1,2}& ) \p{Ll}\b )
    (?: (?= \p{Ll} ) | (?<! [\p{L}\p{N}]. ) (?= \p{L} )
      | (?<= \p{Lu}. ) (?= \p{Lu}{3} ) | (?<= \p{Lu}{3}. ) (?= \p{Lu} ) )"""
)
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
# ICU cuts these from a word, as it does the single letters of a word that it does not know.
_KATAKANA_PREFIXES = ("アン", "ノン", "プレ", "ディス")
# What follows a Korean noun in its word: particles, and then perhaps "be", "do" or "become".
_PARTICLES = (
    "이 가 을 를 은 는 의 에 에서 에게 에게서 께 께서 한테 한테서 와 과 랑 이랑 하고 도 만 로 으로 "
    "로서 으로서 로써 으로써 부터 까지 보다 처럼 같이 만큼 마다 조차 마저 밖에 뿐 대로 나 든 든지 "
    "란 요 들 님 씩 쯤 끼리 용 별 적 인 일 임 다 라 며 면 고 야 엔 에겐 에선 한텐 론 "
    "으론 로선 으로선 더러 치고 커녕 야말로 나마 당 간 째 여 여야 여서 여도 죠 지요 거나 니까 네요"
)
_VERBS = (
    "[하해했합할함한되돼된됩됐될됨였]|시[키켜켰킨킬킵]|입니|예요|인[지가데]|일까|라[고는면도서]|지만|"
    "이[다고며면라란나지었어야자든므니기죠거네던]|이에요|일[지수]"
)
_KOREAN_ENDING = re.compile(
    f"(?:{_PARTICLES.replace(' ', '|')}){{0,4}}(?:{_VERBS}|(?![가-힣]))",
)


class Text:
    """A text and its `key`, which is folded. The methods that take places take those of the key.

    Args:
        text: As it is written.
        protect: Whether placeholders, tags, URLs and code hide what is in them.
        skipped: Places of `text` to read past.
    """

    def __init__(self, text: str, protect: bool = True, skipped: Collection[int] = ()) -> None:
        self.text, self.key, self._protect = text, folded(text), protect
        self._starts: Sequence[int] = range(len(text))
        self._ends: Sequence[int] = range(1, len(text) + 1)
        if skipped or len(self.key) != len(text):
            self.key, self._starts, self._ends = _aligned(text, skipped)
        self.protected: list[Span] = []
        self.limits = {0, len(self.key)}
        self._hidden: set[int] = set()
        for start, end, _ in protected_spans(text) if protect else ():
            self.protected.append(span := (self.place_of(start), self.place_of(end)))
            self.limits.update(span)
            self._hidden.update(range(span[0] + 1, span[1]))

    def place_of(self, index: int) -> int:
        """From an index of the text to a place of the key."""
        return bisect_left(self._starts, index)

    def span(self, start: int, end: int) -> Span:
        """From places of the key to those of the text."""
        return self._starts[start], self._ends[end - 1]

    @cached_property
    def access_keys(self) -> list[int]:
        """The indices of their marks in the text."""
        marks = (mark.start() for mark in _ACCESS_KEY.finditer(self.text))
        return [i for i in marks if self.place_of(i) + 1 not in self._hidden]

    def without_access_keys(self) -> "Text":
        text = self.text
        if ("&" in text or "_" in text or "~" in text) and self.access_keys:
            return Text(text, self._protect, set(self.access_keys))
        return self

    def find(self, term: str, stem: bool = False, opening: bool = False) -> list[Span]:
        """Where the text has `term` as whole words, in order. Spans may overlap.

        With `opening`, only where a sentence starts with it.
        """
        term, unmarked = folded(term).strip(), self.without_access_keys()
        found = self._find(term, stem, opening)
        return found if unmarked is self else sorted({*found, *unmarked._find(term, stem, opening)})

    def _find(self, term: str, stem: bool, opening: bool) -> list[Span]:
        if not term or term not in self.key:
            return []
        return [
            self.span(start, start + len(term))
            for start in words.find_all(self.key, term)
            if self.is_whole(start, start + len(term), stem)
            and (not opening or words.place_at_end(self.masked[:start]) == words.OPENING)
        ]

    def end_of_word(self, index: int) -> int:
        """The index of the text at which a stem that reaches `index` has had its ending."""
        start = end = self.place_of(index)
        while end not in self.limits and is_of(self.key[end], SPACED):
            end += 1
        return self._ends[end - 1] if end > start else index

    @cached_property
    def masked(self) -> str:
        """The key, with a sign that is no part of a word for each protected character."""
        masked = list(self.key)
        for start, end in self.protected:
            masked[start:end] = "\ufffc" * (end - start)
        return "".join(masked)

    def is_whole(self, start: int, end: int, stem: bool = False) -> bool:
        """Whether these characters are whole words, and hold no part of a protected span alone."""
        if start in self._hidden or end in self._hidden:
            return False
        before, after = edges(self.key[start:end], stem)
        for place, edge, outside in ((start, before, start - 1), (end, after, end)):
            if place not in self.limits:
                kind = 1 << kind_of(self.key[outside])
                if kind & edge.joined or (kind & edge.doubtful and not self._parts(place, start)):
                    return False
        return True

    @cached_property
    def is_japanese(self) -> bool:
        return _KANA.search(self.key) is not None

    def _parts(self, place: int, start: int) -> bool:
        """Whether two words meet at `place`, which is an end of a term that begins at `start`."""
        key, kind = self.key, kind_of(self.key[place])
        if kind == HANGUL:
            ends_in_vowel = len(unicodedata.normalize("NFD", key[place - 1])) == 2
            misfits = "과" if ends_in_vowel else "가와"
            return key[place] not in misfits and _KOREAN_ENDING.match(key, place) is not None
        if kind == HAN and not self.is_japanese:
            return True
        if kind == KATAKANA:
            if key[place] == "ー" and place - start > 2:  # Both サーバ and サーバー are in use.
                place += 1
            before, after = self._cuts.get(place, ("", ""))
            stray = any(len(word) == 1 and kind_of(word) == KATAKANA for word in (before, after))
            return place in self._cuts and not stray and before not in _KATAKANA_PREFIXES
        return place in self._cuts

    @cached_property
    def _cuts(self) -> dict[int, tuple[str, str]]:
        """Where ICU's dictionaries end a word: that word, and the next."""
        from icu4py.breakers import WordBreaker

        cut = list(WordBreaker(self.key, "und"))
        return dict(zip(accumulate(map(len, cut)), pairwise([*cut, ""]), strict=True))


def _aligned(text: str, skipped: Collection[int]) -> tuple[str, list[int], list[int]]:
    """The folded text, and where in `text` each of its characters starts and ends."""
    key: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for i, character in enumerate(text):
        for each in "" if i in skipped else folded(character):
            if key and len(joined := folded(key[-1] + each)) == 1:
                key[-1], ends[-1] = joined, i + 1
            else:
                key.append(each)
                starts.append(i)
                ends.append(i + 1)
    return "".join(key), starts, ends
