"""A lattice whose word probabilities stay on the model's device."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from lexmap.errors import LexmapError
from lexmap.lattice.graph import Lattice, forward_links
from lexmap.lattice.sums import Floats, Ints
from lexmap.models.tensors import index_tensor
from lexmap.text.vocabulary import Vocabulary


class DeviceLattice(Lattice):
    """Only what a search asks for crosses to the CPU.

    `words` makes [S, tokens] on the device. That is too large to keep for a whole batch, so it is
    made again for whatever `fetch` has not copied ahead.
    """

    def __init__(
        self, vocabulary: Vocabulary, words: Callable[[], Tensor], links: ArrayLike
    ) -> None:
        self.vocabulary, self._words = vocabulary, words
        self.link_logprobs = forward_links(links)
        self._tops: dict[tuple[bytes, int], tuple[Ints, Floats]] = {}
        self._columns: dict[int, NDArray[np.floating]] = {}

    @cached_property
    def word_logprobs(self) -> NDArray[np.floating]:  # type: ignore[override]
        return self._made().cpu().numpy()

    def fetch(self, allowed: NDArray[np.bool_], count: int, ids: ArrayLike) -> None:
        """Answer `top(allowed, count)` and `columns(ids)` now, so that they never wait."""
        words = self._made()
        self._fetch_top(words, allowed, count)
        self._fetch_columns(words, np.ravel(ids).tolist())

    def top(self, allowed: NDArray[np.bool_], count: int) -> tuple[Ints, Floats]:
        if (allowed.tobytes(), count) not in self._tops:
            self._fetch_top(self._made(), allowed, count)
        tokens, logprobs = self._tops[allowed.tobytes(), count]
        return tokens.copy(), logprobs.copy()

    def columns(self, ids: ArrayLike) -> Floats:
        wanted = np.ravel(ids).tolist()
        if missing := [i for i in wanted if i not in self._columns]:
            self._fetch_columns(self._made(), missing)
        return np.stack([self._columns[i] for i in wanted], 1, dtype=np.float64)

    @torch.inference_mode()
    def _made(self) -> Tensor:
        words = self._words()
        if words[:, 0].isnan().any():  # A softmax spreads one NaN over its row.
            raise LexmapError("the model gave word probabilities that are not numbers")
        return words

    def _fetch_top(self, words: Tensor, allowed: NDArray[np.bool_], count: int) -> None:
        barred = index_tensor(np.flatnonzero(~allowed), words.device)
        logprobs, tokens = words.index_fill(1, barred, -torch.inf).topk(count)
        self._tops[allowed.tobytes(), count] = tokens.cpu().numpy(), logprobs.cpu().double().numpy()

    def _fetch_columns(self, words: Tensor, ids: list[int]) -> None:
        found = words[:, index_tensor(ids, words.device)].cpu().numpy()
        self._columns.update(zip(ids, found.T, strict=True))
