"""Tokens that a model's own settings keep out of its outputs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray


class Barred:
    """No output holds one of `sequences`, or begins with one of `at_first`.

    A sequence may reach back into `start`, which is what the decoder is given.
    """

    def __init__(
        self, sequences: Iterable[Sequence[int]], at_first: Iterable[int], start: Sequence[int]
    ) -> None:
        lasts = defaultdict(list)
        for *before, last in sequences:
            lasts[tuple(before)].append(last)
        self._lasts = {before: np.array(tokens) for before, tokens in lasts.items()}
        self._lengths = {len(before) for before in lasts}
        self._at_first, self._start = np.array([*at_first], np.int64), tuple(start)

    def after(self, written: Sequence[int]) -> NDArray[np.int64]:
        """The tokens that may not follow these."""
        whole = (*self._start, *written)
        endings = (whole[len(whole) - n :] for n in self._lengths if n <= len(whole))
        found = [self._lasts[ending] for ending in endings if ending in self._lasts]
        return np.concatenate([self._at_first[: 0 if written else None], *found])
