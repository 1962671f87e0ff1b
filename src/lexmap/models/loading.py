"""Opening a model of any kind by its folder or name."""

import os
from pathlib import Path

from lexmap.config.pretrained import Pretrained, Prompt, is_hub_name
from lexmap.errors import LexmapError
from lexmap.files import StrPath
from lexmap.models.folder import Model
from lexmap.models.hub import HubModel

AnyModel = Model | HubModel

_NO_PROMPT = Prompt()


def load_model(name: StrPath, device: str = "cpu", prompt: Prompt = _NO_PROMPT) -> AnyModel:
    name = os.fspath(name)
    if Path(name, "config.json").is_file() or is_hub_name(name):
        return HubModel.load(name, device, prompt)
    model = Model.load(name, device)
    if given := list(prompt.given()):
        raise LexmapError(f"{name} is not a Hugging Face model, so it takes no {given[0]}")
    return model


def copy_model(settings: Pretrained, kind: str, folder: StrPath) -> None:
    model = load_model(settings.model, "cpu", settings)
    if model.kind != kind:
        raise LexmapError(f"{settings.model} is named as {kind}, but its kind is {model.kind}")
    model.save(folder)
