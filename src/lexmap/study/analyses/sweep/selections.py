"""Ways to choose one hypothesis from a beam without seeing the reference."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_jsonl
from lexmap.metrics.neural.scores import Scores
from lexmap.metrics.surface import pairwise_chrf
from lexmap.records import Hypothesis, Run
from lexmap.study.runs import describe


@dataclass(frozen=True)
class Candidates:
    """All that a reranker is shown of a sentence. It has no field for the reference."""

    line: int
    hypotheses: Sequence[Hypothesis]


# A value for each hypothesis. The highest wins.
Reranker = Callable[[Candidates], Sequence[float]]
# By line: each hypothesis's log-probability, and its length if the model cuts it in its own way.
LogProbs = Mapping[int, tuple[Sequence[float], Sequence[int]]]


def consensus(candidates: Candidates) -> list[float]:
    """Each hypothesis's summed chrF against the others: minimum Bayes risk, with equal weights."""
    matrix = pairwise_chrf([hypothesis.text for hypothesis in candidates.hypotheses])
    np.fill_diagonal(matrix, 0)
    return matrix.sum(1).tolist()


def by_logprob(logprobs: LogProbs) -> Reranker:
    """Another model's log-probability per token, counting the end token."""

    def reranker(candidates: Candidates) -> list[float]:
        logprobs_here, pieces = logprobs[candidates.line]
        pieces = pieces or [len(hypothesis.tokens) for hypothesis in candidates.hypotheses]
        return [logprob / (n + 1) for logprob, n in zip(logprobs_here, pieces, strict=True)]

    return reranker


def by_quality_estimate(scores: Scores) -> Reranker:
    if scores.metric != "comet_qe":
        raise LexmapError(f"{scores.metric} cannot rerank; only comet_qe is free of the reference")

    def reranker(candidates: Candidates) -> list[float]:
        pairs = [(candidates.line, hypothesis.text) for hypothesis in candidates.hypotheses]
        return scores.from_statistics(scores.statistics(pairs)).tolist()

    return reranker


def rerank(run: Run, reranker: Reranker) -> list[int]:
    """The chosen rank in each list, from 0. A tie goes to the search's own order."""
    ranks = []
    for nbest in run.lists:
        if len(nbest.hypotheses) < 2:
            ranks.append(0)
            continue
        values = reranker(Candidates(nbest.example.line, nbest.hypotheses))
        # Rounded, so that the order in which a sum was taken cannot break a tie.
        ranks.append(int(np.argmax(np.round(values, 9))))
    return ranks


def read_logprobs(path: StrPath, run: Run) -> LogProbs:
    """By line: a model's log-probability for each hypothesis of `run`, and perhaps its `pieces`."""
    found = {}
    for number, row in read_jsonl(path):
        try:
            logprobs = [float(value) for value in row["logprobs"]]
            found[row["line"]] = logprobs, [int(count) for count in row.get("pieces", [])]
        except (KeyError, TypeError, ValueError):
            raise LexmapError(f"{path}, line {number}: not a list of log-probabilities") from None
        if np.isnan(logprobs).any():
            raise LexmapError(f"{path}, line {number}: a log-probability is NaN")
    if any(len(found.get(n.example.line, [()])[0]) != len(n.hypotheses) for n in run.lists):
        raise LexmapError(f"{path}: does not score the hypotheses of {describe(run.key)}")
    return found
