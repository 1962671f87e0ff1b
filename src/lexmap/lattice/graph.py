"""A DAT's output for one sentence."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lexmap.errors import LexmapError
from lexmap.jit import compiled
from lexmap.lattice.sums import Floats, Ints, best_path, path_sum
from lexmap.text.vocabulary import Vocabulary

_ROUNDING = 1e-3  # How far above 0 a log-probability may lie.


class Lattice:
    """A graph of S vertices, whose paths run from the first vertex to the last.

    Args:
        tokens: The vocabulary, with `<s>` and `</s>`. They mark either joins (`Haus@@`) or spaces
            (`▁Haus`).
        word_logprobs: [S, tokens], in nats. The first vertex writes `<s>` and the last `</s>`.
        link_logprobs: [S, S], in nats. Only links to later vertices count.
    """

    def __init__(
        self, tokens: Sequence[str] | Vocabulary, word_logprobs: ArrayLike, link_logprobs: ArrayLike
    ) -> None:
        self.vocabulary = tokens if isinstance(tokens, Vocabulary) else _vocabulary(tuple(tokens))
        words, links = (
            _matrix(word_logprobs, "word_logprobs"),
            _matrix(link_logprobs, "link_logprobs"),
        )
        size = len(words)
        if words.shape[1] != len(self.vocabulary) or links.shape != (size, size) or size < 2:
            raise LexmapError(
                f"with {len(self.vocabulary)} tokens, word_logprobs must be "
                f"[S, {len(self.vocabulary)}] and link_logprobs [S, S], for S of 2 or more; "
                f"they are {list(words.shape)} and {list(links.shape)}"
            )
        self.word_logprobs = words
        self.link_logprobs = forward_links(links)

    @property
    def tokens(self) -> list[str]:
        return self.vocabulary.tokens

    def __len__(self) -> int:
        return len(self.link_logprobs)

    def top(self, allowed: NDArray[np.bool_], count: int) -> tuple[Ints, Floats]:
        """Each vertex's `count` best allowed tokens and their log-probabilities, best first."""
        return top_words(self.word_logprobs, allowed, count)

    def columns(self, ids: ArrayLike) -> Floats:
        """These tokens' log-probabilities at each vertex: [S, ids]."""
        return self.word_logprobs.take(np.asarray(ids), 1).astype(np.float64, copy=False)

    def fetch(self, allowed: NDArray[np.bool_], count: int, ids: ArrayLike) -> None:
        """Notice of `top(allowed, count)` and `columns(ids)`, for a lattice that lies on a GPU."""


def forward_links(links: ArrayLike) -> Floats:
    """A copy with only the links to later vertices."""
    copy = _matrix(links, "link_logprobs").astype(np.float64)
    _cut_backward_links(copy)
    return copy


@compiled
def _cut_backward_links(links: Floats) -> None:
    for i in range(len(links)):
        for j in range(i + 1):
            links[i, j] = -np.inf


@functools.lru_cache(maxsize=8)
def _vocabulary(tokens: tuple[str, ...]) -> Vocabulary:
    if not all(isinstance(token, str) for token in tokens):
        raise LexmapError("tokens must be a list of strings")
    return Vocabulary(tokens)


def _matrix(values: ArrayLike, name: str) -> NDArray[np.floating]:
    try:
        matrix = np.asarray(values)
        matrix = np.require(matrix, np.float32 if matrix.dtype == np.float32 else float, ["C", "W"])
    except (TypeError, ValueError, RuntimeError) as error:
        raise LexmapError(f"{name} must be a matrix of numbers ({error})") from None
    if matrix.ndim != 2 or not matrix.size:
        raise LexmapError(f"{name} must be a matrix, but its shape is {list(matrix.shape)}")
    if not matrix.max() <= _ROUNDING:  # The maximum is NaN if any value is.
        row, column = np.unravel_index(matrix.argmax(), matrix.shape)
        raise LexmapError(
            f"{name}[{row}, {column}] is {matrix[row, column]:g}, which is not a log-probability"
        )
    return matrix


def _emissions(lattice: Lattice, ids: Sequence[int]) -> Floats:
    target = [lattice.vocabulary.bos, *ids, lattice.vocabulary.eos]
    return np.ascontiguousarray(lattice.columns(target).T)


def sequence_logprob(lattice: Lattice, ids: Sequence[int]) -> float:
    """Eq. 1: the log-probability of these tokens, between `<s>` and `</s>`, over all paths."""
    return path_sum(_emissions(lattice, ids), lattice.link_logprobs)[0]


def sequence_path(lattice: Lattice, ids: Sequence[int]) -> list[int]:
    """The likeliest vertices for `<s>`, these tokens and `</s>`."""
    return best_path(_emissions(lattice, ids), lattice.link_logprobs).tolist()


@compiled
def top_words(
    words: NDArray[np.floating], allowed: NDArray[np.bool_], count: int
) -> tuple[Ints, Floats]:
    """Each vertex's `count` best allowed tokens and their log-probabilities, best first."""
    ids = np.zeros((len(words), count), np.int64)
    logprobs = np.full((len(words), count), -np.inf)
    for s in range(len(words) if count else 0):
        worst = floor = _floor(words, s, allowed, count) if count > 12 else -np.inf
        for token in range(words.shape[1]):
            if words[s, token] > worst and allowed[token]:
                k = count - 1
                while k and logprobs[s, k - 1] < words[s, token]:
                    ids[s, k], logprobs[s, k] = ids[s, k - 1], logprobs[s, k - 1]
                    k -= 1
                ids[s, k], logprobs[s, k] = token, words[s, token]
                worst = max(floor, logprobs[s, count - 1])
    return ids, logprobs


@compiled
def _floor(words: NDArray[np.floating], s: int, allowed: NDArray[np.bool_], count: int) -> float:
    """A value that `count` allowed words exceed, and few more. Counting is cheaper than sorting."""
    floor, guess, step = -np.inf, 0.0, 32.0
    while step > 0.1:
        above, limit = 0, words.dtype.type(guess)
        for token in range(words.shape[1]):
            above += (words[s, token] > limit) & allowed[token]
        floor = guess if above >= count else floor
        guess, step = guess + (step if above >= count else -step), step / 2
    return floor
