"""Reading parallel text."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap, zip_longest
from typing import NamedTuple

import regex

from lexmap.data.settings import Corpus, File
from lexmap.data.sgml import is_sgml, read_segments
from lexmap.data.texts import Text, open_texts
from lexmap.data.tsv import read_table
from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_lines, write_lines
from lexmap.text.normalize import UNSPACED, normalize

# Spaces beside a character of a script without spaces, or beside full-width punctuation.
_WIDE = rf"[{UNSPACED}\u3001-\u303f\uff01-\uff60]"
_WORD_GAP = regex.compile(rf"(?<={_WIDE})\s+|\s+(?={_WIDE})")


class SentencePair(NamedTuple):
    line: int
    source: str
    target: str


def read_corpus(corpus: Corpus, pair: str | None = None) -> Iterator[SentencePair]:
    """The raw pairs of a corpus whose files are local paths.

    A `pair` such as `en-de` picks the columns of a table whose header names its languages.
    """
    if corpus.tsv is not None:
        pairs: Iterator[SentencePair] = starmap(SentencePair, read_table(corpus.tsv, corpus, pair))
    else:
        sides = _read_sides(*corpus.files)
        pairs = (SentencePair(number, *both) for number, both in enumerate(sides, 1))
    if corpus.segmented:
        pairs = (SentencePair(line, _joined(s), _joined(t)) for line, s, t in pairs)
    return pairs if corpus.share == (0, 1) else _take_share(list(pairs), *corpus.share)


def read_normalized(corpus: Corpus, pair: str | None = None) -> Iterator[SentencePair]:
    """Without rows that are empty on both sides."""
    for line, *sides in read_corpus(corpus, pair):
        source, target = map(normalize, sides)
        if source or target:
            yield SentencePair(line, source, target)


def write_pairs(path: StrPath, pairs: Iterable[tuple[str, str]]) -> None:
    """Store normalised pairs, which hold no tabs, as a TSV file."""
    write_lines(path, (f"{source}\t{target}" for source, target in pairs))


def read_pairs(path: StrPath) -> Iterator[tuple[str, str]]:
    """Read what `write_pairs` stored."""
    for line in read_lines(path):
        source, target = line.split("\t")
        yield source, target


def _read_sides(source: File, target: File) -> Iterator[tuple[str, str]]:
    with open_texts(source) as sources, open_texts(target) as targets:
        if len(sources) != len(targets):
            raise LexmapError(
                f"{source} matches {len(sources)} files but {target} matches {len(targets)}"
            )
        for sides in zip(sources, targets, strict=True):
            yield from _aligned(*_sentences(sides))


def _sentences(sides: Sequence[Text]) -> list[Text]:
    """The sides as they are, or their segments where they are SGML."""
    texts, keys = [], []
    for name, lines in sides:
        start = list(islice(lines, 2))
        sentences: Iterator[str] = chain(start, lines)
        if is_sgml("".join(start)):
            segments = list(read_segments(name, sentences))
            keys.append([f"segment {segment.id} of {segment.document}" for segment in segments])
            sentences = (segment.text for segment in segments)
        texts.append(Text(name, sentences))
    for ours, theirs in zip_longest(*keys, fillvalue="nothing") if len(keys) == 2 else []:
        if ours != theirs:
            raise LexmapError(f"{texts[0].name} has {ours} where {texts[1].name} has {theirs}")
    return texts


def _aligned(sources: Text, targets: Text) -> Iterator[tuple[str, str]]:
    lines = zip_longest(sources.lines, targets.lines)
    for done, (source, target) in enumerate(lines):
        if source is None or target is None:
            short, long = (sources.name, targets.name)[:: 1 if source is None else -1]
            rest = [bool((s or t or "").strip()) for s, t in chain([(source, target)], lines)]
            if any(rest):
                raise LexmapError(
                    f"{short} has {done} lines but {long} has {done + len(rest)}; "
                    "the two sides of a corpus must match line for line"
                )
            return  # Only empty lines at the end of one side.
        yield source, target


def _joined(text: str) -> str:
    return _WORD_GAP.sub("", text)


def _take_share(pairs: list[SentencePair], start: float, end: float) -> Iterator[SentencePair]:
    """Pairs that are linked by a common sentence, on either side, fall into the same share."""
    parent: dict[str, str] = {}

    def root(sentence: str) -> str:
        while parent.setdefault(sentence, sentence) != sentence:
            parent[sentence] = sentence = parent[parent[sentence]]
        return sentence

    sources = [normalize(pair.source) for pair in pairs]
    for source, pair in zip(sources, pairs, strict=True):
        target = normalize(pair.target)
        if source and target:
            first, second = sorted((root(source), root(target)))
            parent[second] = first
    for source, pair in zip(sources, pairs, strict=True):
        if start <= fingerprint(root(source)) / 2**64 < end:
            yield pair


def fingerprint(text: str) -> int:
    """64 bits that are the same in every process."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())
