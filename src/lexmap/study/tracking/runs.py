"""A run's folder: what is to be logged, how far wandb got, and wandb's own files."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from lexmap.io.files import read_json, write_lines
from lexmap.study.analyses.base import Curve
from lexmap.study.config.tracking import Tracking

Row = dict[str, float]

SYNTHETIC_NOTE = "Synthetic data, made by a small grammar. The scores say nothing about real text."


class Files(BaseModel):
    """What a run holds besides its rows. An artifact is a type, and its files by their names."""

    tables: dict[str, Path] = {}
    curves: list[Curve] = []
    translations: list[Path] = []
    images: dict[str, Path] = {}
    pages: dict[str, Path] = {}
    artifacts: dict[str, tuple[str, dict[str, Path]]] = {}


class Plan(BaseModel):
    """A run to log. `stage` is `data`, `train` or `results`."""

    settings: Tracking
    study: str
    name: str
    stage: str
    config: dict[str, Any]
    synthetic: bool = False
    files: Files = Files()

    def same_project(self, settings: Tracking) -> bool:
        return (self.settings.entity, self.settings.project) == (settings.entity, settings.project)


class State(BaseModel):
    """How far wandb got. It has taken so many `rows`, up to `last`, and the `keys` of `Files`.

    `closed` means that its files are whole, and `complete` that the job ran to its end too.
    """

    model_config = ConfigDict(ser_json_inf_nan="constants")

    run_id: str | None = None
    online: bool = False
    url: str | None = None
    rows: int | None = None
    last: Row | None = None
    keys: list[str] = []
    closed: bool = False
    complete: bool = False
    warnings: list[str] = []

    def receipt(self) -> dict[str, Any]:
        return self.model_dump(include={"complete", "run_id", "online", "url", "warnings"})


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.plan = path, Plan.model_validate(read_json(path / "plan.json"))

    @classmethod
    def create(cls, directory: Path, plan: Plan) -> "RunFolder":
        """Its name is a number that orders the runs, and the run's id."""
        number = max((int(run.path.name[:6]) for run in run_folders(directory)), default=0) + 1
        path = directory.absolute() / f"runs/{number:06}-{secrets.token_hex(6)}"
        write_lines(path / "plan.json", [plan.model_dump_json()])
        return cls(path)

    @property
    def state(self) -> State:
        with suppress(ValueError):
            return State.model_validate(read_json(self.path / "state.json"))
        return State()

    def save(self, record: State | Plan) -> None:
        name = "state.json" if isinstance(record, State) else "plan.json"
        write_lines(self.path / name, [record.model_dump_json()])

    @property
    def waiting(self) -> list[Path]:
        """The offline parts that are not uploaded yet, oldest first."""
        parts = sorted(self.path.glob("wandb/offline-run-*/*.wandb"))
        return [part for part in parts if not part.with_suffix(".wandb.synced").exists()]

    @property
    def uploaded(self) -> bool:
        """Whether any of it has left this machine."""
        return self.state.online or any(self.path.glob("wandb/offline-run-*/*.wandb.synced"))


def run_folders(directory: Path) -> list[RunFolder]:
    """Oldest first. One whose plan was never written does not count."""
    found = []
    for path in sorted(directory.absolute().glob("runs/" + "[0-9]" * 6 + "-*")):
        with suppress(ValueError):
            found.append(RunFolder(path))
    return found
