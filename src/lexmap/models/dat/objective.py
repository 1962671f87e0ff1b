"""How the DAT is trained."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lexmap.models.objective import Lengths, Objective


class DatObjective(Objective):
    validation_search = "lookahead"

    def loss(self, source: Tensor, target: Tensor, update: int | None) -> Tensor:
        if update is None:
            return self.network.loss(source, target)
        return self.network.loss(source, target, self.glancing(update), self.recipe.fuzzy_alignment)

    def initialize(self) -> None:
        """As BERT: every matrix and learned embedding from N(0, 0.02²). Biases are zero already."""
        for parameter in self.network.parameters():
            if parameter.ndim == 2:
                torch.nn.init.normal_(parameter, std=0.02)

    def glancing(self, update: int) -> float:
        first, last = self.recipe.glancing
        done = min(1.0, update / (self.recipe.glancing_updates or self.recipe.updates))
        return first + (last - first) * done

    def fits(self, lengths: Lengths) -> NDArray[np.bool_]:
        """A target needs a vertex for each token, with `<s>` and `</s>`, or it has no path."""
        return super().fits(lengths) & (lengths[:, 1] + 2 <= self._sizes(lengths).numpy())

    def tokens(self, lengths: Lengths) -> NDArray[np.int64]:
        return self.alike(lengths) if self.recipe.counts == "source" else super().tokens(lengths)

    def alike(self, lengths: Lengths) -> NDArray[np.int64]:
        """The source alone sets the size of the graph, and so the cost."""
        return lengths[:, 0].astype(np.int64) + 1

    def widths(self, lengths: Lengths) -> NDArray[np.int64]:
        return self.network.padded(self._sizes(lengths)).numpy()

    def _sizes(self, lengths: Lengths) -> Tensor:
        return self.network.graph_sizes(torch.from_numpy(lengths[:, 0].astype(np.int64)))

    def weights(self, buckets: list[Lengths]) -> NDArray[np.float64]:
        """The mean over buckets of the mean over pairs, so that long pairs count for more."""
        counts = np.array([len(bucket) for bucket in buckets])
        return np.repeat(1 / (len(buckets) * counts), counts)

    def adjust_gradients(self) -> None:
        self.network.zero_key_bias_gradients()
