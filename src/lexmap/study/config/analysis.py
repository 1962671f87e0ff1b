"""Settings for the analyses and the figures."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from lexmap.analysis.settings import Bootstrap
from lexmap.search.settings import Beam
from lexmap.settings import Count, Positive, Settings


class Divergence(Settings):
    """Figures 2 and 3."""

    beam: Annotated[Beam, Field(ge=2)] = 30
    bins: Annotated[int, Field(ge=2, le=100, strict=True)] = 10

    def beam_among(self, beams: list[int]) -> int:
        """The sweep's beam that is nearest to `beam`; the larger of two that are as near."""
        return min(beams, key=lambda beam: (abs(beam - self.beam), -beam))


Beams = Annotated[list[Beam], Field(min_length=1), AfterValidator(lambda beams: sorted(set(beams)))]


class Diversity(Settings):
    """Distinct n-grams and self-BLEU of the saved lists, on up to `sentences` of each set."""

    sentences: Positive | None = 200


class ExactMass(Settings):
    """LexMAP's beam against the probability of all that meets the terms, and against Eq. 1."""

    sentences: Positive = 100
    beams: Beams = [1, 5, 10, 30, 70]


class SearchErrors(Settings):
    """Beams against exact search, which may score `budget` prefixes for each sentence."""

    sentences: Positive = 50
    beams: Beams = [1, 5, 10, 30]
    budget: Positive = 20_000
    systems: Annotated[
        list[Literal["transformer", "gbs", "dat", "lexmap"]], Field(min_length=1)
    ] = ["gbs", "lexmap"]


class Analysis(Settings):
    bootstrap: Bootstrap = Bootstrap()
    divergence: Divergence = Divergence()
    diversity: Diversity = Diversity()
    # These two run the models again, so they are left out unless a config names them.
    exact_mass: ExactMass | None = None
    search_errors: SearchErrors | None = None
    examples: Count = 6


class Plots(Settings):
    """How figures look. Changing it redraws them and the report, and nothing else."""

    width: Annotated[float, Field(ge=4, le=30)] = 6.3
    font_size: Annotated[float, Field(ge=5, le=24)] = 8.0
    font: Literal["sans", "serif"] = "sans"
    dpi: Annotated[int, Field(ge=50, le=1200, strict=True)] = 200
    graph_vertices: Positive = 40
