"""Fuzzy alignment (Ma, Shao, Gui, Zhang and Feng 2023): how well all of a graph's outputs together
match a target's bigrams, wherever those stand.

With links l and words w as probabilities, a path passes vertex j with p_j = sum_i p_i l_ij, so

    E[length]        = sum_j p_j
    E[count of a b]  = sum_ij p_i w_ia l_ij w_jb
    precision        = sum_g min(E[count of g], the target's count of g) / (E[length] - 1)

over the target's different bigrams g. The start and end tokens count as words.
"""

import torch
from torch import Tensor

from lexmap.text.vocabulary import PAD


def expectations(emissions: Tensor, links: Tensor) -> tuple[Tensor, Tensor]:
    """The expected length [B], and the expected count of each of the target's bigrams [B, T - 1].

    `emissions` [B, T, S] and `links` [B, S, S] are log-probabilities.
    """
    words, moves = emissions.exp(), links.exp()
    start = torch.zeros_like(moves[:, :1])
    start[:, 0, 0] = 1
    # p (I - l) = start, and links only lead forwards.
    passing = torch.linalg.solve_triangular(
        -moves, start, upper=True, left=False, unitriangular=True
    )
    return passing.sum((1, 2)), ((passing * words[:, :-1]) @ moves * words[:, 1:]).sum(2)


def fuzzy_precision(emissions: Tensor, links: Tensor, target: Tensor) -> Tensor:
    """[B]: the precision, times BLEU's brevity penalty on the expected length."""
    with torch.autocast(links.device.type, enabled=False):
        length, expected = expectations(emissions, links)
    equal = target[:, :, None] == target[:, None, :]
    wanted = (equal[:, :-1, :-1] & equal[:, 1:, 1:]).sum(2)
    # A bigram that the target has n times is listed n times.
    matches = (expected.minimum(wanted) / wanted).masked_fill(target[:, 1:] == PAD, 0).sum(1)
    brevity = (1 - (target != PAD).sum(1) / length).clamp(max=0).exp()
    return brevity * matches / (length - 1)
