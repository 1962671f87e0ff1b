"""Training the Transformer with fairseq-preprocess and fairseq-train.

fairseq-train runs in stages, each up to the next validation or for `checkpoint_minutes`, and saves
once at the end of each, by a rename. Between stages we read its weights, and then validate, rank
and average as our own trainer does.
"""

import json
import math
import re
import shutil
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import torch

from lexmap.errors import LexmapError
from lexmap.fairseq.architecture import options_of
from lexmap.fairseq.checkpoint import read_checkpoint
from lexmap.fairseq.dictionary import write_dictionary
from lexmap.fairseq.environment import device_in, run
from lexmap.fairseq.flags import SIDES, recipe_options
from lexmap.fairseq.weights import load_weights
from lexmap.io.files import replacing, write_lines
from lexmap.models.settings import Compute
from lexmap.models.tensors import choose_device
from lexmap.models.transformer.settings import ArTraining
from lexmap.training.interrupts import Interrupted, deadline, watching
from lexmap.training.job import Job
from lexmap.training.loop import LOG_ROWS, Log, Tracker, Trainer
from lexmap.training.world import World, join_world

_NEVER = 10**9
_SHORTEST_STAGE_MINUTES = 1.0  # Each stage starts fairseq anew.
_LOGGED = ("epoch", "loss", "gnorm", "wps", "wpb")
_LOG_LINE = re.compile(r"\| (train_inner|train) \| (\{.*\})$", re.MULTILINE)


def train(job: Job, environment: Path, tracker: Tracker | None = None, processes: int = 1) -> None:
    """Train, or go on from the last checkpoint of the same recipe and data; write the model."""
    compute = _compute(job.compute, environment, processes)
    with watching() as should_stop, join_world(compute) as world:
        trainer = _FairseqTrainer(job, world, environment, processes)
        first = trainer.progress.update + 1
        with tracker(first) if tracker else nullcontext(lambda row: None) as log:
            trainer.run(log, should_stop)
            trainer.finish()


def _compute(compute: Compute, environment: Path, processes: int) -> Compute:
    """fairseq trains and we validate, so a GPU must suit both builds of PyTorch.

    fairseq has fp16 on a GPU alone, and bf16 on a TPU alone.
    """
    ours = choose_device(compute.device).type
    if ours == "cpu" or device_in(environment, compute.device) == "cpu":
        return compute.model_copy(update={"device": "cpu", "precision": "fp32"})
    if processes > (count := torch.cuda.device_count()):  # fairseq would make smaller updates.
        raise LexmapError(f"train_fairseq has {processes} processes, and PyTorch sees {count} GPUs")
    return compute.model_copy(update={} if compute.precision == "fp32" else {"precision": "fp16"})


def from_end_token(job: Job) -> Job:
    """The job as fairseq trains it, which has a fingerprint of its own."""
    values = job.plain() | {"recipe": job.recipe.written()}
    values["recipe"]["ar"]["architecture"]["start_token"] = "</s>"
    return Job.parse(values)


class _FairseqTrainer(Trainer):
    recipe: ArTraining

    def __init__(self, job: Job, world: World, environment: Path, processes: int) -> None:
        super().__init__(from_end_token(job), world)
        self.environment, self.deadline = environment, deadline()
        self.processes = processes if world.device.type == "cuda" else 1
        self.folder = self.checkpoints.folder / "fairseq"
        self.data, self.last = self.folder / "data-bin", self.folder / "checkpoint_last.pt"
        self.output = self.folder / "train.out"
        self.paced = self.progress.update  # The last of its lines that `pace` has heard of.

    def run(self, log: Log, should_stop: Callable[[], bool]) -> None:
        progress, recipe = self.progress, self.recipe
        spent = self._take_in(log)
        while progress.update < recipe.updates:
            every = recipe.validate_every
            until = min(recipe.updates, (progress.update // every + 1) * every)
            before = progress.update
            if should_stop():
                raise self._interrupted()
            if not self.data.exists():
                self._preprocess(should_stop)
            options, device = self._options(until, spent), self.job.compute.device
            watch = partial(self._watch, should_stop)
            finished = run(self.environment, "train", options, self.output, device, watch)
            spent = self._take_in(log)
            if not finished and progress.update < recipe.updates:
                raise self._interrupted()
            if progress.update == before:
                raise LexmapError(f"fairseq-train made no update; see {self.output}")

    def _watch(self, should_stop: Callable[[], bool]) -> bool:
        """While a stage runs, say how it goes."""
        if self.pace.due() and (lines := self._lines(self.paced, self.recipe.updates)):
            for update, row in lines.items():
                self._note(update, row)
            if self.pace:  # fairseq's first line has no rate.
                self.say_pace(update, row["loss"])
        return should_stop()

    def _note(self, update: int, row: dict[str, float]) -> None:
        if (updates := update - self.paced) > 0 and row.get("wps"):
            self.pace.note(updates, updates * row["wpb"], updates * row["wpb"] / row["wps"])
        self.paced = max(self.paced, update)

    def usage(self) -> dict[str, float]:
        """The GPU's memory is fairseq's, which this process cannot measure."""
        return {key: value for key, value in super().usage().items() if key != "peak_cuda_gb"}

    def _interrupted(self) -> Interrupted:
        return Interrupted(
            f"{self.job.name}: saved after update {self.progress.update}; run again to go on"
        )

    def _preprocess(self, should_stop: Callable[[], bool]) -> None:
        """fairseq gets our pieces and our dictionaries, so that its ids are ours."""
        text = self.folder / "text"
        for i, (side, segmenter) in enumerate(
            (("source", self.model.source), ("target", self.model.target))
        ):
            tokens = segmenter.vocabulary.tokens
            write_dictionary(text / f"dict.{side}.txt", tokens)
            # fairseq-train loads a validation set even when it does not validate.
            for split, pairs in (("train", self.usable), ("valid", self.usable[:1])):
                lines = (" ".join(tokens[t] for t in self.corpus[p][i].tolist()) for p in pairs)
                write_lines(text / f"{split}.{side}", lines)
        options = SIDES | {
            "trainpref": text / "train",
            "validpref": text / "valid",
            "srcdict": text / "dict.source.txt",
            "tgtdict": text / "dict.target.txt",
            "workers": torch.get_num_threads(),
        }
        output = self.folder / "preprocess.out"
        with replacing(self.data) as scratch:
            options["destdir"] = scratch
            if not run(self.environment, "preprocess", options, output, "cpu", should_stop):
                raise self._interrupted()
        shutil.rmtree(text)

    def _options(self, until: int, spent: float) -> dict[str, Any]:
        # fairseq saves only at the end of a stage, so the last one must end before the job does.
        left = (self.deadline - time.time()) / 60 - _SHORTEST_STAGE_MINUTES
        minutes = max(min(self.job.compute.checkpoint_minutes, left), _SHORTEST_STAGE_MINUTES)
        longest = int(self.corpus.lengths[self.usable].max()) + 1
        return {
            "data": self.data,
            **SIDES,
            **options_of(self.model.network.settings),
            **recipe_options(self.recipe, longest, self.processes),
            "seed": self.job.recipe.seed,
            "cpu": self.world.device.type == "cpu",
            "fp16": self.world.dtype == torch.float16,
            "num_workers": int(self.world.device.type != "cpu"),
            "max_update": until,
            "stop_time_hours": (spent + 60 * minutes) / 3600,
            "disable_validation": True,
            "save_dir": self.folder,
            "save_interval": _NEVER,
            "no_epoch_checkpoints": True,
            "log_format": "json",
            "log_interval": max(1, self.recipe.updates // LOG_ROWS),
        }

    def _take_in(self, log: Log) -> float:
        """Catch up with fairseq's checkpoint, and return the seconds that it has trained for."""
        progress, recipe = self.progress, self.recipe
        if not self.last.exists():
            if 0 < progress.update < recipe.updates:
                raise LexmapError(
                    f"{self.last} is gone; delete {self.checkpoints.folder} to train from the start"
                )
            return 0.0
        checkpoint = read_checkpoint(self.last)
        first, last, start = progress.update, checkpoint.updates, progress.seconds
        if last > first:
            try:
                load_weights(self.model.network, checkpoint)
            except LexmapError as error:
                raise LexmapError(f"{self.last}: {error}") from None
            validates = last == recipe.updates or last % recipe.validate_every == 0
            for update, row in self._logged(first, last):
                progress.update, progress.epoch = update, int(row["epoch"]) - 1
                progress.losses = [row["loss"]]
                if "wps" in row:  # One update of the mean size. It may have no speed yet.
                    tokens = row["wpb"] if row["wps"] else 0
                    self.measured = [(row["gnorm"], tokens, tokens and tokens / row["wps"])]
                self._note(update, row)
                share = (update - first) / (last - first)
                progress.seconds = start + share * (checkpoint.seconds - start)
                log(self._add_row(validates and update == last))
            self.checkpoints.save(progress, self.learner.state())
        return checkpoint.seconds

    def _lines(self, first: int, last: int) -> dict[int, dict[str, float]]:
        """Each update that fairseq logged. A stage may end between two of its usual lines."""
        rows: dict[int, dict[str, float]] = {}
        text = self.output.read_text(errors="replace") if self.output.exists() else ""
        for tag, line in _LOG_LINE.findall(text):
            found = {key.removeprefix("train_"): value for key, value in json.loads(line).items()}
            update = int(float(found["num_updates"]))
            if first < update <= last and (tag == "train_inner" or update == last):
                row = {key: float(found.get(key) or 0) for key in _LOGGED}
                rows.setdefault(update, row | {"loss": row["loss"] * math.log(2)})  # It logs bits.
        return rows

    def _logged(self, first: int, last: int) -> list[tuple[int, dict[str, float]]]:
        rows = self._lines(first, last)
        if last not in rows:
            # Killed after saving, before its summary: the latest loss stands for the last updates.
            latest = [{"epoch": 1, "loss": math.nan}, *self.progress.log, *rows.values()][-1]
            rows[last] = {key: latest[key] for key in ("epoch", "loss")}
        return sorted(rows.items())
