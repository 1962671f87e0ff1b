"""Tiny models with random weights, in real checkpoints' formats. Their scores mean nothing."""

import io
import json
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import sentencepiece
import torch
from metrics.neural_support import EXAMPLES, comet_project
from tokenizers import Tokenizer, models, pre_tokenizers

# Each is an example and a hypothesis for it.
COMET_SAMPLES = [
    (EXAMPLES[0], "Ein Hund läuft."),
    (EXAMPLES[0], "Der Hund\u2028rennt."),
    (EXAMPLES[0], "Hund " * 200),
    (EXAMPLES[1], "Zwei Katzen schlafen."),
    (EXAMPLES[1], "Katzen im Haus"),
    (EXAMPLES[1], ""),
]

WIDTH, HEADS, HEAD_WIDTH, HIDDEN, BUCKETS, VOCABULARY = 8, 2, 4, 16, 32, 250112


@cache
def comet_standins(base):
    """Their folder, and for each the scores that COMET itself gives, by line and text."""
    _, python = comet_project(base)
    folder = base / "comet-standins"
    folder.mkdir()
    samples = [{"src": e.source, "mt": text, "ref": e.reference} for e, text in COMET_SAMPLES]
    script = Path(__file__).with_name("neural_comet_standins.py")
    subprocess.run(
        [python, "-I", script, folder], input=json.dumps(samples).encode(), cwd=folder, check=True
    )
    keys = [(example.line, text) for example, text in COMET_SAMPLES]
    scores = json.loads((folder / "expected.json").read_text())
    return folder, {name: dict(zip(keys, values, strict=True)) for name, values in scores.items()}


def language_model(folder, seed=1, context=32, marks=None):
    """A GPT-2 over bytes. `marks` are its tokenizer's start and end tokens."""
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    pieces = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "<end>"]
    tokenizer = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    marks = {"eos_token": "<end>"} if marks is None else marks
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **marks).save_pretrained(folder)
    torch.manual_seed(seed)
    sizes = {"n_embd": 8, "n_layer": 1, "n_head": 2, "n_positions": context}
    ids = {"vocab_size": len(pieces), "bos_token_id": 256, "eos_token_id": 256}
    GPT2LMHeadModel(GPT2Config(**sizes, **ids, initializer_range=0.5)).save_pretrained(folder)
    return str(folder)


def mt5_tokenizer(folder):
    """Laid out as google/mt5-xl is: a SentencePiece model, and no tokenizer.json."""
    text = [f"source: {e.source} candidate: läuft reference: {e.reference}" for e in EXAMPLES]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(text),
        model_writer=model,
        vocab_size=60,
        hard_vocab_limit=False,
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        minloglevel=2,
    )
    (folder / "spiece.model").write_bytes(model.getvalue())
    marks = {"eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>", "extra_ids": 0}
    (folder / "tokenizer_config.json").write_text(json.dumps(marks))
    config = {"model_type": "mt5", "tokenizer_class": "T5Tokenizer"}
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


def mt5_weights():
    """A one-layer mT5's weights, under the names that the published checkpoints use."""
    shapes = {"shared": (VOCABULARY, WIDTH), "lm_head": (VOCABULARY, WIDTH)}
    for side, attentions in (
        ("encoder", ["SelfAttention"]),
        ("decoder", ["SelfAttention", "EncDecAttention"]),
    ):
        block = f"{side}.block.0.layer"
        for i, attention in enumerate(attentions):
            shapes |= {f"{block}.{i}.{attention}.{name}": (WIDTH, WIDTH) for name in "qkvo"}
        shapes[f"{block}.0.SelfAttention.relative_attention_bias"] = (BUCKETS, HEADS)
        dense = f"{block}.{len(attentions)}.DenseReluDense"
        shapes |= {f"{dense}.wi_{i}": (HIDDEN, WIDTH) for i in (0, 1)}
        shapes[f"{dense}.wo"] = (WIDTH, HIDDEN)
        shapes |= {f"{block}.{i}.layer_norm": (WIDTH,) for i in range(len(attentions) + 1)}
        shapes[f"{side}.final_layer_norm"] = (WIDTH,)
    random = np.random.default_rng(1)
    return {
        name: random.normal(len(shape) == 1, 0.5, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def save_mt5(folder, weights, tied=False):
    folder.mkdir(exist_ok=True)
    config = {
        "architectures": ["MT5ForRegression"],
        "model_type": "mt5",
        "vocab_size": VOCABULARY,
        "d_model": WIDTH,
        "d_kv": HEAD_WIDTH,
        "d_ff": HIDDEN,
        "num_heads": HEADS,
        "num_layers": 1,
        "num_decoder_layers": 1,
        "feed_forward_proj": "gated-gelu",
        "tie_word_embeddings": tied,
    }
    (folder / "config.json").write_text(json.dumps(config))
    state = {f"{name}.weight": torch.from_numpy(array) for name, array in weights.items()}
    for side in ("encoder", "decoder"):
        state[f"{side}.embed_tokens.weight"] = state["shared.weight"]
    torch.save(state, folder / "pytorch_model.bin")
    return str(folder)


def mt5_state(weights, ids):
    """The decoder's output after one step on token 0, from T5's equations and not transformers."""

    def norm(x, name):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-6) * weights[name]

    def attend(x, layer, kind, memory=None, bias=0.0):
        h = norm(x, f"{layer}.layer_norm")
        memory = h if memory is None else memory
        q, k, v = (
            (rows @ weights[f"{layer}.{kind}.{name}"].T).reshape(-1, HEADS, HEAD_WIDTH)
            for name, rows in zip("qkv", (h, memory, memory), strict=True)
        )
        logits = q.transpose(1, 0, 2) @ k.transpose(1, 2, 0) + bias
        share = np.exp(logits - logits.max(-1, keepdims=True))
        mixed = (share / share.sum(-1, keepdims=True)) @ v.transpose(1, 0, 2)
        return x + mixed.transpose(1, 0, 2).reshape(-1, WIDTH) @ weights[f"{layer}.{kind}.o"].T

    def feed(x, layer):
        h = norm(x, f"{layer}.layer_norm")
        gate, value = (h @ weights[f"{layer}.DenseReluDense.wi_{i}"].T for i in (0, 1))
        gate = gate / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (gate + 0.044715 * gate**3)))
        return x + (gate * value) @ weights[f"{layer}.DenseReluDense.wo"].T

    # Distances under 8 have a bucket each, and those up to 128 share 8 more, by their logarithm.
    offset = np.arange(len(ids))[None] - np.arange(len(ids))[:, None]
    far = 8 + (2 * np.log2(np.maximum(abs(offset), 8) / 8)).astype(int)
    bucket = 16 * (offset > 0) + np.where(abs(offset) < 8, abs(offset), np.minimum(far, 15))
    layer = "encoder.block.0.layer"
    bias = weights[f"{layer}.0.SelfAttention.relative_attention_bias"][bucket].transpose(2, 0, 1)
    x = attend(weights["shared"][ids].astype(float), f"{layer}.0", "SelfAttention", bias=bias)
    memory = norm(feed(x, f"{layer}.1"), "encoder.final_layer_norm")

    layer = "decoder.block.0.layer"
    y = attend(weights["shared"][[0]].astype(float), f"{layer}.0", "SelfAttention")
    y = attend(y, f"{layer}.1", "EncDecAttention", memory)
    return norm(feed(y, f"{layer}.2"), "decoder.final_layer_norm")[0]
