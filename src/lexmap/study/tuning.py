"""Choosing a system's values on a validation set, from lists that were decoded once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_jsonl
from lexmap.metrics.surface import Bleu, Chrf
from lexmap.metrics.tokenizers import is_unsplit
from lexmap.records import Example, Hypothesis, NBest
from lexmap.rerank.ranking import Evidence, best_rank
from lexmap.study.config.systems import System
from lexmap.study.references import by_line
from lexmap.study.runs import references_of


@dataclass(frozen=True)
class Candidates:
    """One sentence's list as the search left it."""

    references: str | Sequence[str]
    hypotheses: list[Hypothesis]
    evidence: Evidence

    def output(self, system: System) -> str:
        """The text that `reranked` would put first."""
        rank = best_rank(self.hypotheses, self.evidence, system.stage) if system.stage else 0
        return self.hypotheses[rank].text if self.hypotheses else ""


def candidate_rows(
    length_exponent: float, lists: Iterable[tuple[NBest, Evidence]]
) -> Iterator[dict[str, Any]]:
    for nbest, evidence in lists:
        yield {
            "length_exponent": length_exponent,
            "line": nbest.example.line,
            "hypotheses": [found.stored() for found in nbest.hypotheses],
            "evidence": evidence,
        }


def read_candidates(
    path: StrPath, examples: Mapping[int, Example]
) -> dict[float, list[Candidates]]:
    """A file of `candidate_rows`, by the search's length exponent."""
    found = defaultdict(list)
    for number, row in read_jsonl(path):
        try:
            hypotheses = [Hypothesis(**each) for each in row["hypotheses"]]
            references = references_of(examples[row["line"]])
            candidates = Candidates(references, hypotheses, row["evidence"])
            found[row["length_exponent"]].append(candidates)
        except (KeyError, TypeError):
            raise LexmapError(f"{path}, line {number}: not a list to tune on") from None
    return dict(found)


def trials(
    system: System, lists: Mapping[float, Sequence[Candidates]], language: str
) -> list[dict[str, Any]]:
    """A row for each point of the system's grid. The best is `chosen`, or the first of equals."""
    assert system.tune is not None
    bleu, chrf, words = Bleu(language), Chrf(), Bleu(language, always_split=True)
    metric = "chrf" if is_unsplit(language) else system.tune.metric
    rows: list[dict[str, Any]] = []
    for variant in system.variants():
        sentences = lists[variant.length_exponent]
        outputs = [each.output(variant) for each in sentences]
        references = [each.references for each in sentences]
        counts = words.statistics(outputs, references).sum(0)
        scores = {
            "bleu": bleu.corpus_score(outputs, references),
            "chrf": chrf.corpus_score(outputs, references),
            "length_ratio": float(counts[0] / max(counts[1], 1)),
            "failed": sum(not each.hypotheses for each in sentences),
        }
        rows.append(variant.values | scores | {"metric": metric})
    best = max(rows, key=lambda row: row[metric])
    return [row | {"chosen": row is best} for row in rows]


def tune(
    key: dict[str, Any], system: System, candidates: Path, examples: Path, language: str
) -> list[dict[str, Any]]:
    lists = read_candidates(candidates, by_line(examples))
    return [key | row for row in trials(system, lists, language)]


def tuned(system: System, path: StrPath | None = None) -> System:
    """The system at the values that a file of `trials` marks as chosen. Without one, as it is."""
    if path is None:
        return system
    chosen = [row for _, row in read_jsonl(path) if isinstance(row, dict) and row.get("chosen")]
    if len(chosen) != 1 or not system.values.keys() <= chosen[0].keys():
        raise LexmapError(f"{path}: marks no single choice of this system's values; delete it")
    return system.at({name: chosen[0][name] for name in system.values})
