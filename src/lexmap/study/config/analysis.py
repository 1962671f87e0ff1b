"""The sections `sweep`, `analysis` and `plots`."""

from functools import cache
from types import MappingProxyType
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SerializeAsAny, create_model

from lexmap.analysis.settings import Bootstrap
from lexmap.search.base import Beam
from lexmap.settings import Name, Positive, Settings
from lexmap.study.analyses import ANALYSES

Beams = Annotated[list[Beam], Field(min_length=1), AfterValidator(lambda beams: sorted(set(beams)))]

PAPER = "paper"
PAPER_COMPARISON = MappingProxyType({PAPER: ("gbs", "lexmap")})


class Sweep(Settings):
    """Decoding at each of `beams`.

    Without `sets`, it covers the test sets with terms, or all if none has terms. Without `systems`,
    it takes each model's first system that keeps a list, and prefers one that uses the terms.
    Each of `comparisons` names a system for GBS's place in the findings, and one for LexMAP's.
    """

    beams: list[Beam] = [5, 10, 20, 30, 40, 50, 60, 70]
    sets: Annotated[list[Name], Field(min_length=1)] | None = None
    systems: Annotated[list[Name], Field(min_length=1)] | None = None
    comparisons: dict[Name, Annotated[list[Name], Field(min_length=1, max_length=2)]] = {}
    sentences: Positive | None = None
    timed_sentences: Positive = 50


class Shared(Settings):
    """The section `analysis` has this, and the keys of every entry of `ANALYSES`."""

    bootstrap: Bootstrap = Bootstrap()


@cache
def _all_keys() -> type[Shared]:
    owners = {"bootstrap": "lexmap"}
    fields: dict[str, Any] = {}
    for name, analysis in ANALYSES.items():
        for key, field in analysis.keys.model_fields.items():
            if owners.setdefault(key, name) != name:
                raise ValueError(f"{name} and {owners[key]} both have the key {key}")
            fields[key] = (field.annotation, field)
    return create_model("Analyses", __base__=Shared, **fields)


AnalysisKeys = Annotated[
    SerializeAsAny[Shared], BeforeValidator(lambda keys: _all_keys().model_validate(keys))
]


class Plots(Settings):
    """How figures look. Changing it redraws them and the report, and nothing else."""

    width: Annotated[float, Field(ge=4, le=30)] = 6.3
    font_size: Annotated[float, Field(ge=5, le=24)] = 8.0
    font: Literal["sans", "serif"] = "sans"
    dpi: Annotated[int, Field(ge=50, le=1200, strict=True)] = 200
    graph_vertices: Positive = 40
