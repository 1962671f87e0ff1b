"""Eq. 1 for the sweep's outputs from a lattice, as a search may sum only the paths that it kept."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lexmap.lattice.forward import exact_logprobs
from lexmap.records import read_run
from lexmap.study.config.systems import System
from lexmap.study.decoding import constraints_for, translators


def exact_scores(
    lists: list[Path], system: System, models: dict[str, Path], device: str, precision: str = "fp32"
) -> Iterator[dict[str, Any]]:
    """For each sentence, the log-probabilities of its hypotheses at each beam size."""
    translator = translators(models, device, precision)[system.model]
    runs, ids = list(map(read_run, lists)), translator.model.target.vocabulary.ids
    for found in zip(*(run.lists for run in runs), strict=True):
        example, every = found[0].example, [h for nbest in found for h in nbest.hypotheses]
        exact: Iterator[float] = iter(())
        if every:
            lattice = translator.lattice(
                example.source, constraints_for(translator, example, system)[0]
            )
            exact = iter(exact_logprobs(lattice, [[ids[t] for t in h.tokens] for h in every]))
        # Eq. 1 is below a search's own sum only if that search was given a larger graph.
        logprobs = {
            run.key.beam: [max(next(exact), each.logprob) for each in nbest.hypotheses]
            for run, nbest in zip(runs, found, strict=True)
        }
        yield {"line": example.line, "logprobs": logprobs}
