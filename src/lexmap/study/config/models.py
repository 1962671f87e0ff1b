"""The models that a study trains, each under a name of its own."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, cast

from pydantic import AfterValidator, BeforeValidator, Field, SerializeAsAny, create_model

from lexmap.models.settings import ModelSettings
from lexmap.registry import FAMILIES
from lexmap.search.base import Beam
from lexmap.settings import Name, Settings

# The names that need no `family`. A study has the first two unless it sets them to null.
USUAL_FAMILIES = {"ar": "ar", "dat": "dat", "distilled": "dat"}


class Model(ModelSettings):
    """Besides these keys, it has its family's.

    With `start_from`, it is that model of the same seed, trained further.
    """

    family: str
    start_from: Name | None = None
    corpus: Literal["original", "distilled"] = "original"

    def recipe(self, exclude_defaults: bool = False) -> dict[str, Any]:
        """All that decides its weights, under its family's name."""
        settings = FAMILIES[self.family].settings
        values = self.model_dump(mode="json", exclude_defaults=exclude_defaults)
        assert settings is not None
        return {self.family: {key: values[key] for key in settings.model_fields if key in values}}


class Distillation(Settings):
    """How `ar` translates the distilled corpus (Kim and Rush 2016), in the model `distilled`."""

    corpus: Literal["distilled"] = "distilled"
    teacher_beam: Beam = 5
    keep_original: bool = False
    # They are joined with all their files open.
    shards: Annotated[int, Field(gt=0, le=500, strict=True)] = 1


@cache
def _model_class(family: str, distilled: bool) -> type[Model]:
    bases: Any = (FAMILIES[family].settings, *([Distillation] if distilled else []), Model)
    return cast(type[Model], create_model("Model", __base__=bases, family=(str, family)))


def _of_its_family(entry: tuple[str, Any]) -> Model:
    name, keys = entry
    if not isinstance(keys, Mapping):
        raise ValueError(f"expected keys such as family and architecture, not {keys!r}")
    family = keys.get("family", USUAL_FAMILIES.get(name))
    trainable = [each for each in FAMILIES if FAMILIES[each].settings]
    if family not in trainable:
        wrong = "give its family" if family is None else f"{family} is no family that trains"
        raise ValueError(f"{wrong}; choose from {', '.join(trainable)}")
    if name in FAMILIES and family != name:
        raise ValueError(f"this name belongs to a model of the family {name}")
    return _model_class(family, name == "distilled").model_validate(keys)


def _named(models: Any) -> Any:
    if not isinstance(models, Mapping):
        return models
    for name, keys in models.items():
        if keys is None and name not in USUAL_FAMILIES:
            raise ValueError(f"{name}: null has no effect; it leaves out only ar, dat or distilled")
    entries = {"ar": {}, "dat": {}, **models}
    entries = {name: keys for name, keys in entries.items() if keys is not None}
    return {name: (name, _with_family(entries, [name])) for name in entries}


def _with_family(entries: Mapping[str, Any], line: list[str]) -> Any:
    """The keys of the last model of `line`, in which each starts from the next."""
    keys = entries[line[-1]]
    if not isinstance(keys, Mapping) or not isinstance(start := keys.get("start_from"), str):
        return keys
    if start not in entries:
        raise ValueError(f"{line[-1]}.start_from: there is no model {start}")
    if start in line:
        raise ValueError(f"{line[-1]}.start_from: {start} would start from itself")
    base = _with_family(entries, [*line, start])
    family = base.get("family") if isinstance(base, Mapping) else None
    return {"family": family or USUAL_FAMILIES.get(start), **keys}


def _not_like_a_seed(name: str) -> str:
    if re.search(r"-seed\d+$", name):
        raise ValueError("such names are kept for the folders of further seeds")
    return name


ModelName = Annotated[Name, AfterValidator(_not_like_a_seed)]
Models = Annotated[
    dict[ModelName, Annotated[SerializeAsAny[Model], BeforeValidator(_of_its_family)]],
    BeforeValidator(_named),
]
