"""Telling which pairs were seen before, in 8 bytes a pair."""

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]


class Seen:
    """A set of fingerprints, as a few sorted arrays that are merged when their sizes come close."""

    def __init__(self) -> None:
        self._runs: list[Keys] = []

    def add(self, keys: Keys) -> NDArray[np.intp]:
        """The positions of the keys that are new, in order. Of equal keys, the first counts."""
        new, positions = np.unique(keys, return_index=True)
        for run in self._runs:
            absent = run.take(run.searchsorted(new), mode="clip") != new
            new, positions = new[absent], positions[absent]
        if len(new):
            while self._runs and len(self._runs[-1]) <= 2 * len(new):
                new = np.concatenate([self._runs.pop(), new])
                new.sort()
            self._runs.append(new)
        return np.sort(positions)
