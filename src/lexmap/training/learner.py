"""One update: gradients over as many batches and processes as it takes, then a step."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lexmap.data.encoded import EncodedCorpus
from lexmap.errors import LexmapError
from lexmap.models.objective import Objective
from lexmap.models.tensors import is_out_of_memory, source_tensor, target_tensor
from lexmap.training.batches import Indices, share_of, split_batches
from lexmap.training.optimizer import learning_rate, optimizers
from lexmap.training.world import World

# fp16 finds its loss scale by overflowing. Below this, the cause is the model and not the scale.
_SMALLEST_SCALE = 2**-10


class Learner:
    def __init__(self, objective: Objective, seed: int, world: World, batch_tokens: int) -> None:
        self.objective, self.network, self.recipe = objective, objective.network, objective.recipe
        self.seed, self.world, self.batch_tokens = seed, world, batch_tokens
        self.parameters = list(self.network.parameters())
        self.optimizers = optimizers(self.network, self.recipe, world.dtype)
        self.scaler = torch.amp.GradScaler(world.device.type, enabled=world.dtype == torch.float16)
        self.gradient_norm = math.nan  # The last update's, before clipping.

    def update(self, number: int, corpus: EncodedCorpus, buckets: list[Indices]) -> float:
        """Learn from the pairs in `buckets`, and return their mean loss."""
        weight = self.objective.weight(corpus.lengths[np.concatenate(buckets)])
        mine = share_of(buckets, self.world.rank, self.world.size)
        while (loss := self._gradients(number, corpus, mine, weight)) is None:
            pass  # Memory ran out, and the batches are now smaller.
        self.world.add_up([loss, *(p.grad for p in self.parameters if p.grad is not None)])

        for optimizer in self.optimizers:
            self.scaler.unscale_(optimizer)
        norm = torch.nn.utils.clip_grad_norm_(self.parameters, self.recipe.clip_norm or math.inf)
        overflowed = self.scaler.is_enabled() and self.scaler.get_scale() > _SMALLEST_SCALE
        if not loss.isfinite() or not (norm.isfinite() or overflowed):
            raise LexmapError(
                f"update {number}: the loss is {loss.item():.4g} and the gradient's norm is "
                f"{norm.item():.4g}, at learning rate {learning_rate(self.recipe, number):.3g} in "
                f"{self.world.dtype}. Lower learning_rate or lengthen warmup"
            )
        if norm.isfinite():
            for optimizer in self.optimizers:
                optimizer.param_groups[0]["lr"] = learning_rate(self.recipe, number)
                optimizer.step()
        self.scaler.update()
        self.gradient_norm = norm.item()
        return loss.item()

    def _gradients(
        self, number: int, corpus: EncodedCorpus, buckets: list[Indices], weight: int
    ) -> Tensor | None:
        # Each update has a random state of its own, so a resumed run needs only its number.
        state = np.random.SeedSequence([self.seed, number, self.world.rank]).generate_state(1)
        torch.manual_seed(int(state[0]))
        self.network.train()
        self.network.zero_grad()
        total = torch.zeros((), device=self.world.device)
        self.scaler.scale(total)  # A process with no pairs must still set up its scaler.
        for batch in self._batches(corpus, buckets):
            try:
                loss = self._loss(corpus, batch, number) / weight
                self.scaler.scale(loss).backward()
            except (RuntimeError, MemoryError) as error:
                self._shrink(error, corpus, batch)
                return None
            total += loss.detach()
        for parameter in self.parameters:
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
        self.objective.adjust_gradients()
        return total

    @torch.no_grad()
    def validation_loss(self, corpus: EncodedCorpus, pairs: Indices) -> float:
        self.network.eval()
        total = 0.0
        for batch in self._batches(corpus, [pairs]):
            try:
                total += self._loss(corpus, batch, None).item()
            except (RuntimeError, MemoryError) as error:
                self._shrink(error, corpus, batch)
                break
        else:
            return total / self.objective.weight(corpus.lengths[pairs])
        return self.validation_loss(corpus, pairs)

    def _batches(self, corpus: EncodedCorpus, buckets: list[Indices]) -> Iterator[Indices]:
        for bucket in buckets:
            widths = self.objective.widths(corpus.lengths[bucket])
            yield from split_batches(bucket, widths, self.batch_tokens)

    def _loss(self, corpus: EncodedCorpus, batch: Indices, update: int | None) -> Tensor:
        sources, targets = zip(*(corpus[i] for i in batch), strict=True)
        device = self.world.device
        with self.world.autocast():
            return self.objective.loss(
                source_tensor(sources, device), target_tensor(targets, device), update
            )

    def _shrink(self, error: Exception, corpus: EncodedCorpus, batch: Indices) -> None:
        """Halve the batches if `error` says that memory ran out; otherwise raise it."""
        if not is_out_of_memory(error):
            raise error
        width = int(self.objective.widths(corpus.lengths[batch]).max())
        if len(batch) == 1:
            raise LexmapError(
                f"out of memory on a single pair of {width} positions, so compute.batch_tokens "
                "cannot help; lower filters.max_length, or the model's size or upsample"
            ) from None
        self.batch_tokens = min(self.batch_tokens, len(batch) * width) // 2

    def state(self) -> dict[str, Any]:
        return {
            "weights": self.network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "scaler": self.scaler.state_dict(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["weights"])
        for optimizer, stored in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(stored)
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])
