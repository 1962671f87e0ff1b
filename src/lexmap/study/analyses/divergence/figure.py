"""Where candidates differ."""

from itertools import cycle
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from lexmap.analysis.tables import Tables, by
from lexmap.study.config.analysis import Plots
from lexmap.study.report.names import system_name
from lexmap.study.report.panels import (
    band,
    legend,
    line_key,
    one_panel_each,
    panel_grid,
    system_keys,
)
from lexmap.study.report.style import GREY, looks_for

_KINDS = {"": "First differences", "edit_": "All edits"}


def divergence_figure(tables: Tables, plots: Plots, pair: str, systems: list[str]) -> Figure:
    """Figures 2 and 3, for one language pair."""
    divergence = tables["divergence"][tables["divergence"]["system"].isin(systems)]
    looks = looks_for(divergence["system"])
    sets = dict(by(divergence[divergence["pair"] == pair], "test_set"))
    figure, panels = one_panel_each(plots, len(sets))
    hatches = dict(zip(looks, cycle(["/////", "", "....."]), strict=False))
    bars: dict[str, dict[str, Any]] = {
        system: {"facecolor": look["color"], "edgecolor": "white", "hatch": hatches[system]}
        for system, look in looks.items()
    }
    for axes, (name, of_set) in zip(panels, sets.items(), strict=True):
        for i, (system, rows) in enumerate(by(of_set, "system")):
            width = rows["end"] - rows["start"]
            each = 0.84 / of_set["system"].nunique()
            middles, share = rows["start"] + width * (0.08 + each * (i + 0.5)), rows["share"]
            axes.bar(middles, share.fillna(0), each * width, linewidth=0, **bars[system])
            axes.vlines(middles, rows["low"], rows["high"], color="black", linewidth=0.6)
            half = each * width / 2
            axes.hlines(rows["shuffled"], middles - half, middles + half, GREY, linewidth=1.2)
            if (spread := rows.get("share_std")) is not None:
                axes.vlines(middles, share - spread, share + spread, color="black", linewidth=1.8)
        axes.set(title=f"{name} ({pair}, K={of_set['beam'].iloc[0]})", xlim=(0, 1), ylim=(0, None))
        axes.set(xlabel="First difference, as a share of the length", ylabel="Pairs of candidates")
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    keys = [Patch(label=system_name(system), **bars[system]) for system in bars]
    legend(figure, [*keys, line_key("By chance")])
    return figure


def edits_figure(tables: Tables, plots: Plots) -> Figure:
    """First differences and all edits, each less its share under the null."""
    divergence = tables["divergence"]
    looks = looks_for(divergence["system"])
    sets = dict(by(divergence, "test_set"))
    figure, grid = panel_grid(plots, len(sets), 2)
    for panels, (name, of_set) in zip(grid, sets.items(), strict=True):
        for axes, (kind, what) in zip(panels, _KINDS.items(), strict=True):
            for system, rows in by(of_set, "system"):
                ends = ("edit_share_low", "edit_share_high") if kind else ("low", "high")
                excess = rows[[f"{kind}share", *ends]].sub(rows[f"{kind}shuffled"], axis=0)
                excess = excess.set_axis(["excess", "low", "high"], axis=1)
                excess["middle"] = (rows["start"] + rows["end"]) / 2
                band(axes, looks[system], excess, "excess", 100, against="middle")
            axes.axhline(0, color=GREY, linewidth=0.6)
            axes.set(title=f"{what}: {name} (K={of_set['beam'].iloc[0]})", xlim=(0, 1))
            axes.set(xlabel="Position, as a share of the length", ylabel="Points above chance")
    legend(figure, system_keys(looks))
    return figure
