"""Whether a job's outputs are current, by their record. Snakemake asks; see workflow/triggers.py.

A result is current if its settings, its code and its inputs' content are those on record. A dear
one, such as a trained model, outlives any change of code, even of the code that made its inputs.
"""

import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lexmap.errors import LexmapError
from lexmap.revision import modules, revision_of
from lexmap.study.calls import Task
from lexmap.study.job_files import beside, record_of
from lexmap.study.lineage.checksums import Checksums, digest, files_of, stamp
from lexmap.study.lineage.record import Record


@dataclass
class Changes:
    """What differs from the record."""

    missing: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    settings: str = ""
    code: bool = False

    def __bool__(self) -> bool:
        return any(vars(self).values())


class Ledger:
    """`heeds` are the changes that count, of `"params"` and `"code"`. Inputs always do."""

    def __init__(self, heeds: Collection[str] = ("params", "code")) -> None:
        self.heeds, self.checksums = heeds, Checksums()
        self.makers: dict[str, Task] = {}
        self.edited: set[str] = set()  # While a job that reads them ran.
        self._running: dict[str, tuple[Record, dict[Path, list[int]]]] = {}
        self._revisions: dict[tuple[str, ...], str] = {}
        self._began = time.strftime("%Y-%m-%d-%H%M%S")

    def know(self, tasks: Iterable[Task]) -> None:
        """Learn who makes what, and look at the code afresh."""
        self.makers |= {output: task for task in tasks for output in task.outputs}
        self._revisions.clear()

    def changes(self, task: Task, pending: Collection[str] = ()) -> Changes:
        """`pending` files are yet to be made again, so nothing is known of their content."""
        if missing := [path for path in task.outputs if not Path(path).exists()]:
            return Changes(missing=missing)
        if (record := self._record(task)) is None:
            return Changes() if task.adopts else Changes(settings="no record says what made it")
        if not record.outputs:
            return Changes(settings="no job is known to have finished it")
        if altered := self._altered(record):
            return Changes(settings=f"{altered[0]} is not what the job wrote")
        found = Changes()
        if "params" in self.heeds and record.settings != task.settings:
            found.settings = ", ".join(_differing(record.settings, task.settings))
        if task.dear and (found or record.origin in (None, self._origin(task, pending))):
            return found
        found.code = "code" in self.heeds and record.code != self._code(task)
        now = {path: "" if path in pending else self.checksums.of(path) for path in task.inputs}
        if now != record.stands_for:
            found.inputs = [path for path in now if now[path] != record.inputs.get(path, "?")]
        return found

    def start(self, task: Task, forced: bool = False) -> None:
        """Before a job. What it would replace is set aside, if that is dear or someone's edit."""
        record = self._record(task)
        if task.dear or (record and any(Path(path).exists() for path in self._altered(record))):
            self.set_aside([*task.outputs, *(task.state if forced else [])])
        self.watch(task)
        Record(task.rule).write(record_of(task.outputs[0]))

    def watch(self, task: Task) -> None:
        code = [] if task.dear else modules(task.code, self.checksums.of_module).values()
        given = [path for path in task.inputs if path not in self.makers]
        read = [*(file for path in given for file in files_of(path)), *(f for f, _ in code)]
        stamps = {path: stamp(path) for path in read}
        self._running[task.outputs[0]] = Record(task.rule, task.settings, self._code(task)), stamps

    def finish(self, task: Task) -> None:
        """After a job. If what it reads was written to meanwhile, it may have seen either state."""
        record, stamps = self._running.pop(task.outputs[0])
        edited = {str(path) for path, before in stamps.items() if stamp(path) != before}
        self.edited |= edited
        if not edited:
            self._write(task, record, self._origin(task, recorded=True) if task.dear else None)

    def adopt(self, task: Task) -> None:
        """Give a record to a dear result that is older than records, and fits its settings."""
        if task.adopts and self._record(task) is None and not self.changes(task):
            self._write(task, Record(task.rule, task.settings), None)

    def settle(self, task: Task, vouched: bool = False) -> None:
        """Once its inputs are current, a dear result that was kept stands for them."""
        if not task.dear or self.edited or self.changes(task) or not (record := self._record(task)):
            return
        now = {path: self.checksums.of(path) for path in task.inputs}
        differing = [
            path for path, was in record.inputs.items() if was not in (None, now.get(path))
        ]
        if differing and record.origin is None and not vouched:
            raise LexmapError(
                f"{task.outputs[0]} was made from another {differing[0]}, and has no record to "
                "say whether your files or the code changed. To train again, add "
                f"`--forcerun {task.rule}`; to keep it, run once with `--touch`"
            )
        settled = self._origin(task, recorded=True), {} if now == record.inputs else now
        if settled != (record.origin, record.stands_for):
            record.origin, record.stands_for = settled
            record.write(record_of(task.outputs[0]))

    def set_aside(self, paths: Iterable[str | Path]) -> list[Path]:
        """Move files to the study's folder `earlier`, and say where they are."""
        moved = []
        for path in filter(Path.exists, map(Path, paths)):
            new = beside(f"earlier/{self._began}", path)
            while new.exists():
                new = new.with_name(f"{new.name}~")
            new.parent.mkdir(parents=True, exist_ok=True)
            moved.append(Path(shutil.move(path, new)))
        return moved

    def _record(self, task: Task) -> Record | None:
        return Record.read(record_of(task.outputs[0]))

    def _altered(self, record: Record) -> list[str]:
        return [path for path, was in record.outputs.items() if self.checksums.of(path) != was]

    def _code(self, task: Task) -> str | None:
        if not task.dear and task.code not in self._revisions:
            self._revisions[task.code] = revision_of(modules(task.code, self.checksums.of_module))
        return None if task.dear else self._revisions[task.code]

    def _write(self, task: Task, record: Record, origin: str | None) -> None:
        record.inputs = {path: self.checksums.of(path) for path in task.inputs}
        files = (file for path in task.outputs for file in files_of(path))
        record.outputs, record.origin = {str(f): self.checksums.of(f) for f in files}, origin
        record.write(record_of(task.outputs[0]))

    def _origin(self, task: Task, pending: Collection[str] = (), recorded: bool = False) -> str:
        """All that users chose, back to their own files or to another dear result, and no code.

        With `recorded`, the jobs before this one count as they ran, and not as they would now.
        """

        def chosen(task: Task, record: Record | None) -> Iterator[Any]:
            yield record.settings if record else task.settings
            for path in task.inputs:
                if (maker := self.makers.get(path)) and not maker.dear:
                    yield digest([*chosen(maker, self._record(maker) if recorded else None)])
                elif path not in pending:
                    yield record.inputs.get(path) if record else self.checksums.of(path)

        return digest([*chosen(task, None)])


def _differing(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            inner = "" if name == "arguments" else f"{key}.{name}".lstrip(".")
            yield from _differing(old.get(name), new.get(name), inner)
    elif old != new:
        yield key
