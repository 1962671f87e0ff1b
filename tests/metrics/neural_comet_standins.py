"""Builds tiny COMET checkpoints with random weights. It runs in COMET's environment.

    python neural_comet_standins.py FOLDER < samples.json

`expected.json` in the folder gets each sample's score from COMET's own loader and `predict`.
"""

import json
import string
import sys
from pathlib import Path

import comet
import pytorch_lightning
import torch
import yaml
from comet.models import ReferencelessRegression, RegressionMetric, UnifiedMetric
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import XLMRobertaConfig, XLMRobertaTokenizerFast


def build_encoder(folder):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *"äöüß.,", "<mask>"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    XLMRobertaTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    XLMRobertaConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=514,
        initializer_range=0.3,
    ).save_pretrained(folder)


def save(folder, weights, hparams):
    (folder / "checkpoints").mkdir(parents=True)
    stored = {
        "state_dict": weights,
        "hyper_parameters": hparams,
        "pytorch-lightning_version": pytorch_lightning.__version__,
    }
    torch.save(stored, folder / "checkpoints" / "model.ckpt")
    (folder / "hparams.yaml").write_text(yaml.safe_dump(hparams))


def main(root, samples):
    torch.manual_seed(1)
    build_encoder(root / "encoder")
    shared = {
        "pretrained_model": str(root / "encoder"),
        "load_pretrained_weights": False,
        "hidden_sizes": [16],
        "layer_transformation": "sparsemax",
    }
    standins = {
        "regression": RegressionMetric(**shared),
        "referenceless": ReferencelessRegression(**shared),
        "unified": UnifiedMetric(**shared, input_segments=["mt", "src"]),
    }
    expected = {}
    for name, model in standins.items():
        # With equal weights for the layers, softmax and sparsemax could not be told apart.
        for weight in model.layerwise_attention.scalar_parameters:
            torch.nn.init.normal_(weight)
        hparams = dict(model.hparams)
        save(root / name, model.state_dict(), hparams)
        if name == "unified":
            # This mark in hparams.yaml overrules the checkpoint's own setting.
            patched = hparams | {"layer_transformation": "sparsemax_patch"}
            (root / name / "hparams.yaml").write_text(yaml.safe_dump(patched))
        loaded = comet.load_from_checkpoint(root / name / "checkpoints" / "model.ckpt")
        keys = ("src", "mt", "ref") if name == "regression" else ("src", "mt")
        inputs = [{key: sample[key] for key in keys} for sample in samples]
        expected[name] = loaded.predict(inputs, batch_size=1, gpus=0, progress_bar=False).scores
    (root / "expected.json").write_text(json.dumps(expected))

    model = standins["referenceless"]
    weights = {k: v for k, v in model.state_dict().items() if not k.startswith("estimator")}
    save(root / "headless", weights, dict(model.hparams))

    # As a published checkpoint does, this one names its encoder on the hub.
    save(root / "published", model.state_dict(), {**model.hparams, "pretrained_model": "lab/enc"})


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.load(sys.stdin))
