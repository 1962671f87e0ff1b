"""The job in which a Transformer translates one shard of the training sources."""

from itertools import tee
from pathlib import Path

from lexmap.io.files import write_lines
from lexmap.training.distilled import shard_sources
from lexmap.training.teacher import translations
from lexmap.translator import Translator


def teach(
    model: Path,
    train: Path,
    shard: tuple[int, int],
    beam: int,
    device: str,
    batch_size: int,
    text: Path,
) -> None:
    teacher = Translator.load(model, device)
    sources, again = tee(shard_sources(train, *shard))
    found = translations(teacher, sources, beam, batch_size)
    write_lines(text, map("\t".join, zip(again, found, strict=True)))
