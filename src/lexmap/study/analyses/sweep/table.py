"""Figure 1: BLEU against beam size, for the top hypothesis and after reranking."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lexmap.analysis.bootstrap import Array, Estimate, estimate
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import Tables, over_seeds, table
from lexmap.errors import LexmapError
from lexmap.metrics.coverage import Coverage
from lexmap.metrics.neural.scores import Scores, neural_metric, read_scores
from lexmap.metrics.surface import Bleu, Chrf
from lexmap.records import Run, read_run
from lexmap.rerank.mbr import chrf_matrices, utilities_of_each
from lexmap.rerank.ranking import Evidence, best_rank
from lexmap.rerank.settings import Mbr, Rescoring
from lexmap.study.analyses.scores.lengths import length_row, length_table
from lexmap.study.analyses.sweep.rescored import read_logprobs
from lexmap.study.config.analysis import PAPER_COMPARISON
from lexmap.study.contrasts import FAULTS, Comparisons, Quantity, contrast_table
from lexmap.study.runs import aligned, failures, segments_of


def selections(
    run: Run, quality: Sequence[Scores], transformer: Sequence[Evidence] | None
) -> Iterator[tuple[str, list[int]]]:
    """Each way to choose without the reference, with the rank that it chooses in each list."""
    sources, beams = [n.example.source for n in run.lists], [n.hypotheses for n in run.lists]
    yield "top1", [0] * len(beams)
    for scores in quality:
        metric = neural_metric(scores.metric)
        if not metric.reranks:
            raise LexmapError(f"{scores.metric} cannot rerank, as it is not free of the reference")
        if scores.test_set == run.key.test_set:
            sign = 1 if metric.higher_is_better else -1
            values = ([scores.of(n.example.line, h.text) for h in n.hypotheses] for n in run.lists)
            yield scores.metric, [int(np.argmax(sign * np.round(v or [0], 9))) for v in values]
    utilities = utilities_of_each(chrf_matrices, sources, beams)
    yield "consensus", [best_rank(*each, Mbr()) for each in zip(beams, utilities, strict=True)]
    if transformer is not None:
        alone = Rescoring(weight=1)
        yield (
            "transformer",
            [best_rank(*each, alone) for each in zip(beams, transformer, strict=True)],
        )


def _truncated(run: Run, scores: Scores) -> int:
    """The sentences in which a reranker chose without reading some candidate whole."""
    return sum(
        any((nbest.example.line, found.text) in scores.truncated for found in nbest.hypotheses)
        for nbest in run.lists
    )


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


def sweep_rows(
    run: Run, chosen: Iterable[tuple[str, list[int]]], settings: Bootstrap
) -> Iterator[dict[str, Any]]:
    """A row for each selection, and one for the oracle unless there is only `top1`."""
    segments, ranked = segments_of(run), dict(chosen)
    references = segments.all_references
    bleu, chrf, coverage = Bleu(segments.language), Chrf(), Coverage()
    most = 1 if list(ranked) == ["top1"] else None
    beams = [[each.text for each in n.hypotheses[:most]] or [""] for n in run.lists]
    counts = [
        bleu.statistics(texts, [own] * len(texts))
        for texts, own in zip(beams, references, strict=True)
    ]

    def counted(ranks: Sequence[int]) -> Array:
        return np.array([options[rank] for options, rank in zip(counts, ranks, strict=True)])

    # Starting from the best of the others, the oracle is below none of them.
    best = max(ranked.values(), key=lambda r: float(bleu.from_statistics(counted(r).sum(0))))
    ranked |= {} if most else {"oracle": oracle(counts, best, bleu)}
    bleus = {
        name: estimate(counted(r), bleu.from_statistics, settings) for name, r in ranked.items()
    }
    for name, ranks in ranked.items():
        outputs = [texts[rank] for texts, rank in zip(beams, ranks, strict=True)]
        found = coverage.statistics(outputs, segments.required).sum(0)
        banned = coverage.statistics(outputs, segments.forbidden).sum(0)
        yield vars(run.key) | {
            "selection": name,
            "sentences": len(beams),
            "bleu": bleus[name],
            "gain": bleus[name] - bleus["top1"],
            "chrf": estimate(chrf.statistics(outputs, references), chrf.from_statistics, settings),
            "coverage": float(coverage.from_statistics(found)),
            "forbidden": float(coverage.from_statistics(banned)),
            "failed": failures(run.lists),
        }


def _contrasts(rows: Iterable[dict[str, Any]]) -> Iterator[tuple[Quantity, str, Estimate]]:
    """The top hypothesis's change from the smallest beam to the largest, and the gains there."""
    runs: dict[tuple[str, str, int], dict[int, dict[str, Any]]] = defaultdict(dict)
    for row in rows:
        beams = runs[row["test_set"], row["system"], row["seed"]]
        beams.setdefault(row["beam"], {})[row["selection"]] = row
    for (name, system, _), beams in runs.items():
        first, last = beams[min(beams)]["top1"], beams[max(beams)]
        measures = ("bleu", "chrf", "length") if len(beams) > 1 else ()
        found = {f"{each}_change": last["top1"][each] - first[each] for each in measures}
        found |= {
            f"gain_{s}": row["gain"] for s, row in last.items() if s not in ("top1", "oracle")
        }
        for quantity, value in found.items():
            yield Quantity(name, quantity, max(beams), first["sentences"]), system, value


def sweep_tables(
    lists: list[tuple[Path, Path | None]],
    quality: list[Path],
    bootstrap: Bootstrap,
    controls: Sequence[Path] = (),
    comparisons: Comparisons = PAPER_COMPARISON,
) -> Tables:
    """Each of `lists` has its file of rescored.py. They are large, so one is read at a time.

    The lists in `controls` are not reranked.
    """
    rows: list[dict[str, Any]] = []
    lengths = []
    scores, rescored = list(map(read_scores, quality)), dict(lists)
    paths = [*rescored, *controls]
    for path, run in zip(paths, aligned(map(read_run, paths)), strict=True):
        lengths.append(length_row(run, bootstrap))
        chosen: Iterable[tuple[str, list[int]]] = [("top1", [0] * len(run.lists))]
        cut = {}
        if path in rescored:
            transformer = read_logprobs(own, run) if (own := rescored[path]) else None
            chosen = selections(run, scores, transformer)
            cut = {s.metric: _truncated(run, s) for s in scores if s.test_set == run.key.test_set}
            cut["transformer"] = sum(any(p == -np.inf for p, _ in e) for e in transformer or [])
        for row in sweep_rows(run, chosen, bootstrap):
            more = {
                "truncated": cut.get(row["selection"], 0),
                "length": lengths[-1]["length_ratio"],
            }
            rows.append(row | more)
    means = over_seeds(rows, "test_set system beam selection", "bleu")
    columns = (
        "test_set system beam selection sentences bleu low high gain gain_low gain_high "
        "chrf chrf_low chrf_high coverage"
    )
    columns += "" if all(np.isnan(row["forbidden"]) for row in rows) else " forbidden"
    return {
        "table": table(means, columns, FAULTS),
        "lengths": length_table(lengths),
        "contrasts": contrast_table(_contrasts(rows), rows, comparisons),
    }
