"""Figures 2 and 3: where two candidates of a beam differ."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lexmap.search.base import Beam
from lexmap.settings import Settings
from lexmap.study.analyses.base import Analysis, Drawing, Plan, Step

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


class Divergence(Settings):
    beam: Annotated[Beam, Field(ge=2)] = 30
    bins: Annotated[int, Field(ge=2, le=100, strict=True)] = 10

    def beam_among(self, beams: list[int]) -> int:
        """The sweep's beam that is nearest to `beam`; the larger of two that are as near."""
        return min(beams, key=lambda beam: (abs(beam - self.beam), -beam))


class Keys(Settings):
    divergence: Divergence = Divergence()


def plan(study: "Study") -> Plan | None:
    if not study.swept:
        return None
    paths, settings = study.paths, study.keys_of(Keys).divergence
    runs = paths.sweep_runs(beams=[settings.beam_among(study.sweep.beams)], controls=True)
    arguments = {"lists": [paths.swept(*run) for run in runs], "bins": settings.bins}
    arguments |= {"bootstrap": study.bootstrap, "comparisons": study.comparisons}
    tables = {"table": paths.table("divergence"), "contrasts": paths.table("divergence_contrasts")}
    figure, systems = f"{__name__}.figure", sorted(set().union(*study.swept.values()))
    figures = [
        Drawing(
            f"divergence_{pair}",
            f"Where candidates first differ, {pair}",
            f"{figure}:divergence_figure",
            [pair, systems],
            "divergence",
        )
        for pair in dict.fromkeys(map(study.pair_of, study.swept))
    ]
    figures.append(
        Drawing("edits", "Edits against chance", f"{figure}:edits_figure", table="divergence")
    )
    step = Step("divergence", f"{__name__}.table:divergence_tables", arguments, tables)
    return Plan([step], figures=figures)


ANALYSIS = Analysis("Where candidates diverge", plan, needs="a beam sweep", keys=Keys)
