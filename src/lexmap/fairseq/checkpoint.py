"""Reading a fairseq checkpoint without fairseq, and without running any code that it names."""

import pickle
import tarfile
import types
import warnings
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath

_TENSOR_MAKERS = ("_rebuild_tensor", "_rebuild_tensor_v2", "_rebuild_parameter")


class Checkpoint(NamedTuple):
    """`options` are the task's and the model's, under the names of fairseq's flags."""

    weights: dict[str, Tensor]
    options: dict[str, Any]
    updates: int
    seconds: float


class _Inert:
    """Stands in for every class and function of a pickle, and only keeps what it is given."""

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __call__(self, *arguments: Any) -> "_Inert":
        return _Inert(*arguments)

    def _ignore(self, *items: Any) -> None:
        pass

    __setitem__ = append = extend = add = _ignore


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """A pickle can set attributes of what it gets, so it gets nothing that others use."""
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if module == "torch._utils" and name in _TENSOR_MAKERS:
            return lambda *arguments: getattr(torch._utils, name)(*arguments)
        return type("Inert", (_Inert,), {})

    def __init_subclass__(cls) -> None:
        """torch subclasses this. Whole modules, whose source it would compare, are refused."""
        load = cls.load

        def guarded(self: Any) -> Any:
            storage = self.persistent_load
            self.persistent_load = lambda key: storage(key) if key[0] == "storage" else _Inert
            return load(self)

        cls.load = guarded  # type: ignore[method-assign]


_PICKLE = types.ModuleType("inert_pickle")
vars(_PICKLE).update(Unpickler=_Unpickler, load=lambda file, **how: _Unpickler(file, **how).load())


def read_checkpoint(path: StrPath) -> Checkpoint:
    try:
        stored = _load(Path(path))
        weights = stored.get("model") if isinstance(stored, dict) else None
        if not isinstance(weights, dict) or not (stored.get("cfg") or stored.get("args")):
            raise LexmapError(f"{path} is not a fairseq checkpoint: it lacks weights or settings")
        config = _plain(stored.get("cfg")) or {}
        options: dict[str, Any] = {}
        for part in (_plain(stored.get("args")), config.get("task"), config.get("model")):
            options |= _flat(part or {})
        options["task"] = (config.get("task") or {}).get("_name") or options.get("task")
        options["arch"] = options.get("arch") or (config.get("model") or {}).get("_name")
        return Checkpoint(
            {name: value.detach() for name, value in weights.items() if isinstance(value, Tensor)},
            options,
            int((stored.get("optimizer_history") or [{}])[-1].get("num_updates", 0)),
            float((stored.get("extra_state") or {}).get("previous_training_time", 0)),
        )
    except LexmapError:
        raise
    except Exception as error:  # A damaged pickle can raise anything.
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0].split(". ")[0]
        raise LexmapError(
            f"{path}: cannot read it as a checkpoint ({cause or 'cut short'})"
        ) from None


def _load(path: Path) -> Any:
    """torch hands TorchScript and tar archives to other loaders, so neither may reach it."""
    with path.open("rb") as file:
        zipped = file.read(4) == b"PK\x03\x04"
    if zipped:
        with zipfile.ZipFile(path) as archive:
            if any(name.lower().endswith("constants.pkl") for name in archive.namelist()):
                raise LexmapError(f"{path} is a TorchScript program; give fairseq's own checkpoint")
    elif tarfile.is_tarfile(path):
        raise LexmapError(f"{path} is an archive; unpack it and give the checkpoint inside")
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        return torch.load(file, "cpu", _PICKLE, weights_only=False)


def _plain(value: Any) -> Any:
    """Plain values for an argparse.Namespace, an omegaconf container or node, or an enum."""
    if isinstance(value, _Inert):
        if not isinstance(value.state, dict):
            return _plain(value.arguments[0]) if value.arguments else None
        return _plain(value.state.get("_content", value.state.get("_val", value.state)))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items() if key != "_parent"}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _flat(options: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Hydra nests what the flags join, and leaves references to other sections unresolved."""
    flat: dict[str, Any] = {}
    for key, value in options.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}_")
        elif value is not None and not str(value).startswith(("${", "???")):
            flat[f"{prefix}{key}"] = value
    return flat
