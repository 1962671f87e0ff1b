"""Our own record of each attempt at a run, which outlives both the job and wandb.

An attempt is a folder. The job writes `plan.json` and appends to `rows.jsonl`; the process that
talks to wandb reads both and writes `state.json`. wandb's files are in the same folder.
"""

import json
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from lexmap.io.files import read_json, write_jsonl, write_lines
from lexmap.study.config.tracking import Tracking

Row = dict[str, float]

SYNTHETIC_NOTE = "Synthetic data, made by a small grammar. The scores say nothing about real text."


class _Record(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")


class Table(_Record):
    columns: list[str]
    rows: list[list[Any]]


class Artifact(_Record):
    """`files` maps a name inside the artifact to a path."""

    name: str
    type: str
    files: dict[str, Path]
    metadata: dict[str, Any] = {}


class Content(_Record):
    """What a run holds besides its curves, by key."""

    summary: dict[str, Any] = {}
    tables: dict[str, Table] = {}
    images: dict[str, Path] = {}
    pages: dict[str, Path] = {}
    artifacts: list[Artifact] = []


class Plan(_Record):
    """A run to log. Its curves are drawn against `axis`, and this attempt's rows begin at `first`.

    Attempts with the same study, name and config are attempts at the same run. `repeat` counts how
    often that run was completed and then started anew.
    """

    settings: Tracking
    study: str
    name: str
    stage: str
    config: dict[str, Any]
    synthetic: bool = False
    axis: str = "update"
    first: int = 1
    repeat: int = 0
    content: Content = Content()

    def same_run(self, other: "Plan") -> bool:
        return (self.study, self.name, self.config) == (other.study, other.name, other.config)

    def same_project(self, settings: Tracking) -> bool:
        return (self.settings.entity, self.settings.project) == (settings.entity, settings.project)


class State(_Record):
    """How far wandb got. `last` is the last row that it took.

    `closed` means that its files are whole, and `complete` that they also hold all of a job that
    ran to its end. `refused` means that it was to go online and could not.
    """

    run_id: str | None = None
    online: bool = False
    refused: bool = False
    url: str | None = None
    last: Row | None = None
    closed: bool = False
    complete: bool = False
    warnings: list[str] = []

    def receipt(self) -> dict[str, Any]:
        return self.model_dump(include={"complete", "run_id", "online", "url", "warnings"})


class Attempt:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.plan = Plan.model_validate(read_json(folder / "plan.json"))
        self.rows_file = folder / "rows.jsonl"

    @classmethod
    def create(cls, directory: Path, plan: Plan, rows: Iterable[Row]) -> "Attempt":
        runs = directory.absolute() / "runs"
        number = max((int(path.name[:6]) for path in _folders(runs)), default=0) + 1
        folder = runs / f"{number:06}-{secrets.token_hex(6)}"
        write_jsonl(folder / "rows.jsonl", rows)
        _write(folder / "plan.json", plan)
        return cls(folder)

    @property
    def fresh_id(self) -> str:
        return self.folder.name.partition("-")[2]

    @property
    def state(self) -> State:
        try:
            return State.model_validate(read_json(self.folder / "state.json"))
        except ValueError:
            return State()

    def save(self, state: State) -> None:
        _write(self.folder / "state.json", state)

    def move_to(self, settings: Tracking) -> None:
        """Note that the run now belongs to the project of `settings`."""
        self.plan.settings = settings
        _write(self.folder / "plan.json", self.plan)

    def rows(self) -> list[Row]:
        """The rows so far, without one that a kill has cut short."""
        rows = []
        for line in self.rows_file.read_bytes().splitlines():
            with suppress(ValueError):
                rows.append(json.loads(line))
        return rows

    @property
    def offline_files(self) -> list[Path]:
        return sorted(self.folder.glob("wandb/offline-run-*/*.wandb"))

    @property
    def uploaded(self) -> bool:
        return self.state.online or any(self.folder.glob("wandb/offline-run-*/*.wandb.synced"))

    def earlier(self) -> list["Attempt"]:
        """The attempts at the same run that came before this one, oldest first."""
        return [
            other
            for other in attempts(self.folder.parents[1])
            if other.folder.name < self.folder.name and other.plan.same_run(self.plan)
        ]

    def uploaded_parts(self) -> list["Attempt"]:
        """The uploaded attempts at the training that this one goes on with."""
        plan = self.plan
        return [
            other
            for other in (self.earlier() if plan.axis == "update" else [])
            if other.uploaded and other.plan.repeat == plan.repeat
            if other.plan.same_project(plan.settings)
        ]


def _write(path: Path, record: _Record) -> None:
    write_lines(path, [record.model_dump_json()])


def _folders(runs: Path) -> list[Path]:
    return sorted(runs.glob("[0-9]" * 6 + "-*"))


def attempts(directory: Path) -> list[Attempt]:
    """All attempts, oldest first. One whose plan was never written does not count."""
    found = []
    for folder in _folders(directory.absolute() / "runs"):
        with suppress(ValueError):
            found.append(Attempt(folder))
    return found
