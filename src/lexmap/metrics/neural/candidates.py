"""What a metric is shown, and which hypotheses of a study it is shown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from lexmap.errors import LexmapError
from lexmap.metrics.base import to_average
from lexmap.records import Example, Run


@dataclass(frozen=True)
class Output:
    """A translation alone, for a language model."""

    text: str


@dataclass(frozen=True)
class Translation:
    """A translation and its source. A reference-free metric gets nothing else."""

    source: str
    text: str


@dataclass(frozen=True)
class Referenced:
    source: str
    text: str
    reference: str


Candidate = Output | Translation | Referenced
Shown_contra = TypeVar("Shown_contra", contravariant=True)


class Measure(NamedTuple):
    """A candidate's statistic, and whether its input was too long for the model to read whole."""

    total: float
    weight: float = 1.0
    truncated: bool = False


class Model(Protocol[Shown_contra]):
    """A loaded metric."""

    def measure(self, candidates: Sequence[Shown_contra], batch_size: int) -> list[Measure]: ...


def show(kind: type[Candidate], example: Example, text: str) -> list[Candidate]:
    """As much of an example as a metric that reads `kind` may see: once, or with each reference."""
    if kind is Output:
        return [Output(text)]
    if kind is Translation:
        return [Translation(example.source, text)]
    references = to_average([example.reference, *example.other_references])
    return [Referenced(example.source, text, reference) for reference in references]


def outputs(run: Run, whole_lists: bool) -> Iterator[tuple[Example, str]]:
    """Each list's output, which is empty if its search failed, and perhaps the rest of the list."""
    for nbest in run.lists:
        yield nbest.example, nbest.text
        if whole_lists:
            yield from ((nbest.example, hypothesis.text) for hypothesis in nbest.hypotheses[1:])


def gather(
    kind: type[Candidate], test_set: str, runs: Iterable[tuple[Run, bool]]
) -> dict[tuple[int, str], list[Candidate]]:
    """The candidates of one test set by line and text. Each run comes with its `whole_lists`."""
    sentences: dict[int, tuple[str, ...]] = {}
    found = {}
    for run, whole_lists in runs:
        name = f"{run.key.system} at beam {run.key.beam}"
        if run.key.test_set != test_set:
            raise LexmapError(f"the lists of {name} are for {run.key.test_set}, not {test_set}")
        for example, text in outputs(run, whole_lists):
            sentence = (example.source, example.reference, *example.other_references)
            if sentences.setdefault(example.line, sentence) != sentence:
                raise LexmapError(
                    f"{test_set}, line {example.line}: {name} decoded another sentence than the "
                    "other systems did; decode the set again"
                )
            found[example.line, text] = show(kind, example, text)
    return found
