"""A training's saved state. Whenever the process dies, the folder holds a whole checkpoint."""

import hashlib
import json
import os
import pickle
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from lexmap.errors import LexmapError
from lexmap.io.files import check_version, replacing
from lexmap.training.code import UNKNOWN

VERSION = 2

Weights = dict[str, Tensor]


@dataclass
class Progress:
    """Where a training stands. With the seed, `update` is also its random state."""

    update: int = 0
    epoch: int = 0
    position: int = 0  # Updates done in this epoch.
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)  # Since the last row of `log`.
    log: list[dict[str, float]] = field(default_factory=list)
    best: list[tuple[float, int]] = field(default_factory=list)  # (BLEU, update), best first.
    code: list[str] = field(default_factory=list)  # Each version of the code that made updates.


def fingerprint(recipe: Any, files: Iterable[Path]) -> str:
    """A name for all that decides the weights, so that nothing else resumes their state."""
    digest = hashlib.sha256(json.dumps(recipe, sort_keys=True).encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


class Checkpoints:
    """`last.pt` is the whole state. `update-N.pt` holds the weights of one of the best updates."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self) -> tuple[Progress, dict[str, Any]] | None:
        if not (self.folder / "last.pt").exists():
            return None
        stored = self._read("last.pt")
        return Progress(**{"code": [UNKNOWN]} | stored["progress"]), stored["learner"]

    def save(self, progress: Progress, learner: dict[str, Any]) -> None:
        """Weights come first and deleting last, so `last.pt` never names a file that is gone."""
        wanted = {f"update-{update}.pt" for _, update in progress.best}
        if (name := f"update-{progress.update}.pt") in wanted:
            self._write(name, {"weights": learner["weights"]})
        self._write("last.pt", {"progress": asdict(progress), "learner": learner})
        for path in [*self.folder.glob("update-*.pt"), *self.folder.glob(".*.part")]:
            if path.name not in wanted:
                path.unlink()

    def has_best(self, progress: Progress) -> bool:
        return all((self.folder / f"update-{update}.pt").exists() for _, update in progress.best)

    def set_aside(self) -> Path:
        return self.folder.rename(f"{self.folder}-incomplete-{time.strftime('%Y-%m-%d-%H%M%S')}")

    def mean_weights(self, updates: list[int]) -> Weights:
        total: Weights = {}
        for update in updates:
            for name, weight in self._read(f"update-{update}.pt")["weights"].items():
                total[name] = total.get(name, 0) + weight.double()
        return {name: (weight / len(updates)).float() for name, weight in total.items()}

    def _read(self, name: str) -> dict[str, Any]:
        path = self.folder / name
        try:
            stored = torch.load(path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
            raise LexmapError(
                f"{path} is damaged ({str(error).partition(chr(10))[0]}); "
                "delete its folder to train from the start"
            ) from None
        check_version(stored.get("version"), VERSION, str(path))
        return stored

    def _write(self, name: str, values: dict[str, Any]) -> None:
        try:
            with replacing(self.folder / name) as scratch, scratch.open("wb") as file:
                torch.save({"version": VERSION, **values}, file)
                file.flush()
                os.fsync(file.fileno())
        except (OSError, RuntimeError) as error:
            cause = error.__context__ if isinstance(error.__context__, OSError) else error
            raise LexmapError(
                f"could not save {self.folder / name}: {cause}. The last checkpoint is kept; "
                "free some space and run again"
            ) from None
