"""DA-Transformer's architecture is one setting of ours: its weights give its probabilities."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

import lexmap
from lexmap.cli import main
from lexmap.models.dat.settings import DatArchitecture
from lexmap.models.folder import Model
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
    dropout=0.0,
    max_source_length=31,
    max_target_length=128,
    upsample=4,
    extra_vertices=4,
    link_heads=4,
)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    out = tmp_path_factory.mktemp("imported")
    arguments = [FOLDER / "checkpoint.pt", "--data-dir", FOLDER, "--out", out]
    assert main(["import", "fairseq", *map(str, arguments)]) == 0
    model = Model.load(out)
    assert model.network.settings == SETTINGS
    assert model.target.vocabulary.tokens == EXPECTED["tokens"]
    return model.network.requires_grad_(False)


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
