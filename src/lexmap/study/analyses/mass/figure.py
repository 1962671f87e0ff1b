"""The probability that a beam holds."""

from matplotlib.figure import Figure

from lexmap.analysis.tables import Tables, by
from lexmap.study.config.analysis import Plots
from lexmap.study.report.names import sweep_title
from lexmap.study.report.panels import (
    band,
    beam_axis,
    dashed_band,
    legend,
    paired_panels,
    panel_grid,
    system_keys,
)
from lexmap.study.report.style import looks_for


def mass_figure(tables: Tables, plots: Plots) -> Figure:
    """Figure 4."""
    mass = tables["mass"]
    looks = looks_for(mass["system"])
    sets = dict(by(mass, "test_set"))
    figure, grid = panel_grid(plots, len(sets), 2)
    for (summed, per_token), (name, of_set) in zip(grid, sets.items(), strict=True):
        for system, rows in by(of_set.sort_values("beam"), "system"):
            band(summed, looks[system], rows, "mass")
            band(per_token, looks[system], rows.filter(regex="beam|token"), "top1_per_token")
            dashed_band(per_token, looks[system], rows, "rest_per_token")
        summed.set(
            title=sweep_title(name, of_set), ylabel="Accumulated probability", ylim=(0, None)
        )
        per_token.set(
            title="Top-1 (solid) and the rest (dashed)", ylabel="Log-probability per token"
        )
        beam_axis(summed)
        beam_axis(per_token)
    legend(figure, system_keys(looks))
    return figure


def log_mass_figure(tables: Tables, plots: Plots) -> Figure:
    """The mean of each sentence's logarithm, against the beam and against its length."""
    mass, lengths = tables["mass"], dict(by(tables["mass_lengths"], "test_set"))
    figure, panels = paired_panels(mass, plots)
    for by_beam, by_length, look, rows in panels:
        band(by_beam, look, rows, "log_mass")
        by_beam.set_ylabel("Mean logarithm of the mass")
        if (of_set := lengths.get(rows["test_set"].iloc[0])) is not None:
            own = of_set[of_set["system"] == rows["system"].iloc[0]]
            band(by_length, look, own.assign(place=range(len(own))), "log_mass", against="place")
            by_length.set_xticks(range(len(own)), own["length"].str.removesuffix(" words"))
            by_length.set(title=f"At K={own['beam'].iloc[0]}", xlabel="Words in the source")
    legend(figure, system_keys(looks_for(mass["system"])))
    return figure
