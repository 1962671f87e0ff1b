"""What a system may do beyond its search: rank the list again, and be tuned on validation data."""

from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from lexmap.rerank.settings import Bonus, Exponent, Mbr, Rescoring, Scale
from lexmap.search.settings import BEAM_SEARCHES, System
from lexmap.settings import Name, Positive, Settings, Share

Names = Annotated[
    list[Name], Field(min_length=1), BeforeValidator(lambda v: [v] if isinstance(v, str) else v)
]

# All that can be tuned, by the name of its column: a stage's name, and then its key.
TUNABLE = (
    *("length_exponent", "rescore_weight", "rescore_length_exponent", "rescore_token_bonus"),
    "mbr_scale",
)
_STAGES = ("rescore", "mbr")
_IGNORE_THE_EXPONENT = ("greedy", "lookahead", "sample")


class RescoringGrid(Settings):
    weight: list[Share] = []
    length_exponent: list[Exponent] = []
    token_bonus: list[Bonus] = []


class MbrGrid(Settings):
    scale: list[Scale] = []


class Tuning(Settings):
    """Values to try, in every combination. `set` has a validation set for each language pair."""

    set: Names
    metric: Literal["bleu", "chrf"] = "bleu"
    length_exponent: list[Exponent] = []
    rescore: RescoringGrid = RescoringGrid()
    mbr: MbrGrid = MbrGrid()

    @model_validator(mode="after")
    def _has_a_grid(self) -> Self:
        if not self.grid:
            raise ValueError("list the values to try, as in length_exponent: [0.8, 1, 1.2]")
        if any(len(set(values)) < len(values) for values in self.grid.values()):
            raise ValueError("a value is listed twice")
        return self

    @property
    def grid(self) -> dict[str, list[float]]:
        return {name: values for name, values in _tunable(self).items() if values}


class StudySystem(System):
    rescore: Rescoring | None = None
    mbr: Mbr | None = None
    tune: Tuning | None = None

    @model_serializer(mode="wrap")
    def _dump(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A system that only searches is stored as a plain `System`."""
        unused = [key for key in (*_STAGES, "tune") if getattr(self, key) is None]
        return {key: value for key, value in dump(self).items() if key not in unused}

    @model_validator(mode="after")
    def _stages_fit(self) -> Self:
        if self.rescore and self.mbr:
            raise ValueError("give either rescore or mbr")
        if self.decoder == "fairseq" and not self.only_searches:
            raise ValueError("fairseq's decoder takes no rescore, mbr or tune")
        if self.rescore and self.kind != "dat":
            raise ValueError("rescore: the Transformer rescores a DAT's list, not its own")
        if (self.rescore or self.mbr) and self.search not in BEAM_SEARCHES:
            raise ValueError(f"{self.search} finds one output, so there is no list to rank again")
        for name in self.tune.grid if self.tune else []:
            if name not in self.values:
                stage = name.partition("_")[0]
                raise ValueError(f"tune.{stage}: the system has no such stage; add {stage}: {{}}")
            if name == "length_exponent" and self.search in _IGNORE_THE_EXPONENT:
                raise ValueError(f"tune.length_exponent: {self.search} does not search by it")
        return self

    @property
    def only_searches(self) -> bool:
        return not (self.rescore or self.mbr or self.tune)

    @property
    def models(self) -> list[str]:
        return [self.model, "ar"] if self.rescore else [self.model]

    @property
    def uses_comet(self) -> bool:
        return self.mbr is not None and self.mbr.metric == "comet"

    @property
    def values(self) -> dict[str, float]:
        """Those of `TUNABLE` that this system has."""
        return _tunable(self)

    def at(self, values: Mapping[str, Any]) -> Self:
        """This system with some of its `values` replaced, and nothing left to tune."""
        values = self.values | dict(values)
        update = {"tune": None, "length_exponent": values["length_exponent"]}
        for stage in _STAGES:
            if settings := getattr(self, stage):
                own = {key: values.get(f"{stage}_{key}", value) for key, value in settings}
                update[stage] = settings.model_copy(update=own)
        return self.model_copy(update=update)

    def variants(self) -> list[Self]:
        """The system at each point of its grid."""
        grid = self.tune.grid if self.tune else {}
        return [self.at(dict(zip(grid, point, strict=True))) for point in product(*grid.values())]

    def searches(self) -> list[Self]:
        """The variants that must be decoded. The stage's own values, which need not, are reset."""
        defaults = _by_column("rescore", Rescoring()) | _by_column("mbr", Mbr())
        exponents = dict.fromkeys(variant.length_exponent for variant in self.variants())
        return [self.at(defaults | {"length_exponent": exponent}) for exponent in exponents]


def _tunable(settings: Tuning | StudySystem) -> dict[str, Any]:
    found: dict[str, Any] = {"length_exponent": settings.length_exponent}
    for stage in _STAGES:
        found |= _by_column(stage, getattr(settings, stage))
    return found


def _by_column(stage: str, settings: Settings | None) -> dict[str, Any]:
    named = {f"{stage}_{key}": value for key, value in settings or ()}
    return {name: value for name, value in named.items() if name in TUNABLE}


class SystemTimes(Settings):
    """Without `sets`, the systems are timed on every test set."""

    sets: Names | None = None
    sentences: Positive = 100
