"""No search sees a reference, so that correcting one decodes nothing again."""

from dataclasses import replace
from pathlib import Path

from lexmap.io.files import StrPath
from lexmap.records import Example, Run, read_examples, read_run, write_examples, write_run


def without_references(examples: Path, sources: Path) -> None:
    write_examples(
        sources, (replace(e, reference="", other_references=[]) for e in read_examples(examples))
    )


def by_line(examples: StrPath) -> dict[int, Example]:
    return {each.line: each for each in read_examples(examples)}


def with_references(searched: Path, examples: Path, seed: int, lists: Path) -> None:
    """A pretrained model's one search serves every `seed`."""
    run, whole = read_run(searched), by_line(examples)
    found = [replace(each, example=whole[each.example.line]) for each in run.lists]
    write_run(lists, Run(replace(run.key, seed=seed), found))
