"""The job that builds a validation or test set."""

import sys
from pathlib import Path
from typing import Any

from lexmap.data.sets import build_set, describe_set
from lexmap.data.settings import EvaluationSet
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
    write_examples(examples, built)
    description = describe_set(built, settings, pair, train)
    if seen := description["in_training"]:
        warning = f"lexmap: {seen} sentences of {name} are in the training data; see held_out"
        print(warning, file=sys.stderr)
    return description
