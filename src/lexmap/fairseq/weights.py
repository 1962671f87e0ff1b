"""Between fairseq's weights and ours."""

import re

import torch
from torch import Tensor
from torch.nn import functional as F

from lexmap.errors import LexmapError
from lexmap.fairseq.checkpoint import Checkpoint
from lexmap.models.layers import EncoderDecoder
from lexmap.text.vocabulary import BOS, EOS

_OUTPUT, _TARGET = "decoder.output_projection.weight", "decoder.embed_tokens.weight"
_THEIR_NAMES = {
    r"^output": "decoder.output_projection",
    r"\.tokens": ".embed_tokens",
    r"coder\.positions": "coder.embed_positions",
    r"coder\.norm": "coder.layer_norm",
    r"^links\.positions": "decoder.link_positional",
    r"^links\.(\w+)": r"decoder.\1_linear",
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
_OLDER_NAMES = {
    r"^decoder\.link_predictor\.": "decoder.",
    r"^decoder\.embed_out$": _OUTPUT,
    r"layer_norms\.0": "self_attn_layer_norm",
    r"^(decoder.*)layer_norms\.1": r"\1encoder_attn_layer_norm",
    r"layer_norms\.[12]": "final_layer_norm",
}
# Bookkeeping, the length predictor that a DAT inherits, and the gate of a single link head.
_IDLE = re.compile(r"\.(version|_float_tensor)$|^decoder\.(embed_length|gate_linear)\.")


def _renamed(name: str, rules: dict[str, str]) -> str:
    for pattern, replacement in rules.items():
        name = re.sub(pattern, replacement, name)
    return name


def _parts(name: str) -> list[str]:
    """fairseq's names for one of our parameters. We keep keys and values in one matrix."""
    name = _renamed(name, _THEIR_NAMES)
    return list(dict.fromkeys(name.replace("key_value", part) for part in ("k_proj", "v_proj")))


def _current(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The weights as today's fairseq names and splits them."""
    current = {}
    for name, weight in weights.items():
        name = _renamed(name, _OLDER_NAMES)
        if "in_proj_" in name:
            for part, third in zip("qkv", weight.chunk(3), strict=True):
                current[name.replace("in_proj_", f"{part}_proj.")] = third
        else:
            current[name] = weight
    return current


@torch.no_grad()
def load_weights(network: EncoderDecoder, checkpoint: Checkpoint) -> None:
    """Fill `network`. A weight that is missing or left over means that it is another network."""
    theirs, options, settings = _current(checkpoint.weights), checkpoint.options, network.settings
    if options.get("share_decoder_input_output_embed") or options.get("share_all_embeddings"):
        theirs |= {_OUTPUT: theirs[_TARGET]} if _TARGET in theirs else {}
    for name, parameter in network.named_parameters():
        parts = _parts(name)
        for part in parts:
            if part not in theirs:
                raise LexmapError(f"it has no {part}, so its layers are not fairseq's usual ones")
        weight = torch.cat([theirs[part] for part in parts]).float()
        if ".expand." in name or name.endswith(".contract.weight"):
            rows = (0, 0) if name.endswith(".expand.weight") else ()
            weight = F.pad(
                weight, (*rows, 0, settings.feed_forward - weight.shape[-1 - bool(rows)])
            )
        if name.endswith(".tokens.weight") and options.get("no_scale_embedding"):
            weight = weight / settings.width**0.5
        if weight.shape != parameter.shape:
            raise LexmapError(
                f"{parts[0]} has the shape {list(weight.shape)}, not {list(parameter.shape)}, "
                "so its layers are not fairseq's usual ones"
            )
        if not weight.isfinite().all():
            raise LexmapError(f"{parts[0]} holds values that are not finite")
        parameter.copy_(weight)
    names = [name for name, _ in network.named_parameters(remove_duplicate=False)]
    used = {part for name in names for part in _parts(name)}
    for name in sorted(theirs.keys() - used):
        if not _IDLE.search(name):
            raise LexmapError(f"{name} belongs to a layer that is not supported; use its toolkit")


def their_weights(network: EncoderDecoder) -> dict[str, Tensor]:
    """For a fairseq Transformer that shares no embeddings, and that starts from `</s>`."""
    weights = {f"{side}.version": torch.tensor([3.0]) for side in ("encoder", "decoder")}
    for name, parameter in network.named_parameters(remove_duplicate=False):
        parts = _parts(name)
        for part, weight in zip(parts, parameter.detach().cpu().chunk(len(parts)), strict=True):
            weights[part] = weight.clone()
    if network.settings.start_token == "<s>":
        weights[_TARGET][EOS] = weights[_TARGET][BOS]
    return weights
