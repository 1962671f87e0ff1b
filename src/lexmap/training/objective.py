"""All that differs between training the two models."""

from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lexmap.models.dat.network import DAT
from lexmap.models.dat.settings import DatTraining
from lexmap.models.transformer.network import Transformer
from lexmap.models.transformer.settings import ArTraining

Lengths = NDArray[np.int32]  # [pairs, 2]: pieces of the source and of the target.


class Objective(Protocol):
    validation_search: str

    def fits(self, lengths: Lengths) -> NDArray[np.bool_]:
        """Whether the model can learn from each pair."""

    def tokens(self, lengths: Lengths) -> NDArray[np.int64]:
        """What each pair counts for in `tokens_per_update`."""

    def widths(self, lengths: Lengths) -> NDArray[np.int64]:
        """The positions that each pair takes in a batch."""

    def weight(self, lengths: Lengths) -> int:
        """What the summed loss of these pairs is divided by."""

    def loss(self, source: Tensor, target: Tensor, update: int | None) -> Tensor:
        """The summed loss at this update; with None, the plain loss for validation."""


class ArObjective:
    validation_search = "greedy"

    def __init__(self, network: Transformer, recipe: ArTraining) -> None:
        self.network, self.recipe = network, recipe

    def fits(self, lengths: Lengths) -> NDArray[np.bool_]:
        settings = self.network.settings
        return (lengths[:, 0] <= settings.max_source_length) & (
            lengths[:, 1] + 2 <= settings.max_target_length
        )

    def tokens(self, lengths: Lengths) -> NDArray[np.int64]:
        return lengths.max(1).astype(np.int64) + 1

    def widths(self, lengths: Lengths) -> NDArray[np.int64]:
        return self.tokens(lengths)

    def weight(self, lengths: Lengths) -> int:
        return int(lengths[:, 1].sum()) + len(lengths)

    def loss(self, source: Tensor, target: Tensor, update: int | None) -> Tensor:
        smoothing = 0.0 if update is None else self.recipe.label_smoothing
        return self.network.loss(source, target, smoothing)


class DatObjective:
    validation_search = "lookahead"

    def __init__(self, network: DAT, recipe: DatTraining) -> None:
        self.network, self.recipe = network, recipe

    def fits(self, lengths: Lengths) -> NDArray[np.bool_]:
        """A target needs a vertex for each token, with `<s>` and `</s>`, or it has no path."""
        return (lengths[:, 0] <= self.network.settings.max_source_length) & (
            lengths[:, 1] + 2 <= self.widths(lengths)
        )

    def tokens(self, lengths: Lengths) -> NDArray[np.int64]:
        """The source alone sets the size of the graph, and so the cost."""
        return lengths[:, 0].astype(np.int64) + 1

    def widths(self, lengths: Lengths) -> NDArray[np.int64]:
        return self.network.graph_sizes(torch.from_numpy(lengths[:, 0].astype(np.int64))).numpy()

    def weight(self, lengths: Lengths) -> int:
        return len(lengths)

    def loss(self, source: Tensor, target: Tensor, update: int | None) -> Tensor:
        return self.network.loss(source, target, 0.0 if update is None else self.glancing(update))

    def glancing(self, update: int) -> float:
        first, last = self.recipe.glancing
        done = min(1.0, update / (self.recipe.glancing_updates or self.recipe.updates))
        return first + (last - first) * done


def objective_for(network: Transformer | DAT, recipe: ArTraining | DatTraining) -> Objective:
    if isinstance(network, DAT) and isinstance(recipe, DatTraining):
        return DatObjective(network, recipe)
    if isinstance(network, Transformer) and isinstance(recipe, ArTraining):
        return ArObjective(network, recipe)
    raise TypeError("the recipe is for the other kind of model")
