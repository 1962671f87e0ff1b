"""Languages, as headers and term bases name them."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence

# Only these count where a code stands alone. Most others, such as `to` or `an`, are words too.
_COMMON = [
    "ar",
    "bg",
    "ca",
    "cs",
    "da",
    "de",
    "el",
    "en",
    "es",
    "et",
    "fa",
    "fi",
    "fr",
    "ga",
    "he",
    "hi",
    "hr",
    "hu",
    "id",
    "is",
    "it",
    "ja",
    "ko",
    "lt",
    "lv",
    "mt",
    "nl",
    "no",
    "pl",
    "pt",
    "ro",
    "ru",
    "sk",
    "sl",
    "sr",
    "sv",
    "th",
    "tr",
    "uk",
    "vi",
    "zh",
]
_ALIASES = {"jp": "ja", "cn": "zh", "nb": "no", "farsi": "fa", "mandarin": "zh", "slovene": "sl"}
_TAG = re.compile(r"([a-z]{2,3})([-_]([a-z]{2}|\d{3}|hans|hant|latn|cyrl|arab)){0,2}")
_NAMED_IN = ("en", "de", "fr", "es", "it", "nl")


def folded(text: str) -> str:
    """A name without what people vary in it: case, spacing and the form of accents."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


@functools.lru_cache(maxsize=4096)
def by_code(word: str) -> str | None:
    """`de` for `de`, `deu` or `ger`."""
    if word in _COMMON or not re.fullmatch("[a-z]{2,3}", word):
        return word if word in _COMMON else None
    import langcodes

    code = langcodes.Language.get(word).prefer_macrolanguage().language or ""
    code = _ALIASES.get(code, code)
    return code if code in _COMMON else None


@functools.lru_cache(maxsize=4096)
def by_name(word: str) -> str | None:
    """`de` for `german`, `deutsch` or `德语`, for any language with a code of two letters."""
    if word in _ALIASES or (word.isascii() and len(word) < 4):
        return _ALIASES.get(word) if len(word) > 2 else None
    if len(word) > 40 or any(map(str.isdigit, word)):
        return None
    import langcodes

    try:
        code = langcodes.find(word).prefer_macrolanguage().language or ""
    except LookupError:
        return None
    # langcodes also takes a word that merely starts like a name, in any of hundreds of languages.
    names = (folded(langcodes.Language.get(code).display_name(each)) for each in (code, *_NAMED_IN))
    return code if len(code) == 2 and (word >= "\u2e80" or word in names) else None


def language(tag: str) -> str:
    """`de` for `de-AT`, `deu_Latn` or `German`. A language that is not known keeps its code."""
    first = re.split(r"[-_ (]", folded(tag))[0]
    return by_code(first) or by_name(first) or first


def is_language(text: str) -> bool:
    """Whether all of the text is a language's code or name, such as `pt_BR` or `Deutsch`."""
    import langcodes

    if tag := _TAG.fullmatch(text := folded(text)):
        return bool(by_code(tag[1]) or (len(tag[1]) == 2 and langcodes.tag_is_valid(tag[1])))
    return text.isalpha() and bool(by_name(text))


def is_name_in(word: str, named: str, languages: Iterable[str | None]) -> bool:
    """Whether the word is the name of the language `named` in one of `languages`."""
    import langcodes

    known = (each for each in languages if each and langcodes.tag_is_valid(each))
    return any(folded(langcodes.Language.get(named).display_name(each)) == word for each in known)


def split_tag(heading: str) -> tuple[str, str]:
    """The language at the start or the end of a heading, if any, and the other words."""
    words = re.findall(r"[^\s_\-:()\[\]]+", heading)
    for n in (3, 2, 1):
        for tag, rest in ((words[-n:], words[:-n]), (words[:n], words[n:])):
            if tag and is_language(joined := folded("-".join(tag))):
                return joined, " ".join(rest)
    return "", heading


def languages_of(pair: str | None) -> tuple[str, str] | None:
    """The two languages of a pair such as `en-de`."""
    sides = [language(side) for side in str(pair or "").split("-")]
    return (sides[0], sides[1]) if len(sides) == 2 and all(sides) else None


def first_languages(pairs: Iterable[Sequence[object]]) -> tuple[str, str]:
    """For the source and the target: the first of these names that is a language's, or none."""
    source, target = (
        next(filter(is_language, (language(str(tag).strip("_<>")) for tag in tags if tag)), "")
        for tags in zip(*pairs, strict=True)
    )
    return source, target


def is_known(pair: tuple[str, str] | None) -> bool:
    """A model may have been saved under a pair like `src-tgt`, which says nothing."""
    return pair is not None and any(side in _COMMON for side in pair)


def fits(tag: str, wanted: str) -> bool:
    """`de` takes in `de-AT`, and `de-AT` takes in `de` but not `de-CH`."""
    ours, theirs = (folded(each).replace("_", "-").partition("-")[2] for each in (tag, wanted))
    return language(tag) == language(wanted) and (not ours or not theirs or ours == theirs)
