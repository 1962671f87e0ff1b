"""Opening a model of any family by its folder or name."""

import copy
import os

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath
from lexmap.models.abilities import Loaded
from lexmap.models.compiled.networks import compiled_twin
from lexmap.models.family import family_of
from lexmap.models.folder import Model
from lexmap.models.pretrained import Pretrained, Prompt
from lexmap.registry import FAMILIES
from lexmap.text.pieces import PieceSegmenter

_NO_PROMPT = Prompt()


def load_model(name: StrPath, device: str = "cpu", prompt: Prompt = _NO_PROMPT) -> Loaded:
    if load := FAMILIES[family_of(name)].load:
        return load(os.fspath(name), device, prompt)
    if given := list(prompt.given()):
        raise LexmapError(f"{name} is not a Hugging Face model, so it takes no {given[0]}")
    return Model.load(name, device)


def sped_up(model: Loaded) -> Loaded:
    """For a model that will only translate, and whose weights will not change again."""
    if twin := compiled_twin(model.network):
        model = copy.copy(model)
        model.network = twin
    model.network.freeze()
    return model


def copy_model(settings: Pretrained, pair: str, name: str, folder: StrPath) -> None:
    """Copy a ready model into a study. One that has a family's `name` must do what those do."""
    path = settings.model
    model = load_model(path, "cpu", settings)
    if name in FAMILIES and not {*FAMILIES[name].abilities} <= {*FAMILIES[model.family].abilities}:
        raise LexmapError(f"{path} is named as {name}, but it is a {FAMILIES[model.family].label}")
    if model.pair not in ("", pair):
        raise LexmapError(f"{path} is named for {pair}, but its model.json says {model.pair}")
    if type(model.source) is PieceSegmenter:
        raise LexmapError(
            f"{path} takes text in pieces, but a study gives raw text; import it with --bpe-codes"
        )
    try:
        model.source.encode("a")  # A study's lines name no language of their own.
    except LexmapError as error:
        raise LexmapError(f"{path}: {error}") from None
    model.save(folder)
