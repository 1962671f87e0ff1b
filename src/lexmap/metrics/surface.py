"""sacreBLEU's BLEU and chrF, on detokenised text.

sacreBLEU tokenises and counts each sentence. The step from summed counts to a score is repeated
here on arrays, so that a thousand resamples cost one call. Tests hold the two equal.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import fastchrf
import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics import BLEU, CHRF

from lexmap.errors import LexmapError
from lexmap.metrics.base import Counts, Outputs

Array = NDArray[np.float64]

# The n-grams of all that was seen are kept, up to so many references.
_REFERENCES_AT_ONCE = 1000
_BLEU_ORDERS = 4
_CHRF_ORDERS = 6
_CHRF_BETA = 2
_CHINESE = ("zh", "zho", "chi", "cmn", "yue", "wuu", "lzh")
# Also written without spaces. sacreBLEU has no tokeniser for them that works without MeCab.
_BY_CHARACTER = ("ja", "jpn", "th", "tha", "lo", "lao", "km", "khm", "my", "mya", "bo", "bod")


def bleu_tokenizer(language: str) -> str:
    """The value of sacreBLEU's `--tokenize` for a target language."""
    if language in _CHINESE:
        return "zh"
    return "char" if language in _BY_CHARACTER else "13a"


def _ratio(above: Array, below: Array) -> Array:
    """above / below, and 0 where `below` is 0."""
    return above / np.where(below > 0, below, np.inf)


class SurfaceMetric(ABC):
    """A metric whose corpus score depends only on sums of per-sentence counts."""

    def __init__(self, scorer: Any, width: int) -> None:
        self._scorer, self._width = scorer, width
        self._references: dict[str, Any] = {}
        self._counts: dict[tuple[str, str], list[int]] = {}
        # sacreBLEU gives a signature only once it has seen how many references there are.
        scorer.corpus_score([""], [[""]])
        self.signature: str = scorer.get_signature().format()

    def statistics(self, outputs: Sequence[str], references: Sequence[str]) -> Array:
        """(sentences, counts). A pair that was seen before is not counted again."""
        if len(outputs) != len(references):
            raise LexmapError(f"{len(outputs)} outputs for {len(references)} references")
        rows = list(map(self._count, outputs, references))
        return np.array(rows, dtype=float).reshape(-1, self._width)

    def counts(self, outputs: Outputs, references: Sequence[str]) -> Counts:
        """Every system's statistics, in bounded memory."""
        parts = []
        for start in range(0, len(references), _REFERENCES_AT_ONCE):
            part = slice(start, start + _REFERENCES_AT_ONCE)
            parts.append([self.statistics(texts[part], references[part]) for texts in outputs])
            self._references, self._counts = {}, {}
        return Counts(self.signature, list(np.concatenate(parts, axis=1)), self.from_statistics)

    def _count(self, output: str, reference: str) -> list[int]:
        """chrF's counts have no public call, so pyproject.toml bounds sacreBLEU's version."""
        scorer = self._scorer
        if reference not in self._references:
            self._references[reference] = scorer._cache_references([[reference]])[0]
        if (output, reference) not in self._counts:
            self._counts[output, reference] = scorer._compute_segment_statistics(
                scorer._preprocess_segment(output), self._references[reference]
            )
        return self._counts[output, reference]

    @abstractmethod
    def from_statistics(self, summed: Array) -> Array:
        """(..., counts) -> (...): the score of each row of summed counts, from 0 to 100."""

    def corpus_score(self, outputs: Sequence[str], references: Sequence[str]) -> float:
        return float(self.from_statistics(self.statistics(outputs, references).sum(0)))


class Bleu(SurfaceMetric):
    """Counts are: output length, reference length, 4 matches, 4 totals."""

    def __init__(self, language: str) -> None:
        super().__init__(BLEU(tokenize=bleu_tokenizer(language)), 2 + 2 * _BLEU_ORDERS)

    def from_statistics(self, summed: Array) -> Array:
        length, reference_length = summed[..., 0], summed[..., 1]
        matches, totals = summed[..., 2 : 2 + _BLEU_ORDERS], summed[..., 2 + _BLEU_ORDERS :]
        # `exp` smoothing: the k-th order without a match counts as 1 / 2^k of one.
        smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
        precision = _ratio(smoothed, totals).prod(-1) ** (1 / _BLEU_ORDERS)
        brevity = np.exp(np.minimum(1 - _ratio(reference_length, length), 0))
        return 100 * brevity * precision * (matches[..., 0] > 0)


class Chrf(SurfaceMetric):
    """Counts are, for each of 6 orders: the output's n-grams, the reference's, and matches."""

    def __init__(self) -> None:
        super().__init__(CHRF(), 3 * _CHRF_ORDERS)

    def from_statistics(self, summed: Array) -> Array:
        output, reference, matches = summed[..., 0::3], summed[..., 1::3], summed[..., 2::3]
        # Only orders that both sides have take part.
        orders = ((output > 0) & (reference > 0)).sum(-1)
        precision = _ratio(_ratio(matches, output).sum(-1), orders)
        recall = _ratio(_ratio(matches, reference).sum(-1), orders)
        weight = _CHRF_BETA**2
        return 100 * _ratio((1 + weight) * precision * recall, weight * precision + recall)


def pairwise_chrf(texts: Sequence[str]) -> Array:
    """(K, K): the sentence chrF of text i, with text j as its reference."""
    if not texts:
        return np.zeros((0, 0))
    # sacreBLEU strips all that Python counts as white space, which is more than Rust does.
    stripped = ["".join(text.split()) for text in texts]
    return np.array(fastchrf.pairwise_chrf([stripped], [stripped])[0])


def corpus_bleu(outputs: Sequence[str], references: Sequence[str], language: str) -> float:
    return Bleu(language).corpus_score(outputs, references)
