"""The probability that a beam holds."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from lexmap.analysis.tables import Tables, by
from lexmap.errors import LexmapError
from lexmap.io.files import StrPath
from lexmap.study.config.analysis import Plots
from lexmap.study.report.names import model_name, SYNTHETIC, sweep_title, system_name
from lexmap.study.report.panels import (
    DASHED,
    ROW_LINES,
    band,
    beam_axis,
    blank,
    legend,
    line_key,
    log_ticks,
    one_panel_each,
    panel_grid,
    system_keys,
)
from lexmap.study.report.style import GREY, looks_for, save, styled


def mass_figure(tables: Tables, plots: Plots) -> Figure:
    """Figure 4."""
    mass = tables["mass"]
    looks = looks_for(mass["system"])
    sets = dict(by(mass, "test_set"))
    figure, grid = panel_grid(plots, len(sets), 2)
    for (summed, per_token), (name, of_set) in zip(grid, sets.items(), strict=True):
        for system, rows in by(of_set.sort_values("beam"), "system"):
            band(summed, looks[system], rows, "mass")
            logprobs = rows.filter(regex="beam|per_token")
            band(per_token, looks[system], logprobs, "top1_per_token")
            look = looks[system] | DASHED | {"markerfacecolor": "white"}
            band(per_token, look, logprobs, "rest_per_token")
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
