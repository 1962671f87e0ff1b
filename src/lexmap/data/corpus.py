"""Reading parallel text."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from lexmap.config.data import Corpus
from lexmap.errors import LexmapError
from lexmap.files import StrPath, read_lines, write_lines
from lexmap.text.normalize import normalize


class SentencePair(NamedTuple):
    line: int
    source: str
    target: str


def read_corpus(corpus: Corpus) -> Iterator[SentencePair]:
    """The raw pairs of a corpus whose files are local paths."""
    pairs = _read_tsv(corpus) if corpus.tsv else _read_sides(str(corpus.source), str(corpus.target))
    return pairs if corpus.share == (0, 1) else _take_share(list(pairs), *corpus.share)


def read_normalized(corpus: Corpus) -> Iterator[SentencePair]:
    for line, source, target in read_corpus(corpus):
        yield SentencePair(line, normalize(source), normalize(target))


def write_pairs(path: StrPath, pairs: Iterable[tuple[str, str]]) -> None:
    """Store normalised pairs, which hold no tabs, as a TSV file."""
    write_lines(path, (f"{source}\t{target}" for source, target in pairs))


def read_pairs(path: StrPath) -> Iterator[tuple[str, str]]:
    """Read what `write_pairs` stored."""
    for line in read_lines(path):
        source, target = line.split("\t")
        yield source, target


def _read_sides(source_path: str, target_path: str) -> Iterator[SentencePair]:
    lines = zip_longest(read_lines(source_path), read_lines(target_path))
    for number, (source, target) in enumerate(lines, 1):
        if source is None or target is None:
            short, long = (source_path, target_path)[:: 1 if source is None else -1]
            rest = [source or target or "", *(s or t or "" for s, t in lines)]
            if any(line.strip() for line in rest):
                raise LexmapError(
                    f"{short} has {number - 1} lines but {long} has {number - 1 + len(rest)}; "
                    "the two sides of a corpus must match line for line"
                )
            return  # Only empty lines at the end of one side.
        yield SentencePair(number, source, target)


def _read_tsv(corpus: Corpus) -> Iterator[SentencePair]:
    source, target = corpus.columns or (1, 2)
    for number, line in enumerate(read_lines(str(corpus.tsv)), 1):
        if corpus.header and number == 1:
            continue
        if not line.strip():
            yield SentencePair(number, "", "")
            continue
        cells = line.split("\t")
        where = f"{corpus.tsv}, line {number}"
        if len(cells) < max(source, target):
            raise LexmapError(
                f"{where}: expected {max(source, target)} columns separated by tabs, "
                f"found {len(cells)}"
            )
        if corpus.columns is None and any(cell.strip() for cell in cells[2:]):
            raise LexmapError(
                f"{where}: found {len(cells)} columns; name the source and target in `columns`"
            )
        yield SentencePair(number, _unquoted(cells[source - 1]), _unquoted(cells[target - 1]))


def _unquoted(cell: str) -> str:
    """Undo a spreadsheet's quoting, which is certain only where it doubled a quotation mark."""
    inner = cell[1:-1]
    if cell[:1] == cell[-1:] == '"' and '""' in inner and '"' not in inner.replace('""', ""):
        return inner.replace('""', '"')
    return cell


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
