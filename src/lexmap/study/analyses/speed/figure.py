"""Decoding time against beam size."""

from matplotlib.figure import Figure

from lexmap.analysis.tables import Tables, by
from lexmap.study.config.analysis import Plots
from lexmap.study.report.names import sweep_title
from lexmap.study.report.panels import (
    band,
    beam_axis,
    legend,
    log_ticks,
    one_panel_each,
    system_keys,
)
from lexmap.study.report.style import looks_for


def speed_figure(tables: Tables, plots: Plots) -> Figure:
    """Table 3, drawn."""
    speed = tables["speed"]
    looks = looks_for(speed["system"])
    sets = dict(by(speed, "test_set"))
    figure, panels = one_panel_each(plots, len(sets))
    for axes, (name, of_set) in zip(panels, sets.items(), strict=True):
        for system, rows in by(of_set.sort_values("beam"), "system"):
            band(axes, looks[system], rows, "seconds_per_sentence", 1000)
        axes.set(title=sweep_title(name, of_set), ylabel="Milliseconds per sentence")
        beam_axis(axes)
        axes.set_yscale("log")
        log_ticks(axes.yaxis)
    legend(figure, system_keys(looks))
    return figure
