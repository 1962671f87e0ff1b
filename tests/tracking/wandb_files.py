"""Reads back what wandb wrote for an offline run, without any of lexmap's own records."""

import json
import struct
from dataclasses import dataclass, field
from pathlib import Path

from wandb.proto.wandb_internal_pb2 import Record

_BLOCK, _HEADER = 32768, 7


def _records(path):
    """A .wandb file is a LevelDB log: blocks of chunks, each with a checksum, length and kind."""
    data, at, whole = path.read_bytes(), _HEADER, b""
    while at + _HEADER <= len(data):
        if (left := _BLOCK - at % _BLOCK) < _HEADER:
            at += left
            continue
        _, length, kind = struct.unpack_from("<IHB", data, at)
        at += _HEADER + length
        whole += data[at - length : at]
        if kind in (1, 4) and at <= len(data):
            yield Record.FromString(whole)
            whole = b""


def _values(items):
    values = {}
    for item in items:
        *parents, key = item.nested_key or [item.key]
        inner = values
        for parent in parents:
            inner = inner.setdefault(parent, {})
        inner[key] = json.loads(item.value_json)
    return values


@dataclass
class OfflineRun:
    folder: Path
    info: object = None
    exit_code: int | None = None
    history: list = field(default_factory=list)
    summary: dict = field(default_factory=dict)
    artifacts: dict = field(default_factory=dict)
    axes: dict = field(default_factory=dict)

    @property
    def config(self):
        return _values(self.info.config.update)

    def column(self, key):
        return [row[key] for row in self.history if key in row]

    def curve(self, axis, key):
        return {row[axis]: row[key] for row in self.history if key in row}

    def media(self, key):
        [value] = self.column(key)
        return (self.folder / "files" / value["path"]).read_bytes()

    def table(self, key):
        stored = json.loads(self.media(key))
        return [dict(zip(stored["columns"], row, strict=True)) for row in stored["data"]]

    def files(self, artifact):
        entries = self.artifacts[artifact].manifest.contents
        return {entry.path: Path(entry.local_path).read_bytes() for entry in entries}


def read_runs(directory):
    """Every offline run below a folder, oldest first."""
    runs = []
    for path in sorted(Path(directory).rglob("offline-run-*/*.wandb")):
        runs.append(run := OfflineRun(path.parent))
        for record in _records(path):
            match record.WhichOneof("record_type"):
                case "run":
                    run.info = record.run
                case "history":
                    run.history.append(_values(record.history.item))
                case "summary":
                    run.summary |= _values(record.summary.update)
                case "artifact":
                    run.artifacts[record.artifact.name] = record.artifact
                case "metric":
                    metric = record.metric
                    run.axes[metric.name or metric.glob_name] = metric.step_metric
                case "exit":
                    run.exit_code = record.exit.exit_code
    return runs
