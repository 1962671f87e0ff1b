"""Base-size models at 8 vertices a token, with random weights.

A pass costs the same whatever its weights are. But a random Transformer never ends, so its outputs
are held to the source's length; and a random DAT's lattice is flat, which is LexMAP's worst case.
"""

import numpy as np
import torch

from benchmarks import peer
from benchmarks.base_size import BASE, VOCABULARY
from benchmarks.growth import forward_pass
from benchmarks.race import Bench, ours, race, show
from lexmap.models.dat.settings import DatArchitecture
from lexmap.models.folder import Model
from lexmap.models.settings import Architecture
from lexmap.records import Example, Term
from lexmap.text.pieces import PieceSegmenter
from lexmap.text.vocabulary import SPECIAL_TOKENS

LENGTH = 25


def run(bench: Bench) -> None:
    words = [f"w{i}" for i in range(VOCABULARY - len(SPECIAL_TOKENS))]
    segmenter, random = PieceSegmenter([*SPECIAL_TOKENS, *words]), np.random.default_rng(1)
    examples = [
        Example(
            line, " ".join(random.choice(words, LENGTH)), "", [Term(None, w) for w in words[7:9]]
        )
        for line in range(3)
    ]
    torch.manual_seed(1)
    shapes = {
        "dat": DatArchitecture(**BASE),
        "ar": Architecture(**BASE, max_target_length=LENGTH + 2),
    }
    dat, transformer = (
        Model.new(*shape, segmenter, segmenter, "en-de") for shape in shapes.items()
    )
    for model in (dat, transformer):
        model.network.eval()
    rows = []
    with peer.fairseq(bench, transformer) as fairseq:
        for beam in (1, 5, 70):
            contenders = {
                "floor": forward_pass(dat),
                "lexmap": ours(dat, beam=beam),
                **{name: ours(transformer, beam=beam, search=name) for name in ("dba", "gbs")},
                "fairseq": fairseq(beam),
            }
            rows.append([beam, *(each.time for each in race(contenders, examples).values())])
    show("beam|DAT's forward pass|`lexmap`, flat lattice|`dba`|`gbs`|fairseq", rows)
