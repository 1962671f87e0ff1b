"""What the exact analyses save for each sentence, so that their tables need no model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_jsonl
from lexmap.records import Example, Hypothesis


@dataclass(frozen=True)
class Rescored:
    """One n-best list: LexMAP's log-probabilities, those of Eq. 1, and Eq. 1's best hypothesis."""

    own: list[float]
    exact: list[float]
    best: int


@dataclass(frozen=True)
class BeamMass:
    """`logprob` is that of all outputs that meet the terms. `lists` go by beam size."""

    logprob: float
    lists: dict[int, Rescored]


@dataclass(frozen=True)
class Searched:
    """The best output known, and each beam's first. All have their true log-probabilities."""

    optimum: Hypothesis
    proved: bool
    prefixes: int
    tops: dict[int, Hypothesis]


Found = TypeVar("Found", BeamMass, Searched)


@dataclass(frozen=True)
class Answer(Generic[Found]):
    """A sentence without `found` is left out, for the reason in `error`."""

    test_set: str
    pair: str
    system: str
    example: Example
    found: Found | None
    error: str | None = None


def read_answers(paths: Iterable[StrPath], kind: type[Found]) -> Iterator[list[Answer[Found]]]:
    """The answers of each system in each file, which is of one set and one seed."""
    adapter = TypeAdapter(Answer[kind])  # type: ignore[valid-type]
    for path in paths:
        by_system: dict[str, list[Any]] = {}
        for number, row in read_jsonl(path):
            try:
                answer = adapter.validate_python(row)
            except ValidationError:
                raise LexmapError(f"{path}, line {number}: not an exact answer") from None
            by_system.setdefault(answer.system, []).append(answer)
        yield from by_system.values()
