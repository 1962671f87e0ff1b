"""Opening a model of any kind by its folder or name."""

import os
from pathlib import Path

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath
from lexmap.models.compiled.networks import WIDEST, CompiledNetwork
from lexmap.models.cpu import freeze, frozen_linear
from lexmap.models.folder import Model
from lexmap.models.huggingface.network import HubModel
from lexmap.models.layers import EncoderDecoder
from lexmap.models.pretrained import Pretrained, Prompt, is_hub_name
from lexmap.text.pieces import PieceSegmenter

AnyModel = Model | HubModel

_NO_PROMPT = Prompt()


def load_model(name: StrPath, device: str = "cpu", prompt: Prompt = _NO_PROMPT) -> AnyModel:
    name = os.fspath(name)
    if Path(name, "config.json").is_file() or is_hub_name(name):
        return HubModel.load(name, device, prompt)
    model = Model.load(name, device)
    if given := list(prompt.given()):
        raise LexmapError(f"{name} is not a Hugging Face model, so it takes no {given[0]}")
    speed_up(model.network)
    return model


def speed_up(network: EncoderDecoder) -> None:
    """For a network that will only translate, and whose weights will not change again."""
    if network.device.type == "cpu" and network.settings.width <= WIDEST:
        network.compiled = CompiledNetwork(network)
    else:
        freeze(network)
        network.frozen_output = frozen_linear(network.output.weight)


def copy_model(settings: Pretrained, pair: str, kind: str, folder: StrPath) -> None:
    """Copy a ready model into a study, if it can do there what it is named for."""
    name = settings.model
    model = load_model(name, "cpu", settings)
    if model.kind != kind:
        raise LexmapError(f"{name} is named as {kind}, but its kind is {model.kind}")
    if isinstance(model, Model) and model.pair != pair:
        raise LexmapError(f"{name} is named for {pair}, but its model.json says {model.pair}")
    if type(model.source) is PieceSegmenter:
        raise LexmapError(
            f"{name} takes text in pieces, but a study gives raw text; import it with --bpe-codes"
        )
    model.save(folder)
