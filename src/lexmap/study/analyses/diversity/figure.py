"""The diversity of the lists against beam size."""

from matplotlib.figure import Figure

from lexmap.analysis.tables import Tables
from lexmap.study.config.analysis import Plots
from lexmap.study.report.panels import (
    band,
    legend,
    paired_panels,
    system_keys,
)
from lexmap.study.report.style import looks_for


def diversity_figure(tables: Tables, plots: Plots) -> Figure:
    figure, curves = paired_panels(tables["diversity"], plots)
    for distinct, bleu, look, rows in curves:
        band(distinct, look, rows, "distinct_4", 100)
        band(bleu, look, rows, "self_bleu")
        distinct.set_ylabel("Distinct 4-grams (%)")
        bleu.set(title="Lower is more varied", ylabel="Self-BLEU")
    for axes in figure.axes[::2]:
        axes.set_ylim(0, None)
    legend(figure, system_keys(looks_for(tables["diversity"]["system"])))
    return figure
