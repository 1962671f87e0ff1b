"""DA-Transformer's architecture is one setting of ours: its weights give its probabilities."""

import argparse
import json
import re
from pathlib import Path

import numpy as np
import pytest
import torch

import lexmap
from lexmap.config.model import DatArchitecture
from lexmap.models.dat import DAT
from lexmap.models.tensors import source_tensor, target_tensor

FOLDER = Path(__file__).parents[1] / "vectors/da-transformer"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
SETTINGS = DatArchitecture(
    width=32,
    heads=4,
    feed_forward=64,
    encoder_layers=2,
    decoder_layers=2,
    norm="post",
    activation="gelu",
    positions="learned",
    tie="all",
    max_source_length=31,
    max_target_length=128,
    upsample=4,
    extra_vertices=4,
    link_heads=4,
)
THEIR_NAMES = {
    r"\.tokens": ".embed_tokens",
    r"coder\.positions": "coder.embed_positions",
    r"links\.positions": "decoder.link_positional",
    r"links\.(\w+)": r"decoder.\1_linear",
    r"around_self\.norm": "self_attn_layer_norm",
    r"around_cross\.norm": "encoder_attn_layer_norm",
    r"feed_forward\.around\.norm": "final_layer_norm",
    r"feed_forward\.expand": "fc1",
    r"feed_forward\.contract": "fc2",
    "self_attention": "self_attn",
    "cross_attention": "encoder_attn",
    r"attn\.query": "attn.q_proj",
    r"attn\.output": "attn.out_proj",
}


@pytest.fixture(scope="module")
def network():
    with torch.serialization.safe_globals([argparse.Namespace]):
        theirs = torch.load(FOLDER / "checkpoint.pt")["model"]
    network = DAT(SETTINGS, len(EXPECTED["tokens"]), len(EXPECTED["tokens"])).eval()
    for name, parameter in network.requires_grad_(False).named_parameters():
        for ours, replacement in THEIR_NAMES.items():
            name = re.sub(ours, replacement, name)
        parts = dict.fromkeys(name.replace("key_value", part) for part in ("k_proj", "v_proj"))
        parameter.copy_(torch.cat([theirs[part] for part in parts]))
    return network


@pytest.mark.parametrize("case", EXPECTED["cases"], ids=lambda case: case["source"])
def test_probabilities_loss_and_lookahead_match(network, case):
    tokens = EXPECTED["tokens"]
    source, target = (
        [tokens.index(t) for t in case[side].split()] for side in ("source", "target")
    )
    sources = source_tensor([source], network.device)
    states, links = network(sources, network.graph_sizes(torch.tensor([len(source)])))
    words = network.word_logprobs(states[0])
    np.testing.assert_allclose(words.exp(), case["word_probs"], atol=2e-5)
    np.testing.assert_allclose(links[0].exp(), case["link_probs"], atol=2e-5)

    loss = network.loss(sources, target_tensor([target], network.device))
    assert -loss.item() * (len(target) + 2) == pytest.approx(case["target_logprob"], abs=1e-4)
    (found,) = lexmap.decode(lexmap.Lattice(tokens, words, links[0]), search="lookahead")
    assert found.tokens == case["lookahead"].split()
