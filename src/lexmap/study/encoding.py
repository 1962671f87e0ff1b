"""The jobs that turn text into pieces."""

import os
from pathlib import Path

from lexmap.data.encoded import encode_corpus, learn_segmenters
from lexmap.data.settings import Bpe
from lexmap.errors import LexmapError
from lexmap.io.files import write_lines
from lexmap.records import read_examples
from lexmap.text.normalize import normalize
from lexmap.text.segmenter import Segmenter
from lexmap.training.distilled import distilled_pairs


def learn_bpe(settings: Bpe, train: Path, threads: int, source: Path, target: Path) -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "true"
    segmenters = learn_segmenters(train, settings, threads)
    for segmenter, path in zip(segmenters, (source, target), strict=True):
        segmenter.save(path)


def encode(train: Path, bpe: tuple[Path, Path], threads: int, ids: Path) -> None:
    encode_corpus(train, Segmenter.load(bpe[0]), Segmenter.load(bpe[1]), ids, threads)


def encode_distilled(
    train: Path,
    shards: list[Path],
    keep_original: bool,
    bpe: tuple[Path, Path],
    threads: int,
    text: Path,
    ids: Path,
) -> None:
    write_lines(text, map("\t".join, distilled_pairs(train, shards, keep_original)))
    encode(text, bpe, threads, ids)


def check_lengths(bpe: Path, sets: dict[str, Path], limits: dict[str, int]) -> dict[str, int]:
    """The pieces of each set's longest source. `limits` are what each model takes."""
    segmenter, model, longest = Segmenter.load(bpe), min(limits, key=limits.__getitem__), {}
    for name, path in sets.items():
        sizes = ((len(segmenter.encode(normalize(e.source))), e.line) for e in read_examples(path))
        longest[name], line = max(sizes)
        if longest[name] > limits[model]:
            raise LexmapError(
                f"set {name}, line {line} of its corpus: the source has {longest[name]} pieces, "
                f"and the model {model} takes {limits[model]}; split the line into sentences, or "
                f"raise models.{model}.architecture.max_source_length"
            )
    return longest
