"""How the Transformer is trained."""

from torch import Tensor

from lexmap.models.objective import Objective


class ArObjective(Objective):
    def loss(self, source: Tensor, target: Tensor, update: int | None) -> Tensor:
        smoothing = 0.0 if update is None else self.recipe.label_smoothing
        return self.network.loss(source, target, smoothing)

    def adjust_gradients(self) -> None:
        self.network.zero_key_bias_gradients()
