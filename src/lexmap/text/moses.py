"""The segmentation of an imported model that learnt from Moses tokens cut by subword-nmt.

A search reads such a model's output as words between spaces, with entities and `@-@` resolved:
`AT &amp; T` reads `AT & T`. `spellings` says how a term looks there.
"""

import functools
import io
from collections.abc import Iterator, Sequence
from typing import Any

import regex

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_lines
from lexmap.text.normalize import UNSPACED
from lexmap.text.pieces import PieceSegmenter
from lexmap.text.vocabulary import JOIN_MARK, joined_text

HYPHEN = "@-@"

_ENTITIES = {
    **{"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"},
    **{"&#124;": "|", "&#91;": "[", "&#93;": "]", "&bar;": "|", "&bra;": "[", "&ket;": "]"},
    HYPHEN: "-",
}
_ENTITY = regex.compile("|".join(map(regex.escape, _ENTITIES)))
_ESCAPED = regex.compile(r"""["'<>\[\]|]""")
_HAN = regex.compile(r"\p{Han}{2,}")
# Where a model cuts words in a script without spaces, a term must match across the cuts.
_IDLE_SPACE = regex.compile(rf"(?<=[{UNSPACED}]) ")
_HEADERS = ("#version: 0.1", "#version: 0.2")


class MosesSegmenter(PieceSegmenter):
    """Reads raw text. `codes` are the lines of a subword-nmt file."""

    kind = "moses"

    def __init__(
        self,
        tokens: Sequence[str],
        codes: Sequence[str],
        language: str,
        escape: bool,
        split_hyphens: bool,
        lowercase: bool,
        prepend_bos: bool = False,
    ) -> None:
        from sacremoses import MosesTokenizer  # Slow, so only these models pay.
        from subword_nmt.apply_bpe import BPE

        super().__init__(tokens, prepend_bos)
        self.codes, self.language = list(codes), language
        self.escape, self.split_hyphens, self.lowercase = escape, split_hyphens, lowercase
        self._moses = MosesTokenizer(language)
        # With the dictionary, a merge that the model never saw is undone and not left unknown.
        self._bpe = BPE(io.StringIO("\n".join(_checked(codes, "codes"))), vocab=set(tokens))
        vocabulary = self.vocabulary
        vocabulary.texts = [_IDLE_SPACE.sub("", resolved(text)) for text in vocabulary.texts]
        vocabulary.usual_pieces = self._usual_pieces
        self.spellings = functools.lru_cache(maxsize=10_000)(self._spellings)

    def cased(self, text: str) -> str:
        return text.lower() if self.lowercase else text

    def _words(self, text: str) -> list[str]:
        if self.language == "zh":
            import rjieba

            text = _HAN.sub(lambda run: " ".join(rjieba.cut(run.group())), text)
        words = self._moses.tokenize(text, self.split_hyphens, escape=self.escape)
        return [self.cased(word) for word in words]

    def _cut(self, text: str) -> list[int]:
        return self._ids(self._bpe.segment_tokens(self._words(text)))

    def _usual_pieces(self, spelling: str) -> list[int]:
        """`spelling` is tokenised already, so a lone hyphen inside it was most likely split off."""
        words = spelling.split()
        if self.escape and not _ENTITY.search(spelling):
            words = [self._moses.escape_xml(word) for word in words]
        if self.split_hyphens:
            words[1:-1] = [HYPHEN if word == "-" else word for word in words[1:-1]]
        return self._ids(self._bpe.segment_tokens(words))

    def _spellings(self, term: str) -> tuple[str, ...]:
        """As typed, as tokenised, and as tokenised with its entities cut into several pieces."""
        words = self._words(term)
        pieces = self._bpe.segment_tokens(words)
        in_pieces = "".join(resolved(joined_text(piece)) for piece in pieces)
        forms = (self.cased(term), resolved(" ".join(words)), in_pieces.strip())
        return tuple(dict.fromkeys(_IDLE_SPACE.sub("", form) for form in forms if form))

    def detokenized(self, pieces: Sequence[str]) -> Iterator[tuple[str, bool]]:
        """Each word that `pieces` write, and whether Moses puts a space before it."""
        marked = "".join(map(joined_text, pieces)).split()
        words = [resolved(word) for word in marked]
        text = _detokenize(words, self.language)
        place = 0
        for i, word in enumerate(words):
            spaced = text.startswith(" ", place)
            place += spaced + len(word)
            yield word, spaced and HYPHEN not in marked[i - 1 : i + 1]

    def arguments(self) -> dict[str, Any]:
        names = ("language", "escape", "split_hyphens", "lowercase")
        own = {name: getattr(self, name) for name in names}
        return {**own, **super().arguments(), "codes": self.codes}


@functools.cache
def _detokenizer(language: str) -> Any:
    from sacremoses import MosesDetokenizer

    return MosesDetokenizer(language)


def _detokenize(words: Sequence[str], language: str) -> str:
    try:
        return _detokenizer(language).detokenize(words, unescape=False)
    except TypeError:  # sacremoses fails in one of its rules for Czech.
        return " ".join(words)


def detokenized(text: str, language: str) -> str:
    return _detokenize(resolved(text.replace(f" {HYPHEN} ", "-")).split(), language)


def resolved(text: str) -> str:
    """`text` without entities and `@-@`, even where its corpus was escaped twice."""
    count = 1
    while count:
        text, count = _ENTITY.subn(lambda entity: _ENTITIES[entity.group()], text)
    return text


def conventions(tokens: Sequence[str]) -> dict[str, bool]:
    """How the corpus behind a dictionary's entries was tokenised, as far as they show it."""
    entities = any(found != HYPHEN for token in tokens for found in _ENTITY.findall(token))
    letters = "".join(tokens)
    return {
        "escape": entities or not _ESCAPED.search(letters),
        "split_hyphens": not {HYPHEN, f"@-{JOIN_MARK}", "-@"}.isdisjoint(tokens),
        "lowercase": letters.islower(),
    }


def read_codes(path: StrPath) -> list[str]:
    """The merges of subword-nmt, or of fastBPE, which adds a count to each and has no header."""
    lines = [line.strip(" ") for line in read_lines(path) if line.strip()]
    if lines and all(regex.fullmatch(r"[^ ]+ [^ ]+ \d+", line) for line in lines):
        lines = [_HEADERS[1], *(line.rpartition(" ")[0] for line in lines)]
    return _checked(lines, str(path))


def _checked(codes: Sequence[str], where: str) -> list[str]:
    """subword-nmt would end the process at a bad line."""
    if not set(codes) - set(_HEADERS):
        raise LexmapError(f"{where}: holds no BPE merges")
    for number, line in enumerate(codes, 1):
        if line.count(" ") != 1 or (line.startswith("#version:") and line not in _HEADERS):
            raise LexmapError(f"{where}, line {number}: not a BPE merge, which is two pieces")
    return list(codes)
