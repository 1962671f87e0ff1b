"""simplemma's dictionaries, read in both directions.

To turn one round takes seconds, so the result is kept in the user's cache, and mapped from there.
"""

from collections import Counter, defaultdict
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import marisa_trie
import regex

from lexmap.cache import cache_folder
from lexmap.errors import LexmapError
from lexmap.io.files import replacing

_FORMAT = 1
# What keys start with, other than forms. A lemma is written backwards, to be found by its ending.
_LEMMA, _ENDINGS = "\t", "\n"
_MOST_ENDINGS, _LONGEST_ENDING = 6, 2

is_word = regex.compile(r"[\p{L}\p{M}]+").fullmatch


def has_lexicon(code: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return code in SUPPORTED_LANGUAGES


class Lexicon:
    """That of a language which simplemma lacks is empty. Letter case counts.

    `endings` are the commonest short ones that are added to a lemma.
    """

    def __init__(self, code: str) -> None:
        self._trie = _opened(code) if has_lexicon(code) else marisa_trie.BytesTrie()
        self.endings = self._get(_ENDINGS).split()

    def _get(self, key: str) -> str:
        found = self._trie.get(key)
        return found[0].decode() if found else ""

    def lemma(self, form: str) -> str:
        """It is empty for a word that is not known."""
        return self._get(form) if is_word(form) else ""

    def forms(self, lemma: str) -> list[str]:
        return self._get(_LEMMA + lemma[::-1]).split()

    def ending_in(self, letters: str) -> list[str]:
        return sorted(key[:0:-1] for key in self._trie.keys(_LEMMA + letters[::-1]))


def _opened(code: str) -> Any:
    path = cache_folder() / "forms" / f"{code}-{version('simplemma')}-{_FORMAT}.marisa"
    with suppress(RuntimeError, OSError):  # It is not there yet, or is damaged.
        return marisa_trie.BytesTrie().mmap(str(path))
    trie = _built(code)
    with suppress(RuntimeError, OSError, LexmapError), replacing(path) as scratch:
        trie.save(str(scratch))
    return trie


def _built(code: str) -> Any:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    entries, forms = [], defaultdict(list)
    endings: Counter[str] = Counter()
    for form, lemma in DefaultDictionaryFactory().get_dictionary(code).items():
        if is_word(form) and is_word(lemma):
            entries.append((form, lemma.encode()))
            forms[lemma].append(form)
            if 0 < len(form) - len(lemma) <= _LONGEST_ENDING and form.startswith(lemma):
                endings[form[len(lemma) :]] += 1
    entries += [(_LEMMA + lemma[::-1], " ".join(own).encode()) for lemma, own in forms.items()]
    entries.append((_ENDINGS, " ".join(dict(endings.most_common(_MOST_ENDINGS))).encode()))
    return marisa_trie.BytesTrie(entries, num_tries=1)
