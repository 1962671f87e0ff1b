"""Learning a pair's segmenters, and storing its corpus as memory-mapped token ids."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lexmap.data.corpus import read_pairs
from lexmap.data.parallel import map_chunks
from lexmap.data.settings import Bpe
from lexmap.io.files import StrPath, replacing
from lexmap.text.segmenter import Segmenter

Ids = NDArray[np.int32]


def learn_segmenters(
    train: StrPath, settings: Bpe, processes: int = 1
) -> tuple[Segmenter, Segmenter]:
    """The source's and the target's, from a file of pairs."""

    def map_lines(function: Callable[[str], str], lines: Iterable[str]) -> Iterator[str]:
        return chain.from_iterable(
            map_chunks(lambda chunk: [*map(function, chunk)], lines, processes)
        )

    def learn(*sides: int) -> Segmenter:
        def lines() -> Iterator[str]:
            return (pair[side] for pair in read_pairs(train) for side in sides)

        return Segmenter.learn(lines, settings.merges, map_lines)

    if settings.joint:
        joint = learn(0, 1)
        return joint, joint
    return learn(0), learn(1)


class EncodedCorpus:
    """Pairs of id arrays, without start and end tokens. `lengths` is [pairs, 2]."""

    def __init__(self, ids: Ids, lengths: Ids) -> None:
        self._ids = ids
        self.lengths = lengths.reshape(-1, 2)
        self._starts = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> tuple[Ids, Ids]:
        start, middle, end = self._starts[2 * index : 2 * index + 3]
        return self._ids[start:middle], self._ids[middle:end]

    @classmethod
    def of(
        cls, pairs: Iterable[tuple[str, str]], source: Segmenter, target: Segmenter
    ) -> "EncodedCorpus":
        """A corpus that is held in memory."""
        sentences = [ids for s, t in pairs for ids in (source.encode(s), target.encode(t))]
        return cls(
            np.fromiter(chain.from_iterable(sentences), np.int32),
            np.fromiter(map(len, sentences), np.int32),
        )

    @classmethod
    def open(cls, folder: StrPath) -> "EncodedCorpus":
        ids = np.memmap(Path(folder, "ids.int32"), np.int32, "r")
        return cls(np.asarray(ids), np.fromfile(Path(folder, "lengths.int32"), np.int32))


def encode_corpus(
    train: StrPath, source: Segmenter, target: Segmenter, folder: StrPath, processes: int = 1
) -> None:
    """Write the folder that `EncodedCorpus.open` reads."""

    def encode(pairs: list[tuple[str, str]]) -> tuple[bytes, bytes]:
        chunk = EncodedCorpus.of(pairs, source, target)
        return chunk._ids.tobytes(), chunk.lengths.tobytes()

    with replacing(folder) as scratch:
        scratch.mkdir()
        with (
            (scratch / "ids.int32").open("wb") as ids,
            (scratch / "lengths.int32").open("wb") as lengths,
        ):
            for chunk_ids, chunk_lengths in map_chunks(encode, read_pairs(train), processes):
                ids.write(chunk_ids)
                lengths.write(chunk_lengths)
