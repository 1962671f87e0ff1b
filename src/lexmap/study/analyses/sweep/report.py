"""The numbers of Figure 1."""

from typing import Any

from lexmap.analysis.tables import Tables, by
from lexmap.registry import METRICS
from lexmap.study.analyses.scores.report import lengths_display
from lexmap.study.config.study import Study
from lexmap.study.report.caveats import caveats
from lexmap.study.report.display import Display, across_beams, beam_headings, cells, mean
from lexmap.study.report.names import sweep_title, system_name

_SELECTIONS = {
    "top1": "Top-1",
    "consensus": "chrF consensus",
    "transformer": "Transformer score",
    "oracle": "Oracle (upper bound)",
}


def selection_name(selection: str) -> str:
    return _SELECTIONS.get(selection) or METRICS[selection].label


def section(study: Study, tables: Tables) -> dict[str, Any]:
    groups = []
    for name, of_set in by(tables["sweep"], "test_set"):
        rows = [
            cells(system_name(system), selection_name(selection))
            + across_beams(chosen, lambda row: mean(row, "bleu", 2))
            for system, of_system in by(of_set, "system")
            for selection, chosen in by(of_system, "selection")
        ]
        groups.append((sweep_title(name, of_set), rows))
    header = ["System", "Selection", *beam_headings(tables["sweep"])]
    notes = [
        "The oracle chooses with the reference, which no reranker sees.",
        *caveats(tables["sweep"]),
    ]
    lengths = tables["sweep_lengths"], study.bootstrap.confidence
    return {
        "sweep": Display("BLEU against beam size", header, groups, notes, 2),
        "sweep_lengths": lengths_display("Length and repeats against beam size", *lengths),
    }
