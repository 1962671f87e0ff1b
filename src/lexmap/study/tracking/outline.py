"""What a study's W&B Report shows, worked out from the runs that were logged."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_json, write_lines
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking.child import Child, harmless, logger, mode_of
from lexmap.study.tracking.ledger import SYNTHETIC_NOTE, Attempt, attempts

_CURVES = ("loss", "valid_loss", "valid_bleu", "learning_rate")
_TABLES = {
    "Scores": ("main", "main_intervals", "main_significance"),
    "The paper's findings": ("findings",),
    "Quality against time": ("tradeoff", "tuning"),
    "Exact answers": ("exact_mass", "rescoring", "search_errors"),
    "Diversity": ("diversity_systems", "diversity"),
}


class Panel(BaseModel):
    kind: Literal["lines", "table", "media"]
    title: str
    keys: list[str]
    axis: str = ""


class Section(BaseModel):
    title: str
    run_ids: list[str]
    panels: list[Panel]


class Outline(BaseModel):
    settings: Tracking
    study: str
    title: str
    description: str
    sections: list[Section]


def _panels(kind: Literal["table", "media"], keys: Iterable[str]) -> list[Panel]:
    return [Panel(kind=kind, title=key.rpartition("/")[2], keys=[key]) for key in keys]


def _sweep_panels(results: Attempt) -> list[Panel]:
    """One plot for each set and metric, with a line for each system."""
    lines: dict[str, list[str]] = defaultdict(list)
    for key in dict.fromkeys(key for row in results.rows() for key in row):
        if key.startswith("sweep/"):
            _, test_set, metric, _ = key.split("/")
            lines[f"{test_set}: {metric}"].append(key)
    return [Panel(kind="lines", title=name, keys=keys, axis="beam") for name, keys in lines.items()]


def outline_of(settings: Tracking, directory: Path) -> Outline:
    """The group also holds runs of earlier configs, so each section names its current ones."""
    latest = {a.plan.name: a for a in attempts(directory) if a.state.run_id}
    if "results" not in latest:
        raise LexmapError(f"wandb: {directory} holds no logged results to report on")
    results = latest["results"]
    plan, content = results.plan, results.plan.content

    def section(title: str, stage: str, panels: list[Panel]) -> Section:
        current = [attempt for attempt in latest.values() if attempt.plan.stage == stage]
        parts = [part for attempt in current for part in [*attempt.uploaded_parts(), attempt]]
        run_ids = list(dict.fromkeys(part.state.run_id or "" for part in parts))
        return Section(title=title, run_ids=run_ids, panels=panels)

    sections = []
    for title, names in _TABLES.items():
        keys = [f"tables/{name}" for name in names if f"tables/{name}" in content.tables]
        sections.append(section(title, "results", _panels("table", keys)))
    translations = [key for key in content.tables if key.startswith("translations/")]
    curves = [Panel(kind="lines", title=key, keys=[key], axis="update") for key in _CURVES]
    sections += [
        section("Against beam size", "results", _sweep_panels(results)),
        section("Figures", "results", _panels("media", content.images)),
        section("Translations", "results", _panels("table", translations)),
        section("Training", "train", curves),
        section("Data", "data", _panels("table", ["data/filters", "data/sets"])),
    ]
    notes = [SYNTHETIC_NOTE if plan.synthetic else "", plan.config.get("description", "")]
    return Outline(
        settings=settings,
        study=plan.study,
        title=f"LexMAP study {plan.study[:80]}{' (synthetic data)' if plan.synthetic else ''}",
        description=" ".join(note for note in notes if note),
        sections=[section for section in sections if section.panels and section.run_ids],
    )


def build_report(settings: Tracking, directory: StrPath) -> str | None:
    """Write the report's spec to `report.json`, and save it to wandb if the study is online.

    Returns the report's address or else that file, and None after a fault.
    """
    folder = Path(directory)
    outline = outline_of(settings, folder)
    spec, saved, mode = folder / "report.json", folder / "saved_report.json", mode_of(settings)
    where = None
    with harmless("the report is not saved"):
        spec.unlink(missing_ok=True)
        write_lines(folder / "outline.json", [outline.model_dump_json()])
        arguments = ["lexmap.study.tracking.workspace", str(folder.absolute())]
        child = Child(arguments, mode, folder / "scratch", folder / "report.log")
        try:
            child.finish(settings.timeout)
        finally:
            where = str(spec) if spec.exists() else None
        if mode == "online":
            where = read_json(saved)["url"]
            if any(attempt.offline_files and not attempt.uploaded for attempt in attempts(folder)):
                logger.warning("wandb: the report lacks the offline runs until wandb_sync has run")
    return where
