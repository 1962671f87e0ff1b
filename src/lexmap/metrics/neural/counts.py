"""A config's neural metrics on any systems' outputs, outside a study."""

import hashlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lexmap.metrics.comparison import Counts, Outputs
from lexmap.metrics.neural.environment import build_environment
from lexmap.metrics.neural.scorer import COMET_METRICS, prepare
from lexmap.metrics.neural.scoring import score_set
from lexmap.metrics.settings import Metrics
from lexmap.records import Example, Hypothesis, NBest, Run, RunKey
from lexmap.study.analyses.scores.table import neural_signature

_SET = "the input"


def neural_counts(
    outputs: Outputs,
    examples: Sequence[Example],
    metrics: Metrics,
    recipes: Sequence[Mapping[str, Any]],
    *,
    device: str,
    cache: Path,
    comet_requirements: Path,
) -> Iterator[Counts]:
    """`cache` keeps COMET's environment, and the scores of the texts that were seen before."""
    runs = [_as_run(number, texts, examples) for number, texts in enumerate(outputs, 1)]
    uses_comet = set(metrics.enabled) & set(COMET_METRICS)
    python = _comet_python(comet_requirements, cache) if uses_comet else None
    # All are tried before any is run, so that none fails after an hour of another.
    scorers = [prepare(recipe, python) for recipe in recipes]
    for scorer in scorers:
        size = getattr(metrics, scorer.metric).batch_size
        scores = score_set(
            scorer, _SET, runs, [], cache=cache / "scores", device=device, batch_size=size
        )
        rows = [scores.statistics([(n.example.line, n.text) for n in run.lists]) for run in runs]
        signature = neural_signature(scores)
        yield Counts(
            scorer.metric, signature, scores.higher_is_better, rows, scores.from_statistics
        )


def _as_run(number: int, texts: Sequence[str], examples: Sequence[Example]) -> Run:
    """A metric reads only the text of a hypothesis."""
    lists = [
        NBest(example, [Hypothesis(text, [], 0.0, 0.0)], [])
        for example, text in zip(examples, texts, strict=True)
    ]
    return Run(RunKey(_SET, "", f"system {number}", 1, 0), lists)


def _comet_python(requirements: Path, cache: Path) -> Path:
    folder = cache / f"comet-{hashlib.sha256(requirements.read_bytes()).hexdigest()[:12]}"
    python, finished = folder / "bin/python", folder / "finished"
    if not (finished.exists() and python.exists()):
        print(f"lexmap: building COMET's environment in {folder}, once", file=sys.stderr)
        python = build_environment(requirements, folder)
        finished.touch()
    return python
