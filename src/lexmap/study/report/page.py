"""The report: one HTML file that holds its own figures, runs no script and fetches nothing."""

import base64
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import jinja2

from lexmap.analysis.tables import Tables, by, records
from lexmap.io.files import StrPath
from lexmap.study.analyses.diversity import report as diversity
from lexmap.study.analyses.exact import report as exact
from lexmap.study.analyses.examples.report import shown_examples, shown_graphs
from lexmap.study.analyses.findings.report import PAPER_ROW, judged
from lexmap.study.analyses.findings.table import FEWEST_SENTENCES
from lexmap.study.analyses.overview import report as inventory
from lexmap.study.analyses.scores.report import displays, intervals_note
from lexmap.study.analyses.tradeoff import report as tradeoff
from lexmap.study.config.study import Study
from lexmap.study.report import paper, provenance
from lexmap.study.report.names import SYNTHETIC, sweep_title

# Pixels of the page for an inch of a figure, which makes its type about as large as the page's.
_PIXELS_PER_INCH = 130


@dataclass(frozen=True)
class Picture:
    url: str
    width: int
    height: int


def _picture(path: StrPath, dpi: int) -> Picture:
    png = Path(path).read_bytes()
    width, height = (round(n * _PIXELS_PER_INCH / dpi) for n in struct.unpack(">II", png[16:24]))
    return Picture(f"data:image/png;base64,{base64.b64encode(png).decode()}", width, height)


def _sentences(tables: Tables) -> dict[str, list[tuple[str, str]]]:
    """What each table of those beyond the paper's says: a set's name and a sentence about it."""
    writers = {
        "tradeoff": tradeoff.sentence,
        "exact_mass": exact.mass_sentence,
        "rescoring": exact.rescoring_sentence,
        "search_errors": exact.errors_sentence,
        "diversity_contrasts": diversity.sentence,
    }
    return {
        table: [(name, write(rows)) for name, rows in by(tables[table], "test_set")]
        for table, write in writers.items()
        if table in tables
    }


def render_page(study: Study, tables: Tables, pngs: Iterable[StrPath]) -> str:
    """`tables` and the `pngs` go by the names of their files. Those of the sweep may be missing."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lexmap.study.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["PAPER_ROW"] = PAPER_ROW
    constrained = [name for name, system in study.all_systems.items() if system.terms]
    swept = bool(study.sweep_sets)
    return environment.get_template("index.html").render(
        study=study,
        swept=[sweep_title(*each) for each in by(tables["mass"], "test_set")] if swept else [],
        synthetic=SYNTHETIC if study.synthetic else None,
        paper=paper,
        tables=displays(tables, study.plain()["systems"]),
        figures={Path(path).stem: _picture(path, study.plots.dpi) for path in pngs},
        findings=judged(tables["findings"]),
        said=_sentences(tables),
        intervals=intervals_note(tables),
        fewest_sentences=FEWEST_SENTENCES,
        divergence_beam=study.analysis.divergence.beam_among(study.sweep.beams) if swept else None,
        examples=shown_examples(tables["examples"]),
        graphs=shown_graphs(tables["graphs"]) if swept else {},
        languages={row["test_set"]: row["pair"].split("-") for row in records(tables["sets"])},
        sets=inventory.sets_display(tables["sets"], study.decoding.ordered),
        filters=inventory.filters_display(tables["filters"]),
        models=inventory.models_display(tables["models"]),
        pretrained=inventory.pretrained_display(study),
        signatures=inventory.signatures_display(tables["main_signatures"]),
        missed=inventory.missed_display(tables["missed_terms"], constrained),
        failures=inventory.failures_display(tables["failures"]),
        versions=provenance.versions(),
        commit=provenance.commit(),
        config=provenance.config_text(provenance.shown_config(study)),
    )
