"""The word probabilities that a DAT's loss needs, without holding them for the whole vocabulary."""

from typing import Any

import torch
from torch import Tensor

# Logits are made for this many (vertex, token) cells at a time: a size for a CPU's cache, and
# one that keeps a GPU busy.
_CELLS = {"cpu": 2**18, "cuda": 2**26}


def emissions(states: Tensor, weight: Tensor, target: Tensor) -> Tensor:
    """[B, T, S]: the log-probability of each target token at each vertex."""
    return _target_logits(states, weight, target) - _Normalizer.apply(states, weight)[:, None, :]


@torch.no_grad()
def emissions_and_top(states: Tensor, weight: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """The emissions, and whether each is of its vertex's top word."""
    normalizers, tops = _normalizers(states, weight)
    logits = _target_logits(states, weight, target)
    # The top logit comes from a product of another shape, or precision, so allow for rounding.
    is_top = logits >= (tops - 4e-3 * tops.abs() - 1e-4)[:, None, :]
    return logits - normalizers[:, None, :], is_top


def _target_logits(states: Tensor, weight: Tensor, target: Tensor) -> Tensor:
    states, weight = _working_precision(states, weight)
    with torch.autocast(states.device.type, enabled=False):
        return torch.nn.functional.embedding(target, weight).float() @ states.float().mT


def _working_precision(states: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    device = states.device.type
    if not torch.is_autocast_enabled(device):
        return states, weight
    dtype = torch.get_autocast_dtype(device)
    return states.to(dtype), weight.to(dtype)


def _rows(states: Tensor, weight: Tensor) -> int:
    return max(64, _CELLS.get(states.device.type, 2**26) // len(weight))


def _normalizers(states: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """Each vertex's logsumexp and maximum over the vocabulary."""
    states, weight = _working_precision(states, weight)
    sums, tops = [], []
    for chunk in states.flatten(0, 1).split(_rows(states, weight)):
        logits = (chunk @ weight.T).float()
        tops.append(logits.amax(1))
        sums.append(logits.sub_(tops[-1][:, None]).exp_().sum(1))
    top = torch.cat(tops).view(states.shape[:2])
    return top + torch.cat(sums).view_as(top).log(), top


class _Normalizer(torch.autograd.Function):
    """logsumexp(states @ weight.T). The backward pass makes the logits again, chunk by chunk."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor) -> Tensor:
        normalizers, _ = _normalizers(states, weight)
        ctx.save_for_backward(*_working_precision(states, weight), normalizers)
        return normalizers

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        states, weight, normalizers = ctx.saved_tensors
        rows = _rows(states, weight)
        state_grads, weight_grad = [], torch.zeros_like(weight, dtype=torch.float32)
        for chunk, normalizer, scale in zip(
            states.flatten(0, 1).split(rows),
            normalizers.reshape(-1, 1).split(rows),
            grad.reshape(-1, 1).split(rows),
            strict=True,
        ):
            logit_grads = (chunk @ weight.T).float().sub_(normalizer).exp_().mul_(scale)
            logit_grads = logit_grads.to(weight.dtype)
            state_grads.append(logit_grads @ weight)
            weight_grad += logit_grads.T @ chunk
        return torch.cat(state_grads).view(states.shape), weight_grad
