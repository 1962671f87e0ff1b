"""Figure 1: BLEU against beam size, for the top hypothesis and after reranking."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from lexmap.analysis.bootstrap import Array, Estimate, estimate
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import table
from lexmap.io.files import StrPath
from lexmap.metrics.coverage import Coverage
from lexmap.metrics.neural.scores import Scores
from lexmap.metrics.surface import Bleu, Chrf
from lexmap.records import Run, read_run
from lexmap.study.analyses.sweep.selections import (
    LogProbs,
    Reranker,
    by_logprob,
    by_quality_estimate,
    consensus,
    read_logprobs,
    rerank,
)
from lexmap.study.contrasts import Quantity, contrast_table
from lexmap.study.runs import aligned, target_language, terms_of

RERANKERS = ("comet_qe", "consensus", "transformer")


def oracle(counts: Sequence[Array], start: Sequence[int], bleu: Bleu) -> list[int]:
    """Ranks chosen with the reference: change one sentence at a time while corpus BLEU rises.

    `counts` has a (hypotheses, BLEU counts) array for each sentence. The best sentence BLEU would
    not do, since choosing by it can lower corpus BLEU.
    """
    ranks = list(start)
    total = np.sum([options[rank] for options, rank in zip(counts, ranks, strict=True)], axis=0)
    improved = True
    while improved:
        improved = False
        for i, options in enumerate(counts):
            totals = total - options[ranks[i]] + options
            scores = bleu.from_statistics(totals)
            best = int(scores.argmax())
            if scores[best] > scores[ranks[i]] + 1e-12:
                ranks[i], total, improved = best, totals[best], True
    return ranks


class Sweep:
    """Takes a sweep's runs one at a time, since all of them together are large."""

    def __init__(self, settings: Bootstrap, quality: Sequence[Scores] = ()) -> None:
        self._settings = settings
        self._quality = {scores.test_set: by_quality_estimate(scores) for scores in quality}
        self._bleus: dict[str, Bleu] = {}
        self._chrf = Chrf()
        self._rows: list[dict[str, object]] = []
        # By (set, system, sentences), then beam, then selection.
        self._estimates: dict[tuple[str, str, int], dict[int, dict[str, Estimate]]]
        self._estimates = defaultdict(dict)

    def add_files(self, lists: Sequence[StrPath], rescored: Sequence[StrPath]) -> None:
        for run, path in zip(aligned(map(read_run, lists)), rescored, strict=True):
            self.add(run, read_logprobs(path, run))

    def add(self, run: Run, transformer: LogProbs) -> None:
        key, examples = run.key, [nbest.example for nbest in run.lists]
        if key.pair not in self._bleus:
            self._bleus[key.pair] = Bleu(target_language(key.pair))
        bleu = self._bleus[key.pair]
        references = [example.reference for example in examples]
        beams = [[hypothesis.text for hypothesis in n.hypotheses] or [""] for n in run.lists]
        counts = [
            bleu.statistics(texts, [reference] * len(texts))
            for texts, reference in zip(beams, references, strict=True)
        ]

        def chosen(ranks: Sequence[int]) -> Array:
            return np.array([options[rank] for options, rank in zip(counts, ranks, strict=True)])

        selections = {"top1": [0] * len(beams)}
        for name, reranker in self._rerankers(key.test_set, transformer):
            selections[name] = rerank(run, reranker)
        # Starting from the best of the others, the oracle is below none of them.
        best = max(selections.values(), key=lambda r: float(bleu.from_statistics(chosen(r).sum(0))))
        selections["oracle"] = oracle(counts, best, bleu)

        estimates = self._estimates[key.test_set, key.system, len(beams)][key.beam] = {}
        for name, ranks in selections.items():
            estimates[name] = estimate(chosen(ranks), bleu.from_statistics, self._settings)
            gain = estimates[name] - estimates["top1"]
            outputs = [texts[rank] for texts, rank in zip(beams, ranks, strict=True)]
            found = Coverage().statistics(outputs, [terms_of(example) for example in examples])
            self._rows.append(
                vars(key)
                | {"selection": name, "sentences": len(beams), "gain": gain.value}
                | estimates[name].columns("bleu")
                | dict(zip(("gain_low", "gain_high"), gain.interval(), strict=True))
                | {"chrf": self._chrf.corpus_score(outputs, references)}
                | {"coverage": float(Coverage().from_statistics(found.sum(0)))}
            )

    def _rerankers(self, test_set: str, transformer: LogProbs) -> Iterator[tuple[str, Reranker]]:
        if test_set in self._quality:
            yield "comet_qe", self._quality[test_set]
        yield "consensus", consensus
        yield "transformer", by_logprob(transformer)

    def table(self) -> pd.DataFrame:
        return table(
            self._rows,
            "test_set system beam selection sentences bleu low high gain gain_low gain_high "
            "chrf coverage",
        )

    def contrasts(self) -> pd.DataFrame:
        """Top-1 BLEU's change from the smallest beam to the largest, and the gains there."""
        found = []
        for (name, system, sentences), beams in self._estimates.items():
            first, last = beams[min(beams)], beams[max(beams)]
            quantities = {"bleu_change": last["top1"] - first["top1"]} if len(beams) > 1 else {}
            for reranker in RERANKERS:
                if reranker in last:
                    quantities[f"gain_{reranker}"] = last[reranker] - last["top1"]
            for quantity, value in quantities.items():
                found.append((Quantity(name, quantity, max(beams), sentences), system, value))
        return contrast_table(found)
