"""The model folder, which holds all that a translator needs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, check_version, read_json, replacing, write_json
from lexmap.models.dat.network import DAT
from lexmap.models.dat.settings import DatArchitecture
from lexmap.models.settings import Architecture
from lexmap.models.tensors import choose_device
from lexmap.models.transformer.network import Transformer
from lexmap.search.settings import ModelKind
from lexmap.text import pieces
from lexmap.text.moses import MosesSegmenter
from lexmap.text.segmenter import Segmenter

VERSION = 1

_DESCRIPTION, _WEIGHTS = "model.json", "weights.safetensors"
_OURS, _IMPORTED = "{}.bpe.json", "{}.pieces.json"  # A segmenter's file, for each side.
_SIDES = ("source", "target")
FILES = {_DESCRIPTION, _WEIGHTS, *(n.format(side) for n in (_OURS, _IMPORTED) for side in _SIDES)}


@dataclass
class Model:
    """A network with its segmenters. `training` records how it was made."""

    network: Transformer | DAT
    source: Segmenter
    target: Segmenter
    pair: str
    training: dict[str, Any] = field(default_factory=dict)

    @property
    def kind(self) -> ModelKind:
        return "dat" if isinstance(self.network, DAT) else "ar"

    @classmethod
    def new(
        cls, settings: Architecture, source: Segmenter, target: Segmenter, pair: str
    ) -> "Model":
        """A model with random weights, of the kind that `settings` describes."""
        tokens = len(source.vocabulary), len(target.vocabulary)
        if isinstance(settings, DatArchitecture):
            return cls(DAT(settings, *tokens), source, target, pair)
        return cls(Transformer(settings, *tokens), source, target, pair)

    def save(self, folder: StrPath) -> None:
        description = {
            "version": VERSION,
            "kind": self.kind,
            "pair": self.pair,
            "architecture": self.network.settings.plain(),
            "training": self.training,
        }
        # Tied weights are listed once, under their first name.
        weights = {name: p.detach().cpu() for name, p in self.network.named_parameters()}
        with replacing(folder) as scratch:
            write_json(scratch / _DESCRIPTION, description)
            for side, segmenter in zip(_SIDES, (self.source, self.target), strict=True):
                name = _IMPORTED if isinstance(segmenter, pieces.PieceSegmenter) else _OURS
                segmenter.save(scratch / name.format(side))
            (scratch / _WEIGHTS).write_bytes(safetensors.torch.save(weights))

    @classmethod
    def load(cls, folder: StrPath, device: str = "cpu") -> "Model":
        path = Path(folder, _DESCRIPTION)
        if not path.is_file():
            raise LexmapError(f"{folder} is not a model folder: there is no {path}")
        stored = read_json(path)
        check_version(
            stored.get("version") if isinstance(stored, dict) else None, VERSION, str(path)
        )
        if stored.get("kind") not in ("ar", "dat"):
            raise LexmapError(f"{path}: kind must be ar or dat, not {stored.get('kind')!r}")
        settings = DatArchitecture if stored["kind"] == "dat" else Architecture
        model = cls.new(
            settings.parse(stored.get("architecture"), str(path)),
            _load_segmenter(folder, "source"),
            _load_segmenter(folder, "target"),
            stored.get("pair", ""),
        )
        model.training = stored.get("training", {})
        _load_weights(model.network, Path(folder, _WEIGHTS))
        model.network.to(choose_device(device)).eval()
        return model


def _load_segmenter(folder: StrPath, side: str) -> Segmenter:
    path = Path(folder, _IMPORTED.format(side))
    if not path.exists():
        return Segmenter.load(Path(folder, _OURS.format(side)))
    stored = read_json(path)
    version = stored.pop("version", None) if isinstance(stored, dict) else None
    check_version(version, pieces.VERSION, str(path))
    kinds = {kind.kind: kind for kind in (pieces.PieceSegmenter, MosesSegmenter)}
    try:
        return kinds[stored.pop("kind")](**stored)
    except (AttributeError, KeyError, TypeError, LexmapError) as error:
        raise LexmapError(f"{path}: damaged vocabulary ({error})") from None


def _load_weights(network: Transformer | DAT, path: Path) -> None:
    try:
        weights = safetensors.torch.load_file(path)
    except (OSError, safetensors.SafetensorError) as error:
        raise LexmapError(f"{path}: cannot read the weights ({error})") from None
    expected = {name: p.shape for name, p in network.named_parameters()}
    found = {name: weight.shape for name, weight in weights.items()}
    for name in sorted(expected.keys() | found.keys()):
        if expected.get(name) != found.get(name):
            raise LexmapError(f"{path}: {name} does not fit this folder's settings and vocabulary")
        if not weights[name].isfinite().all():
            raise LexmapError(f"{path}: {name} holds values that are not finite")
    network.load_state_dict(weights, strict=False)
