"""Giving a sentence in capitals its usual case, as models have seldom seen anything else."""

from collections.abc import Callable, Iterable, Sequence

import regex

from lexmap.text.sentences import Span

WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_IS_A_SUFFIX = regex.compile(r"(?<=\p{L}['’])\p{L}{1,2}\b")
_RUN = regex.compile(r"\p{Lu}{2}")
_WORDS = regex.compile(r"\b\p{Lu}++(?::? \p{Lu}++\b){3,}")
_MOSTLY = 0.7
_NO_VOWEL = regex.compile(r"[B-DF-HJ-NP-TV-XZ]+\Z")
_ACRONYM = 4  # The most letters that one has.


def _in_capitals(text: str) -> list[Span]:
    """All of a sentence that has few small letters, or else its long runs of words in capitals."""
    if not _RUN.search(text):
        return []
    capitals, small = sum(map(str.isupper, text)), sum(map(str.islower, text))
    if capitals >= _MOSTLY * (capitals + small):
        return [(0, len(text))]
    return [found.span() for found in _WORDS.finditer(text)]


def in_usual_case(
    text: str, pieces: Callable[[str], Sequence[int]], kept: Iterable[Span], language: str
) -> str:
    """With the words of a stretch in capitals as the model's vocabulary knows them best.

    Args:
        text: A sentence.
        pieces: The ids of a word's pieces. Vocabularies list frequent pieces first.
        kept: Spans that stay as they are.
        language: The code of the sentence's language.
    """
    if not (stretches := _in_capitals(text)):
        return text
    free = {i for span in stretches for i in range(*span)}
    free -= {i for span in kept for i in range(*span)}
    first = WORD.search(text)

    def usual(found: regex.Match[str]) -> str:
        word = found[0]
        if found.start() not in free or not word.isupper() or any(map(str.isdigit, word)):
            return word
        small = (word.replace("I", "ı") if language in ("tr", "az") else word).replace("İ", "i")
        forms = [small.lower(), word[0] + small.lower()[1:], word]
        if _IS_A_SUFFIX.match(text, found.start()):
            return forms[0]
        if (word, language) == ("I", "en"):
            return word
        cut = {form: pieces(form) for form in forms}
        if whole := [form for form in forms if len(cut[form]) == 1]:
            best = min(whole, key=lambda form: cut[form][0])
        elif len(word) <= _ACRONYM and (
            len(cut[word]) < len(cut[forms[0]]) or _NO_VOWEL.match(word)
        ):
            best = word
        else:
            best = min(forms[:2], key=lambda form: len(cut[form]))
        opens = first is not None and found.start() == first.start()
        return forms[1] if opens and best == forms[0] else best

    return WORD.sub(usual, text)
