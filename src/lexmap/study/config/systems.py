"""The systems that a study compares: a model and a search, or another tool's output files."""

from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

from lexmap.constraints.length import parse_words
from lexmap.constraints.terms import Constraints, TermFit
from lexmap.data.settings import PathOrDownload
from lexmap.errors import LexmapError
from lexmap.models.family import Family
from lexmap.rerank.ranking import Stage
from lexmap.rerank.settings import Bonus, Exponent, Mbr, Rescoring, Scale
from lexmap.search.base import Beam, all_options, find_search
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
_FAIRSEQ_OPTIONS = ("beam", "length_exponent")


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
        return {name: values for name, values in _tunable(dict(self)).items() if values}


class Rescorer(Rescoring):
    model: Name = "ar"


class Decoding(Settings):
    """What systems share unless they say otherwise: these keys, and the options of any search."""

    model_config = ConfigDict(extra="allow")

    beam: Beam = 5
    ordered: bool = True
    verbatim: bool = True

    @classmethod
    def known_keys(cls) -> list[str]:
        return list(dict.fromkeys([*cls.model_fields, *all_options()]))

    @property
    def options(self) -> dict[str, Any]:
        """Keywords for `Translator.translate`."""
        return {"beam": self.beam, **(self.model_extra or {})}

    def changed(self) -> list[str]:
        defaults = {name: field.default for name, field in all_options().items()}
        same = [key for key, value in self.options.items() if value == defaults[key]]
        return [key for key in super().changed() if key not in same]


def _checked_words(words: Any) -> Any:
    if words is not None:
        parse_words(words)
    return words


class System(Decoding):
    """One row of a study's tables. Without a `search`, it has the default of its model's family.

    Without a `term_fit`, one that is `verbatim` takes terms exactly, and another as its set does.
    """

    model: Name
    search: str | None = None
    terms: bool = False
    term_fit: TermFit | None = None
    words: Annotated[Any, AfterValidator(_checked_words)] = None
    decoder: Literal["lexmap", "fairseq"] = "lexmap"
    rescore: Rescorer | None = None
    mbr: Mbr | None = None
    tune: Tuning | None = None

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        if self.rescore and self.mbr:
            raise ValueError("give either rescore or mbr")
        if self.decoder == "fairseq" and not self.only_searches:
            raise ValueError("fairseq's decoder takes no rescore, mbr or tune")
        if self.decoder == "fairseq" and not self.verbatim:
            raise ValueError("fairseq's decoder takes each line verbatim")
        if self.decoder == "fairseq" and self.words is not None:
            raise ValueError("fairseq's decoder cannot control the number of words")
        if self.rescore and self.rescore.model == self.model:
            raise ValueError(f"rescore.model: {self.model} made this list; name another model")
        if not self.ordered and not self.terms:
            raise ValueError("ordered has no effect without terms: true")
        if self.term_fit and not self.terms:
            raise ValueError("term_fit has no effect without terms: true")
        if self.decoder == "fairseq" and self.term_fit == "natural":
            raise ValueError("fairseq's decoder takes terms exactly")
        return self

    def completed(self, family: Family, shared: Decoding) -> "System":
        """With its search's name, and a value for just the options that this search takes."""
        search = find_search(family, self.search)
        if self.terms and not search.enforces_terms:
            raise LexmapError(f"{search.name} cannot enforce terms; use {family.default_search}")
        if self.words is not None:
            search.accepted(Constraints(words=1))
        if self.stage and not search.saves_list:
            raise LexmapError(f"{search.name} finds one output, so there is no list to rank again")
        taken = list(search.options.model_fields)
        if self.decoder == "fairseq":
            if search.name not in ("dba", "beam") or "step" not in family.abilities:
                raise LexmapError("fairseq's decoder has the searches dba and beam")
            for key in self.options.keys() & set(self.changed()) - set(_FAIRSEQ_OPTIONS):
                raise LexmapError(f"{key} has no effect on fairseq's decoder")
            taken = list(_FAIRSEQ_OPTIONS)
        given = {key: value for key, value in shared.options.items() if key in taken}
        given |= {key: value for key, value in self.options.items() if key in self.model_fields_set}
        options = search.parse(given).model_dump(include=set(taken))
        ordered = (self if "ordered" in self.model_fields_set else shared).ordered
        keys = {key: getattr(self, key) for key in System.model_fields}
        keys |= {"search": search.name, "ordered": ordered or not self.terms, "beam": 1}
        if "verbatim" not in self.model_fields_set and self.decoder != "fairseq":
            keys["verbatim"] = shared.verbatim
        done = System(**keys | options)
        if self.stage and done.beam == 1:
            raise LexmapError(f"{'rescore' if self.rescore else 'mbr'} has no effect at beam 1")

        fixed = [*self.changed(), *(f"{s}_{k}" for s in _STAGES for k in _changed(keys[s]))]
        for name in self.tune.grid if self.tune else []:
            key = name if name == "length_exponent" else name.replace("_", ".", 1)
            if name == "length_exponent" and (search.ranks_only or name not in taken):
                raise LexmapError(f"tune.{key}: {search.name} does not search by it")
            if name not in done.values:
                stage = name.partition("_")[0]
                raise LexmapError(f"tune.{stage}: the system has no such stage; add {stage}: {{}}")
            if name in fixed:
                raise LexmapError(f"{key} has no effect, as tune chooses it")
        return done

    @property
    def stage(self) -> Stage | None:
        return self.rescore or self.mbr

    @property
    def only_searches(self) -> bool:
        return not (self.stage or self.tune)

    @property
    def models(self) -> list[str]:
        return [self.model, self.rescore.model] if self.rescore else [self.model]

    @property
    def length_exponent(self) -> float:
        return float(self.options.get("length_exponent", 1.0))

    @property
    def uses_comet(self) -> bool:
        return self.mbr is not None and self.mbr.metric == "comet"

    @property
    def values(self) -> dict[str, float]:
        """Those of `TUNABLE` that this system has."""
        return _tunable(dict(self))

    def at(self, values: Mapping[str, Any]) -> Self:
        """This system with some of its `values` replaced, and nothing left to tune."""
        values = self.values | dict(values)
        update = {"tune": None, **{key: values[key] for key in self.options if key in values}}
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


def _changed(stage: Settings | None) -> list[str]:
    return stage.changed() if stage else []


def _tunable(keys: Mapping[str, Any]) -> dict[str, Any]:
    found = {key: value for key, value in keys.items() if key in TUNABLE}
    for stage in _STAGES:
        found |= _by_column(stage, keys[stage])
    return found


def _by_column(stage: str, settings: Settings | None) -> dict[str, Any]:
    named = {f"{stage}_{key}": value for key, value in settings or ()}
    return {name: value for name, value in named.items() if name in TUNABLE}


class Outputs(Settings):
    """Another tool's translations: a text file for each set. `terms` says if it was given them."""

    outputs: Annotated[dict[Name, PathOrDownload], Field(min_length=1)]
    terms: bool = False

    @property
    def beam(self) -> int:
        return 1


def _kind(system: Any) -> str:
    given = isinstance(system, Mapping) and "outputs" in system
    return "[outputs]" if given or isinstance(system, Outputs) else "[model]"


AnySystem = Annotated[
    Annotated[System, Tag("[model]")] | Annotated[Outputs, Tag("[outputs]")], Discriminator(_kind)
]

PAPER_SYSTEMS = {
    "transformer": System(model="ar", search="gbs"),
    "gbs": System(model="ar", search="gbs", terms=True),
    "dat": System(model="dat", search="lexmap"),
    "lexmap": System(model="dat", search="lexmap", terms=True),
}


class SystemTimes(Settings):
    """Without `sets`, the systems are timed on every test set."""

    sets: Names | None = None
    sentences: Positive = 100
