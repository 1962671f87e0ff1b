"""The runs that are logged from a study's files: `data` and `results`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexmap.analysis.tables import read_tables, records
from lexmap.io.files import StrPath, read_jsonl
from lexmap.records import read_run
from lexmap.settings import Settings
from lexmap.study.analyses.overview.table import filter_table, set_table
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking import training
from lexmap.study.tracking.child import harmless
from lexmap.study.tracking.content import (
    beam_rows,
    files_artifact,
    model_artifact,
    table_of,
    translation_tables,
)
from lexmap.study.tracking.ledger import Content, Plan, State
from lexmap.study.tracking.session import log_run

DATA, RESULTS = "data", "results"


@dataclass(frozen=True)
class Results:
    """A finished study's files. `models` has each folder by its name, like `en-de/dat`."""

    models: Mapping[str, StrPath]
    lists: Sequence[StrPath]
    sweep: Sequence[StrPath]
    tables: Sequence[StrPath]
    figures: Sequence[StrPath]
    page: StrPath


class StudyLog(Settings):
    """Logs one study, whose files are below `root`. No method raises."""

    settings: Tracking
    config: dict[str, Any]
    synthetic: bool
    root: Path
    directory: Path

    def _plan(self, stage: str, **fields: Any) -> Plan:
        fields = {"name": stage, "config": self.config, "axis": "beam"} | fields
        study = self.config["study"]
        return Plan(
            settings=self.settings, study=study, stage=stage, synthetic=self.synthetic, **fields
        )

    def _artifact_name(self, name: str) -> str:
        return f"{self.config['study']}-{name.replace('/', '-')}"

    def data(self, filters: Mapping[str, StrPath], sets: Mapping[str, StrPath]) -> State:
        """The config, what the filters dropped from each pair, and the size of each set."""
        with harmless(f"{DATA} is not logged"):
            steps, sizes = filter_table(filters), set_table(sets)
            summary = {f"filters/{r['pair']}/{r['step']}": r["sentences"] for r in records(steps)}
            for row in records(sizes):
                summary |= {f"sets/{row['test_set']}/{k}": row[k] for k in ("sentences", "terms")}
            paths = [*filters.values(), *sets.values()]
            content = Content(
                summary=summary,
                tables={"data/filters": table_of(steps), "data/sets": table_of(sizes)},
                artifacts=[files_artifact(self._artifact_name(DATA), "data", paths, self.root)],
            )
            return log_run(self._plan(DATA, content=content), self.directory)
        return State()

    def curve(self, name: str, config: dict[str, Any], log: StrPath) -> None:
        """A training's curve, if it was not logged while it ran."""
        with harmless(f"{name} is not logged"):
            rows = [row for _, row in read_jsonl(log)]
            plan = self._plan(training.STAGE, name=name, config=config, axis="update")
            training.catch_up(plan, self.directory, rows)

    def results(self, files: Results) -> State:
        """Scores by system and beam size, tables, translations, figures and artifacts."""
        with harmless(f"{RESULTS} is not logged"):
            tables = read_tables(files.tables)
            rows = beam_rows(tables)
            bundles = {
                "nbest": [*files.lists, *files.sweep],
                "report": [*files.tables, *files.figures, files.page],
            }
            figures = [Path(path).absolute() for path in files.figures]
            content = Content(
                tables={f"tables/{name}": table_of(frame) for name, frame in tables.items()}
                | translation_tables(map(read_run, files.lists), self.settings.translations),
                images={f"figures/{path.stem}": path for path in figures if path.suffix == ".png"},
                pages={"report": Path(files.page).absolute()},
                artifacts=[
                    model_artifact(self._artifact_name(name), folder, self.settings.model_weights)
                    for name, folder in files.models.items()
                ]
                + [
                    files_artifact(self._artifact_name(kind), kind, paths, self.root)
                    for kind, paths in bundles.items()
                ],
            )
            return log_run(self._plan(RESULTS, content=content), self.directory, rows)
        return State()
