"""The job that builds a validation or test set."""

from pathlib import Path
from typing import Any

from lexmap.data.corpus import read_pairs
from lexmap.data.overlap import is_chance, trained_on
from lexmap.data.sets import build_set, describe_set
from lexmap.data.settings import EvaluationSet
from lexmap.errors import LexmapError
from lexmap.records import write_examples


def write_set(
    name: str,
    pair: str,
    settings: EvaluationSet,
    files: list[Path],
    train: Path | None,
    threads: int,
    examples: Path,
) -> dict[str, Any]:
    """Write the `examples`, and return their description. `files` are those in `settings`."""
    built = build_set(name, settings, train, threads, pair)
    seen = trained_on(built, read_pairs(train)) if train else []
    if not settings.allow_overlap and not is_chance(seen, built):
        longest = max(seen, key=lambda example: len(example.source))
        raise LexmapError(
            f"{len(seen):,} of the {len(built):,} sentences of the set {name} are in the training "
            f"data, such as its line {longest.line}. List its corpus in pairs.{pair}.held_out to "
            "train without them, or give the set `allow_overlap: true` to score it as it is"
        )
    write_examples(examples, built)
    return describe_set(built, settings, pair) | {"in_training": len(seen) if train else None}
