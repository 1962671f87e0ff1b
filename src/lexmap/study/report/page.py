"""The report: one HTML file that holds its own figures, runs no script and fetches nothing."""

import base64
import importlib
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from lexmap.analysis.tables import Tables, read_tables, records
from lexmap.io.files import StrPath, read_json, write_lines
from lexmap.revision import commit
from lexmap.study.analyses import ANALYSES
from lexmap.study.config.study import Study
from lexmap.study.report import paper, provenance
from lexmap.study.report.display import Display, as_stored, cells, to_latex, to_markdown
from lexmap.study.report.names import NO_VALUE, SYNTHETIC
from lexmap.study.report.shown import file_of, package_of

# Pixels of the page for an inch of a figure, which makes its type about as large as the page's.
_PIXELS_PER_INCH = 130
_CHOSEN_BY = {
    "source": "the source alone",
    "both": "the source and the reference",
    "reference": "the reference alone",
    "list": "a list",
    None: NO_VALUE,
}


@dataclass(frozen=True)
class Picture:
    url: str
    width: int
    height: int


def _picture(path: StrPath, dpi: int) -> Picture:
    png = Path(path).read_bytes()
    width, height = (round(n * _PIXELS_PER_INCH / dpi) for n in struct.unpack(">II", png[16:24]))
    return Picture(f"data:image/png;base64,{base64.b64encode(png).decode()}", width, height)


def variables(study: Study, tables: Tables) -> dict[str, dict[str, Any]]:
    """For each analysis, what its section shows."""
    found = {}
    for name, plan in study.plans.items():
        report = file_of(name, "report.py") and importlib.import_module(
            f"{package_of(name)}.report"
        )
        found[name] = dict(report.section(study, tables)) if report else {}
        for table in plan.shown:
            found[name][table] = found[name].get(table) or as_stored(table, tables[table])
    return found


def origins_display(descriptions: Mapping[str, Mapping[str, Any]]) -> Display | None:
    """From each set's `sets/<name>.json`."""
    known = {name: about for name, about in descriptions.items() if "terms_from" in about}
    sizes = ("corpus_sentences", "sentences", "references", "bans")
    rows = [
        cells(name, _CHOSEN_BY[about["terms_from"]], *(f"{about[size]:,}" for size in sizes))
        for name, about in known.items()
    ]
    chosen_by = {about["terms_from"] for about in known.values()}
    notes = ["A set with terms keeps only sentences that have one."] if chosen_by - {None} else []
    if chosen_by & {"both", "reference"}:
        notes.append(
            "A term that the reference chose is known to fit its sentence, so it helps more than "
            "a glossary would in use."
        )
    header = ["Set", "Terms chosen by", "In its corpus", "In the set", "References", "Bans"]
    title = "Where each set's sentences and terms come from"
    return Display(title, header, [("", rows)], notes, text_columns=2) if rows else None


def write_formatted(study: Study, tables: list[Path]) -> None:
    """Write the shown tables in Markdown and in LaTeX, beside their CSV files."""
    for name, own in variables(study, read_tables(tables)).items():
        for table in study.plans[name].shown:
            display, path = own[table].marked(study.synthetic), study.paths.table(table)
            write_lines(path.with_suffix(".md"), [to_markdown(display)])
            write_lines(path.with_suffix(".tex"), [to_latex(display, table)])


def write_page(
    study: Study,
    tables: list[Path],
    pngs: list[Path],
    templates: list[Path],
    page: Path,
    sets: Sequence[Path] = (),
) -> None:
    """`templates` and the `sets`' descriptions are named so that a change makes the page again."""
    about = {name: read_json(study.paths / f"sets/{name}.json") for name in study.sets}
    write_lines(page, [render_page(study, read_tables(tables), pngs, origins_display(about))])


def render_page(
    study: Study, tables: Tables, pngs: list[Path], origins: Display | None = None
) -> str:
    """`tables` and the `pngs` go by the names of their files."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lexmap.study.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"study": study, "paper": paper}
    shown = variables(study, tables)
    environment.globals |= {
        "show": environment.get_template("macros.html").module,
        "figures": {path.stem: _picture(path, study.plots.dpi) for path in pngs},
        "languages": {row["test_set"]: row["pair"].split("-") for row in records(tables["sets"])},
        "other": shown,
    }
    sections = {}
    for name, plan in study.plans.items():
        own = file_of(name, "section.html")
        template = environment.from_string(own.read_text("utf-8")) if own else "section.html"
        given = {"plan": plan, "own": shown[name]} | shown[name]
        sections[name] = environment.get_template(template).render(given)
    return environment.get_template("index.html").render(
        sections=sections,
        analyses=ANALYSES,
        origins=origins,
        synthetic=SYNTHETIC if study.synthetic else None,
        versions=provenance.versions(),
        commit=commit(),
        config=provenance.config_text(provenance.shown_config(study)),
    )
