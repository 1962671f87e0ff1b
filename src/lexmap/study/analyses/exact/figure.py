"""The exact answers against beam size."""

from matplotlib.figure import Figure

from lexmap.analysis.tables import Tables
from lexmap.study.config.analysis import Plots
from lexmap.study.report.panels import (
    DASHED,
    band,
    dashed_band,
    legend,
    line_key,
    paired_panels,
    system_keys,
)
from lexmap.study.report.style import looks_for


def exact_figure(tables: Tables, plots: Plots) -> Figure:
    figure, curves = paired_panels(tables["exact_mass"].merge(tables["rescoring"]), plots)
    for share, missed, look, rows in curves:
        band(share, look, rows, "exact_share", 100)
        dashed_band(share, look, rows, "share", 100)
        band(missed, look, rows, "top1_missed", 100)
        dashed_band(missed, look, rows, "missed", 100)
        share.set_ylabel("Held by the beam (%)")
        share.legend(
            handles=[line_key("By Eq. 1"), line_key("By LexMAP's score", **DASHED)],
            loc="lower right",
        )
        missed.set_ylabel("Missed by the score (%)")
        missed.legend(handles=[line_key("Top-1"), line_key("The whole list", **DASHED)])
    for axes in figure.axes:
        axes.set_ylim(0, None)
    if len(looks := looks_for(tables["exact_mass"]["system"])) > 1:
        legend(figure, system_keys(looks))
    return figure


def errors_figure(tables: Tables, plots: Plots) -> Figure:
    figure, curves = paired_panels(tables["search_errors"], plots)
    for missed, length, look, rows in curves:
        dashed_band(missed, look, rows, "missed_at_most", 100)
        band(missed, look, rows, "missed", 100)
        dashed_band(length, look, rows, "optimum_length")
        band(length, look, rows, "length")
        missed.set_ylabel("Optimum missed (%)")
        length.set(title="Dashed: the optimum", ylabel="Length ratio")
    keys = system_keys(looks_for(tables["search_errors"]["system"]))
    legend(figure, [*keys, line_key("Left: at most", **DASHED)])
    return figure
