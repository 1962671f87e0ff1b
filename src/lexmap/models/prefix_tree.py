"""A left-to-right model for searches that go back to earlier prefixes."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from torch import Tensor


class PrefixTree(Protocol):
    def extend(self, parents: ArrayLike, tokens: ArrayLike) -> NDArray[np.float32]:
        """Add a node for each token, and return its next token's log-probabilities: [R, tokens].

        Nodes are numbered from 0 as they are made. The root is the start token, with parent -1.
        """


class RecomputedTree:
    """Keeps no states. `after` scores what follows whole prefixes of one length, [R, T]."""

    def __init__(self, after: Callable[[NDArray[np.int64]], Tensor]) -> None:
        self._after = after
        self._prefixes: list[tuple[int, ...]] = []

    def extend(self, parents: ArrayLike, tokens: ArrayLike) -> NDArray[np.float32]:
        new = [
            (*(self._prefixes[parent] if parent >= 0 else ()), token)
            for parent, token in zip(np.ravel(parents), np.ravel(tokens), strict=True)
        ]
        self._prefixes += new
        rows: dict[int, NDArray[np.float32]] = {}
        for length in set(map(len, new)):
            places = [i for i, prefix in enumerate(new) if len(prefix) == length]
            found = self._after(np.array([new[i] for i in places])).cpu().numpy()
            rows.update(zip(places, found, strict=True))
        return np.array([rows[i] for i in range(len(new))])
