"""A metric whose files are on this disk and known to work, and how one comes to be."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lexmap.errors import LexmapError, OutOfMemory
from lexmap.io.files import StrPath, check_version, read_json, write_json
from lexmap.metrics.neural import checkpoints
from lexmap.metrics.neural.candidates import (
    Candidate,
    Measure,
    Model,
    Output,
    Referenced,
    Translation,
    show,
)
from lexmap.metrics.neural.comet import Comet, encoder_of
from lexmap.metrics.neural.scores import neural_metric
from lexmap.records import Example
from lexmap.registry import METRICS
from lexmap.revision import revision

SCORER_VERSION = 1
_LIBRARIES = ("torch", "transformers", "tokenizers", "sentencepiece")
_TRIAL = Example(1, "A dog runs.", "Ein Hund rennt.", [])


@dataclass(frozen=True)
class Scorer:
    """`settings` come from `Metrics.recipe`. `folders` and `revisions` are keyed as they are.

    `python`, `comet_version` and `comet_libraries` describe COMET's environment.
    """

    settings: dict[str, Any]
    folders: dict[str, str]
    revisions: dict[str, str]
    python: str | None = None
    comet_version: str | None = None
    comet_libraries: dict[str, str] | None = None

    @property
    def metric(self) -> str:
        return str(self.settings["metric"])

    @property
    def reads(self) -> type[Candidate]:
        parts = neural_metric(self.metric).reads(self.settings)
        return Referenced if "reference" in parts else Translation if parts else Output

    @property
    def info(self) -> dict[str, Any]:
        """What is recorded with the scores."""
        package = neural_metric(self.metric).package
        others = {key: value for key, value in self.revisions.items() if key != "checkpoint"}
        return {
            "checkpoint": self.settings["checkpoint"],
            "revision": self.revisions["checkpoint"],
            "package": package,
            "package_version": self.comet_version or version(package),
            **{key: value for key, value in self.settings.items() if key != "metric"},
            **{f"{key}_revision": value for key, value in others.items()},
        }

    @property
    def identity(self) -> dict[str, Any]:
        """Everything that decides a score, our own code and the libraries under it included."""
        code = revision(METRICS.targets[self.metric], "lexmap.metrics.neural.scoring")
        libraries = self.comet_libraries or {name: version(name) for name in _LIBRARIES}
        return self.info | {"metric": self.metric, "code": code, "libraries": libraries}

    @contextmanager
    def _naming_faults(self, verb: str) -> Iterator[None]:
        where = f"metrics.{self.metric}: {verb} {self.settings['checkpoint']}"
        try:
            yield
        except Exception as error:  # Loaders and models raise every kind there is.
            cause = str(error) if isinstance(error, LexmapError) else checkpoints.summary(error)
            if "out of memory" in cause.lower() or "can't allocate memory" in cause.lower():
                cause = f"out of memory; lower metrics.{self.metric}.batch_size, or ask for more"
                raise OutOfMemory(f"{where}: {cause}") from error
            raise LexmapError(f"{where}: {cause}") from error

    @contextmanager
    def open(self, device: str) -> Iterator["Loaded"]:
        """Load the model, from local files only."""
        with ExitStack() as stack:
            with self._naming_faults("cannot load"):
                for path in filter(None, [*self.folders.values(), self.python]):
                    if not Path(path).exists():
                        raise LexmapError(f"{path} has gone; prepare the metric again")
                model = stack.enter_context(neural_metric(self.metric).load(self, device))
            yield Loaded(self, model)


@dataclass(frozen=True)
class Loaded:
    """A scorer's model, behind the checks that every metric needs."""

    scorer: Scorer
    model: Model[Any]

    def measure(self, candidates: Sequence[Candidate], batch_size: int) -> list[Measure]:
        if any(type(candidate) is not self.scorer.reads for candidate in candidates):
            raise TypeError(f"{self.scorer.metric} reads only a {self.scorer.reads.__name__}")
        with self.scorer._naming_faults("cannot score with"):
            measures = self.model.measure(candidates, batch_size)
            for candidate, measure in zip(candidates, measures, strict=True):
                if not math.isfinite(measure.total):
                    raise LexmapError(f"it gives {measure.total} for {candidate.text!r}")
        return measures


def local_inputs(recipe: Mapping[str, Any]) -> list[str]:
    """The files that a recipe reads from folders, so that a workflow can see them change."""
    return [
        file
        for key, contents in neural_metric(recipe["metric"]).parts.items()
        if recipe[key] is not None
        for file in checkpoints.local_files(recipe[key], contents)
    ]


def prepare(recipe: Mapping[str, Any], comet_python: StrPath | None = None) -> Scorer:
    """Fetch a metric's files, and score a sentence with them on the CPU.

    This is the only step that uses the network.
    """
    settings, metric = dict(recipe), recipe["metric"]
    apart = neural_metric(metric).in_comet_environment
    if apart and comet_python is None:
        raise LexmapError(f"metrics.{metric}: needs the Python of an environment that has COMET")
    folders: dict[str, str] = {}
    revisions = {}
    for key, contents in neural_metric(metric).parts.items():
        try:
            settings[key] = settings[key] or encoder_of(folders["checkpoint"])
            fetched = checkpoints.fetch(settings[key], contents)
        except LexmapError as error:
            raise LexmapError(f"metrics.{metric}.{key}: {error}") from error
        folders[key], revisions[key] = fetched.folder, fetched.revision
    python = str(comet_python) if apart else None
    scorer = Scorer(settings, folders, revisions, python)
    with scorer.open("cpu") as loaded:
        loaded.measure(show(scorer.reads, _TRIAL, "Ein Hund läuft."), batch_size=1)
    if isinstance(model := loaded.model, Comet):
        return replace(scorer, comet_version=model.version, comet_libraries=model.libraries)
    return scorer


def write_scorer(path: StrPath, scorer: Scorer) -> None:
    write_json(path, {"version": SCORER_VERSION, **asdict(scorer)})


def read_scorer(path: StrPath) -> Scorer:
    stored = read_json(path)
    found = stored.pop("version", None) if isinstance(stored, dict) else None
    check_version(found, SCORER_VERSION, str(path))
    try:
        return Scorer(**stored)
    except TypeError as error:
        raise LexmapError(f"{path}: not a prepared metric ({error})") from None
