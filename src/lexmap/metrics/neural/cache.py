"""Measures that are already known, so that no candidate is scored twice."""

import hashlib
import json
import logging
import uuid
from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path
from typing import Any

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_json, write_jsonl
from lexmap.metrics.neural.candidates import Candidate, Measure

logger = logging.getLogger(__name__)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


class Cache:
    """The measures of one scorer, whose `identity` is everything that decides them.

    Files are added whole and never changed. Jobs can therefore share a cache without locks, on a
    network file system too, and a job that is killed keeps what it had finished.
    """

    def __init__(self, root: StrPath, identity: Mapping[str, Any]) -> None:
        self._folder = Path(root) / _digest(identity)
        self._known: dict[str, Measure] = {}
        for file in sorted(self._folder.glob("*.json")):
            try:
                self._known |= {key: Measure(*value) for key, value in read_json(file).items()}
            except (LexmapError, AttributeError, TypeError):
                logger.warning("%s is damaged; its candidates will be scored again", file)

    def __contains__(self, candidate: Candidate) -> bool:
        return _digest(astuple(candidate)) in self._known

    def __getitem__(self, candidate: Candidate) -> Measure:
        return self._known[_digest(astuple(candidate))]

    def add(self, measures: Mapping[Candidate, Measure]) -> None:
        new = {_digest(astuple(candidate)): measure for candidate, measure in measures.items()}
        write_jsonl(self._folder / f"{uuid.uuid4().hex}.json", [new])
        self._known |= new
