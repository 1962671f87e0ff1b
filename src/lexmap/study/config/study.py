"""A whole study's config, and the checks that span its sections."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from lexmap.data.settings import Bpe, Download, EvaluationSet, Filters, Synthetic, Terms, whole_file
from lexmap.errors import LexmapError
from lexmap.metrics.settings import Metrics
from lexmap.models.pretrained import is_hub_name
from lexmap.models.settings import Compute, Models
from lexmap.search.settings import BEAM_SEARCHES, PAPER_SYSTEMS, Decoding, Sweep
from lexmap.settings import Count, Name, Settings
from lexmap.study.config.analysis import Analysis, Plots
from lexmap.study.config.pairs import Pair
from lexmap.study.config.system_checks import check_system
from lexmap.study.config.systems import StudySystem, SystemTimes
from lexmap.study.config.tracking import Tracking

PairName = Annotated[str, Field(pattern=r"^[a-z]{2,3}-[a-z]{2,3}$")]


class Study(Settings):
    study: Name
    description: str = ""
    seeds: Annotated[list[Count], Field(min_length=1)] = [1]
    pairs: Annotated[dict[PairName, Pair], Field(min_length=1)]
    filters: Filters = Filters()
    bpe: Bpe = Bpe()
    models: Models = Models()
    compute: Compute = Compute()
    decoding: Decoding = Decoding()
    systems: dict[Name, StudySystem] = {}
    system_times: SystemTimes | None = None
    sweep: Sweep = Sweep()
    metrics: Metrics = Metrics()
    analysis: Analysis = Analysis()
    plots: Plots = Plots()
    wandb: Tracking = Tracking()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for key, values in (("seeds", self.seeds), ("sweep.beams", self.sweep.beams)):
            if len(set(values)) < len(values):
                raise ValueError(f"{key}: a value is listed twice")
        for name in self.systems.keys() & PAPER_SYSTEMS.keys():
            raise ValueError(f"systems.{name}: this name belongs to one of the paper's systems")
        for kind, model in self.models:
            if model and model.architecture.tie == "all" and not self.bpe.joint:
                raise ValueError(f"models.{kind}.architecture.tie: all needs bpe.joint")
        if self.models.distilled and not self.corpus_pairs:
            raise ValueError("models.distilled: no pair has training data to translate")
        names = [name for _, _, name, _ in self._sets()]
        for pair, group, name, _ in self._sets():
            if names.count(name) > 1:
                raise ValueError(f"pairs.{pair}.{group}.{name}: another set has this name")
        for name in self.sweep.sets or []:
            if name not in names or self.sets[name].terms is None:
                raise ValueError(f"sweep.sets: {name} is not a set with terms")
            if len(self.pairs[self.pair_of(name)].kinds) < 2:
                raise ValueError(f"sweep.sets: the sweep of {name} needs both models")
        for name in self.timed_sets:
            if name not in names:
                raise ValueError(f"system_times.sets: there is no set {name}")
        for name in self.systems:
            check_system(self, name)
        return self

    def _sets(self) -> Iterator[tuple[str, str, str, EvaluationSet]]:
        for pair, data in self.pairs.items():
            for group in ("validation_sets", "test_sets"):
                for name, settings in getattr(data, group).items():
                    yield pair, group, name, settings

    @property
    def sets(self) -> dict[str, EvaluationSet]:
        """Validation and test sets of all pairs, by name."""
        return {name: settings for _, _, name, settings in self._sets()}

    @property
    def test_sets(self) -> list[str]:
        return [name for pair in self.pairs.values() for name in pair.test_sets]

    @property
    def validation_sets(self) -> list[str]:
        return [name for pair in self.pairs.values() for name in pair.validation_sets]

    @property
    def sweep_sets(self) -> list[str]:
        if not self.sweep.beams:
            return []
        if self.sweep.sets is not None:
            return self.sweep.sets
        both = [pair for pair in self.pairs.values() if len(pair.kinds) == 2]
        return [name for pair in both for name, each in pair.test_sets.items() if each.terms]

    @property
    def timed_sets(self) -> list[str]:
        asked = self.system_times
        return list(dict.fromkeys(asked.sets or self.test_sets)) if asked else []

    @property
    def corpus_pairs(self) -> list[str]:
        """The pairs that have training data."""
        return [name for name, pair in self.pairs.items() if pair.train]

    @property
    def trained(self) -> list[dict[str, Any]]:
        """The `pair`, `model` and `seed` of each model that the study trains."""
        return [
            {"pair": name, "model": kind, "seed": seed}
            for name, pair in self.pairs.items()
            for kind in pair.kinds
            if kind not in pair.pretrained
            for seed in self.seeds
        ]

    @property
    def students(self) -> list[dict[str, Any]]:
        """Like `trained`, for the distilled models."""
        return [
            {"pair": name, "model": "distilled", "seed": seed}
            for name in (self.corpus_pairs if self.models.distilled else [])
            for seed in self.seeds
        ]

    def models_of(self, pair: str) -> list[str]:
        distils = self.models.distilled and self.pairs[pair].train
        return [*self.pairs[pair].kinds, *(["distilled"] if distils else [])]

    def pair_of(self, set_name: str) -> str:
        return next(pair for pair, _, name, _ in self._sets() if name == set_name)

    @property
    def all_systems(self) -> dict[str, StudySystem]:
        """The paper's four systems and then the config's own, with `decoding` filled in."""
        systems = {}
        for name, system in (PAPER_SYSTEMS | self.systems).items():
            values = self.decoding.model_dump() | system.model_dump(exclude_unset=True)
            if system.search not in BEAM_SEARCHES:
                values["beam"] = 1
            systems[name] = StudySystem(**values)
        return systems

    def systems_for(self, set_name: str) -> dict[str, StudySystem]:
        """Those whose models the pair has, less those that need terms if the set has none."""
        has_terms, models = self.sets[set_name].terms, self.models_of(self.pair_of(set_name))
        return {
            name: system
            for name, system in self.all_systems.items()
            if set(system.models) <= set(models) and (has_terms or not system.terms)
        }

    def filters_for(self, pair: str) -> Filters:
        return self.pairs[pair].filters or self.filters

    def files(self) -> Iterator[tuple[str, str | Download | Synthetic]]:
        """Every data file or archive that the study names, with its key."""
        for pair, data in self.pairs.items():
            corpora = {f"train.{i}": corpus for i, corpus in enumerate(data.train)}
            corpora |= {f"held_out.{i}": corpus for i, corpus in enumerate(data.held_out)}
            for key, corpus in (corpora | ({"valid": data.valid} if data.valid else {})).items():
                yield from ((f"pairs.{pair}.{key}", whole_file(file)) for file in corpus.files)
        for pair, group, name, settings in self._sets():
            key = f"pairs.{pair}.{group}.{name}"
            yield from ((f"{key}.corpus", whole_file(file)) for file in settings.corpus.files)
            if settings.terms:
                field = "dictionary" if isinstance(settings.terms, Terms) else "file"
                yield f"{key}.terms.{field}", whole_file(settings.terms.file)

    @property
    def synthetic(self) -> bool:
        return any(isinstance(file, Synthetic) for _, file in self.files())

    def check_local_files(self) -> None:
        missing = [
            f"config: {key}: there is no file {file}"
            for key, file in self.files()
            if isinstance(file, str) and not Path(file).is_file()
        ]
        missing += [
            f"config: pairs.{pair}.pretrained.{kind}.model: there is no folder {each.model}"
            for pair, data in self.pairs.items()
            for kind, each in data.pretrained.items()
            if not Path(each.model).is_dir() and not is_hub_name(each.model)
        ]
        if missing:
            raise LexmapError("\n".join(missing))
