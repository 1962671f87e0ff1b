"""A neural metric's saved scores on one test set, and how they add up to a corpus score."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, check_version, read_jsonl, write_jsonl
from lexmap.metrics.base import Counts, NeuralMetric, Outputs
from lexmap.registry import METRICS

SCORES_VERSION = 1

# A total and its weight: (score, 1), or for perplexity (negative log-probability in nats, tokens).
Statistic = tuple[float, float]


def neural_metric(name: str) -> NeuralMetric:
    metric = METRICS[name]
    assert isinstance(metric, NeuralMetric)
    return metric


@dataclass(frozen=True)
class Scores:
    """`entries` is keyed by an example's `line` and a candidate's text.

    `info` says what made the scores: `checkpoint`, `revision`, `package` and `package_version`,
    then the metric's other settings. `truncated` are the entries whose input was cut.
    """

    metric: str
    test_set: str
    info: dict[str, Any]
    entries: Mapping[tuple[int, str], Statistic]
    truncated: frozenset[tuple[int, str]] = frozenset()

    def counts(self, lines: Sequence[int], outputs: Outputs) -> Counts:
        signature = "|".join(
            f"{key}:{value if isinstance(value, str) else json.dumps(value)}"
            for key, value in self.info.items()
            if value is not None
        )
        systems = [list(zip(lines, texts, strict=True)) for texts in outputs]
        truncated = [sum(pair in self.truncated for pair in pairs) for pairs in systems]
        return Counts(signature, [*map(self.statistics, systems)], self.from_statistics, truncated)

    def of(self, line: int, text: str) -> float:
        """The score of one candidate."""
        return self.corpus([(line, text)])

    def corpus(self, pairs: Sequence[tuple[int, str]]) -> float:
        """The mean score, or the perplexity of all the tokens together."""
        if not pairs:
            raise LexmapError(f"{self.metric} on {self.test_set}: no outputs to score")
        return float(self.from_statistics(self.statistics(pairs).sum(axis=0)))

    def statistics(self, pairs: Sequence[tuple[int, str]]) -> NDArray[np.float64]:
        """[n, 2]. Any resample of its rows, summed, is an argument for `from_statistics`."""
        try:
            rows = [self.entries[line, text] for line, text in pairs]
        except KeyError as error:
            line, text = error.args[0]
            raise LexmapError(
                f"{self.metric} on {self.test_set}: no score for {text!r} at line {line}; "
                "the scores were made from other n-best lists"
            ) from None
        return np.array(rows, dtype=np.float64).reshape(-1, 2)

    def from_statistics(self, summed: ArrayLike) -> NDArray[np.float64]:
        """[..., 2] to [...]."""
        sums = np.asarray(summed, dtype=np.float64)
        mean = sums[..., 0] / sums[..., 1]
        return neural_metric(self.metric).from_mean(mean)


def write_scores(path: StrPath, scores: Scores) -> None:
    """Write a line that says what was measured, and then one line per candidate."""
    header = {
        "version": SCORES_VERSION,
        "metric": scores.metric,
        "test_set": scores.test_set,
        "info": scores.info,
        "candidates": len(scores.entries),
    }
    rows = (
        {"line": line, "text": text, "total": total, "weight": weight}
        | ({"truncated": True} if (line, text) in scores.truncated else {})
        for (line, text), (total, weight) in sorted(scores.entries.items())
    )
    write_jsonl(path, [header, *rows])


def read_scores(path: StrPath) -> Scores:
    rows = read_jsonl(path)
    number, header = next(rows, (1, None))
    version = header.get("version") if isinstance(header, dict) else None
    check_version(version, SCORES_VERSION, str(path))
    assert header is not None
    entries: dict[tuple[int, str], Statistic] = {}
    truncated = set()
    try:
        scores = Scores(header["metric"], header["test_set"], header["info"], entries)
        expected = header["candidates"]
        if scores.metric not in METRICS:
            raise LexmapError(f"{path}: unknown metric {scores.metric}")
        for number, row in rows:
            total, weight = row["total"], row["weight"]
            if not (math.isfinite(total) and 0 < weight < math.inf):
                raise LexmapError(f"{path}, line {number}: not a finite score")
            entries[row["line"], row["text"]] = (total, weight)
            if row.get("truncated"):
                truncated.add((row["line"], row["text"]))
    except (KeyError, TypeError) as error:
        raise LexmapError(
            f"{path}, line {number}: not a file of scores (missing or wrong: {error})"
        ) from None
    if len(entries) != expected:
        raise LexmapError(f"{path}: holds {len(entries)} of its {expected} scores")
    return replace(scores, truncated=frozenset(truncated))
