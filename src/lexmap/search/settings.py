"""Settings for searches, and for the systems that a study compares."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from lexmap.errors import LexmapError
from lexmap.settings import Count, Name, Positive, Settings

MAX_BEAM = 1000
# Keeping every output of a small lattice takes far wider beams than translating does.
MAX_LATTICE_BEAM = 1_000_000

ModelKind = Literal["ar", "dat"]
SearchName = Literal["greedy", "lookahead", "viterbi", "lexmap", "beam", "gbs", "dba", "sample"]
Beam = Annotated[int, Field(gt=0, le=MAX_BEAM, strict=True)]

SEARCHES: dict[ModelKind, tuple[SearchName, ...]] = {
    "ar": ("gbs", "dba", "beam", "greedy", "sample"),
    "dat": ("lexmap", "viterbi", "lookahead", "greedy", "sample"),
}
CONSTRAINED_SEARCHES = ("gbs", "dba", "lexmap", "sample")
BEAM_SEARCHES = ("gbs", "dba", "beam", "lexmap", "sample")


class _Options(Settings):
    beam: Beam = 5
    top_words: Positive = 5
    length_exponent: Annotated[float, Field(ge=0, le=10)] = 1.0
    prune: bool = True
    rough: bool = False
    no_stutter: bool = False
    # For `sample`, which draws `beam` outputs. The first two are for a Transformer.
    top_k: Positive | None = None
    top_p: Annotated[float, Field(gt=0, le=1)] = 1.0
    sample_seed: Count = 1


class Search(_Options):
    search: SearchName
    beam: Annotated[int, Field(gt=0, le=MAX_LATTICE_BEAM, strict=True)] = 5

    @classmethod
    def of(cls, model: ModelKind, search: str | None = None, **options: Any) -> Self:
        """Checked arguments of a call. Without a `search`, a model gets its constrained one."""
        if search is not None and search not in SEARCHES[model]:
            raise LexmapError(_wrong_search(search, model))
        plain = {k: v.item() if hasattr(v, "item") else v for k, v in options.items()}  # NumPy's.
        return cls.parse({"search": search or SEARCHES[model][0], **plain}, "search settings")

    @property
    def enforces_terms(self) -> bool:
        return self.search in CONSTRAINED_SEARCHES


def _wrong_search(search: str, model: ModelKind) -> str:
    name = "a DAT" if model == "dat" else "a Transformer"
    return f"{search} is no search for {name}; choose from {', '.join(SEARCHES[model])}"


class Decoding(_Options):
    """What all of a study's systems share, unless one says otherwise."""

    ordered: bool = True


class System(Decoding):
    """One row of a study's tables."""

    model: Literal["ar", "dat", "distilled"]
    search: SearchName
    terms: bool = False
    decoder: Literal["lexmap", "fairseq"] = "lexmap"

    @model_validator(mode="after")
    def _search_fits(self) -> Self:
        if self.search not in SEARCHES[self.kind]:
            raise ValueError(_wrong_search(self.search, self.kind))
        if self.terms and self.search not in CONSTRAINED_SEARCHES:
            raise ValueError(f"{self.search} cannot enforce terms; use {SEARCHES[self.kind][0]}")
        if self.decoder == "fairseq" and self.search not in ("dba", "beam"):
            raise ValueError("fairseq's decoder has the searches dba and beam, on model ar")
        return self

    @property
    def kind(self) -> ModelKind:
        return "ar" if self.model == "ar" else "dat"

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
    timed_sentences: Positive = 50
