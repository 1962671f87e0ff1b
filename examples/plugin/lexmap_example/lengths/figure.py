"""A panel for each set."""

from matplotlib.figure import Figure

from lexmap.analysis.tables import Tables, by
from lexmap.study.config.analysis import Plots
from lexmap.study.report.panels import band, beam_axis, legend, one_panel_each, system_keys
from lexmap.study.report.style import looks_for


def length_figure(tables: Tables, plots: Plots) -> Figure:
    sets, looks = dict(by(tables["lengths"], "test_set")), looks_for(tables["lengths"]["system"])
    figure, panels = one_panel_each(plots, len(sets))
    for axes, (name, of_set) in zip(panels, sets.items(), strict=True):
        for system, rows in by(of_set, "system"):
            band(axes, looks[system], rows, "length_ratio")
        axes.set(title=name, ylabel="Length ratio")
        beam_axis(axes)
    legend(figure, system_keys(looks))
    return figure
