"""Settings for searches, and for the systems that a study compares."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from lexmap.config.base import Name, Positive, Settings

MAX_BEAM = 100_000

ModelKind = Literal["ar", "dat"]
SearchName = Literal["greedy", "lookahead", "viterbi", "lexmap", "beam", "gbs"]
Beam = Annotated[int, Field(gt=0, le=MAX_BEAM, strict=True)]

SEARCHES: dict[ModelKind, tuple[SearchName, ...]] = {
    "ar": ("gbs", "beam", "greedy"),
    "dat": ("lexmap", "viterbi", "lookahead", "greedy"),
}
CONSTRAINED_SEARCHES = ("gbs", "lexmap")
BEAM_SEARCHES = ("gbs", "beam", "lexmap")


class Search(Settings):
    """Without a `search`, a model gets its constrained one."""

    search: SearchName | None = None
    beam: Beam = 5
    top_words: Positive = 5
    length_exponent: Annotated[float, Field(ge=0, le=10)] = 1.0
    prune: bool = True


class Decoding(Settings):
    """What all of a study's systems share, unless one says otherwise."""

    beam: Beam = 5
    top_words: Positive = 5
    length_exponent: Annotated[float, Field(ge=0, le=10)] = 1.0
    prune: bool = True
    ordered: bool = True


class System(Decoding):
    """One row of a study's tables."""

    model: ModelKind
    search: SearchName
    terms: bool = False

    @model_validator(mode="after")
    def _search_fits(self) -> Self:
        if self.search not in SEARCHES[self.model]:
            raise ValueError(f"the searches of {self.model} are {', '.join(SEARCHES[self.model])}")
        if self.terms and self.search not in CONSTRAINED_SEARCHES:
            raise ValueError(f"{self.search} cannot enforce terms; use {SEARCHES[self.model][0]}")
        return self

    @property
    def search_settings(self) -> Search:
        return Search(**self.model_dump(include=set(Search.model_fields)))


PAPER_SYSTEMS = {
    "transformer": System(model="ar", search="gbs"),
    "gbs": System(model="ar", search="gbs", terms=True),
    "dat": System(model="dat", search="lexmap"),
    "lexmap": System(model="dat", search="lexmap", terms=True),
}


class Sweep(Settings):
    """The beam sweep of `gbs` and `lexmap`. Without `sets`, it covers every test set with terms."""

    beams: list[Beam] = [5, 10, 20, 30, 40, 50, 60, 70]
    sets: list[Name] | None = None
    sentences: Positive | None = None
