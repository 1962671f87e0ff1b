"""What the analyses ask of n-best files before they compare them."""

from collections.abc import Iterable, Iterator

from lexmap.errors import LexmapError
from lexmap.metrics.base import Segments
from lexmap.metrics.forms import banned_of, terms_of
from lexmap.records import Example, NBest, Run, RunKey


def target_language(pair: str) -> str:
    return pair.split("-")[1]


def describe(key: RunKey) -> str:
    return f"{key.system} on {key.test_set} (beam {key.beam}, seed {key.seed})"


def aligned(runs: Iterable[Run]) -> Iterator[Run]:
    """The same runs, one at a time. Those of one set must hold the same sentences and terms."""
    first: dict[str, tuple[RunKey, list[Example]]] = {}
    seen: set[RunKey] = set()
    for run in runs:
        if run.key in seen:
            raise LexmapError(f"{describe(run.key)} is given twice")
        seen.add(run.key)
        examples = [nbest.example for nbest in run.lists]
        key, expected = first.setdefault(run.key.test_set, (run.key, examples))
        if examples != expected:
            raise LexmapError(
                f"{describe(run.key)} holds other sentences than {describe(key)}; decode them again"
            )
        yield run


def failures(lists: Iterable[NBest]) -> int:
    """Every table of a run's lists gives this as `failed`, as their outputs count as empty."""
    return sum(nbest.error is not None for nbest in lists)


def references_of(example: Example) -> list[str]:
    return [example.reference, *example.other_references]


def segments_of(run: Run) -> Segments:
    """What a run's outputs are judged against."""
    examples = [nbest.example for nbest in run.lists]
    source, language = run.key.pair.split("-")
    return Segments(
        language,
        [example.source for example in examples],
        [example.reference for example in examples],
        required=[terms_of(example, language) for example in examples],
        forbidden=[banned_of(example, language) for example in examples],
        other_references=[example.other_references for example in examples],
        source_language=source,
    )
