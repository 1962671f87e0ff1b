"""Figures 2 and 3: where two candidates of a beam first differ."""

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
    lists = paths.sweep(beams=[settings.beam_among(study.sweep.beams)])
    arguments = {"lists": lists, "bins": settings.bins, "bootstrap": study.bootstrap}
    tables = {"table": paths.table("divergence"), "contrasts": paths.table("divergence_contrasts")}
    figure = f"{__name__}.figure:divergence_figure"
    return Plan(
        steps=[Step("divergence", f"{__name__}.table:divergence_tables", arguments, tables)],
        figures=[
            Drawing(
                f"divergence_{pair}",
                f"Where candidates first differ, {pair}",
                figure,
                [pair],
                "divergence",
            )
            for pair in dict.fromkeys(map(study.pair_of, study.swept))
        ],
    )


ANALYSIS = Analysis("Where candidates diverge", plan, needs="a beam sweep", keys=Keys)
