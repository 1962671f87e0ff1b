"""A run's folder: what is to be logged, how far wandb got, and wandb's own files."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from lexmap.io.files import read_json, replacing, write_lines
from lexmap.settings import hide_secrets
from lexmap.study.analyses.base import Curve
from lexmap.study.config.tracking import Tracking

Row = dict[str, float]

SYNTHETIC_NOTE = "Synthetic data, made by a small grammar. The scores say nothing about real text."
LOG_AGAIN = "to log it again, run with --forcerun wandb_data wandb_results"


class Plan(BaseModel):
    """A run to log. `stage` is `data`, `train` or `results`. Paths are relative to the results.

    Attributes:
        training: The id of the training that it logs.
        media: Tables, images and pages, by key. Each is also a file of an artifact.
        artifacts: By name, each one's type, its folder, and its files in that.
    """

    settings: Tracking
    study: str
    name: str = ""
    stage: str = ""
    config: dict[str, Any]
    synthetic: bool = False
    training: str | None = None
    media: dict[str, Path] = {}
    curves: list[Curve] = []
    translations: list[Path] = []
    artifacts: dict[str, tuple[str, Path, list[Path]]] = {}

    def same_project(self, settings: Tracking) -> bool:
        return (self.settings.entity, self.settings.project) == (settings.entity, settings.project)


class State(BaseModel):
    """What wandb had taken when it last closed the run. An attempt that it never closed is void.

    Attributes:
        parts: The folders of wandb's offline attempts, oldest first.
        place: Where the run's folder was when they were written.
        last: The last row.
        keys: Those of the media and the curves.
        complete: Whether the job ran to its end, and wandb took all of it.
    """

    model_config = ConfigDict(ser_json_inf_nan="constants")

    run_id: str | None = None
    online: bool = False
    url: str | None = None
    parts: list[str] = []
    place: Path | None = None
    last: Row | None = None
    keys: list[str] = []
    complete: bool = False
    warnings: list[str] = []

    def receipt(self) -> dict[str, Any]:
        return self.model_dump(include={"complete", "run_id", "online", "url", "warnings"})


class RunFolder:
    """`files` has a copy of the artifacts' files until they are uploaded."""

    def __init__(self, path: Path) -> None:
        self.path, self.files = path, path / "files"
        self.plan = Plan.model_validate(read_json(path / "plan.json"))

    @classmethod
    def create(cls, directory: Path, plan: Plan) -> "RunFolder":
        """Its name is a number that orders the runs, and the run's id."""
        number = max((int(run.path.name[:6]) for run in run_folders(directory)), default=0) + 1
        path = directory.absolute() / f"runs/{number:06}-{plan.training or secrets.token_hex(6)}"
        with replacing(path) as scratch:
            _write(scratch / "plan.json", plan)
            for _, folder, names in plan.artifacts.values():
                for name in names:
                    copy = scratch / "files" / folder / name
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(directory.parent / folder / name, copy)
        return cls(path)

    @property
    def state(self) -> State:
        with suppress(ValueError):
            stored = read_json(self.path / "state.json")
            if stored.get("closed", True):  # Release 0.1 also wrote the state of an open run.
                parts = [part.name for part in self.path.glob("wandb/offline-run-*")]
                return State.model_validate({"parts": parts} | stored)
        return State()

    @property
    def run_id(self) -> str:
        return self.state.run_id or self.path.name.partition("-")[2]

    @property
    def unclosed(self) -> list[Path]:
        """The offline parts that are still being written, or void."""
        parts = self.state.parts
        return [part for part in self.path.glob("wandb/offline-run-*") if part.name not in parts]

    def save(self, record: State | Plan) -> None:
        _write(self.path / ("state.json" if isinstance(record, State) else "plan.json"), record)

    @property
    def waiting(self) -> list[Path]:
        """The offline parts that are not known to have arrived, oldest first."""
        parts = [self.path / "wandb" / name for name in self.state.parts]
        return [p for p in parts if not any(p.glob("*.synced")) or (p / "unchecked").exists()]

    @property
    def uploaded(self) -> bool:
        """Whether any of it has arrived."""
        return self.state.online or len(self.waiting) < len(self.state.parts)


def _write(path: Path, record: BaseModel) -> None:
    write_lines(path, [hide_secrets(record.model_dump_json())])


def run_folders(directory: Path) -> list[RunFolder]:
    """Oldest first. One whose plan was never written does not count."""
    found = []
    for path in sorted(directory.absolute().glob("runs/" + "[0-9]" * 6 + "-*")):
        with suppress(ValueError):
            found.append(RunFolder(path))
    return found


def current_runs(directory: Path) -> dict[str, RunFolder | None]:
    """By name, the runs of the study as it now stands. One that was never logged is None."""
    ids: dict[str, str] = {}
    for stage in ("data", "results"):
        if (path := directory / f"{stage}.json").exists():
            receipt = read_json(path)
            ids |= receipt.get("trainings", {}) | {stage: receipt["run_id"]}
    runs = {run.run_id: run for run in run_folders(directory)}
    return {name: runs.get(run_id) for name, run_id in ids.items()}
