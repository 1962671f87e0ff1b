"""BLEU against beam size."""

import pandas as pd
from matplotlib.figure import Figure

from lexmap.analysis.tables import Tables, by
from lexmap.study.analyses.sweep.report import selection_name
from lexmap.study.config.analysis import Plots
from lexmap.study.report.names import sweep_title
from lexmap.study.report.panels import (
    DASHED,
    ROW_LINES,
    band,
    beam_axis,
    blank,
    legend,
    line_key,
    panel_grid,
    system_keys,
)
from lexmap.study.report.style import looks_for

_LENGTH = "length_ratio"
_MEASURES = {"bleu": "BLEU", "chrf": "chrF", _LENGTH: "length ratio"}


def reranking_figure(tables: Tables, plots: Plots, *controls: str) -> Figure:
    """Figure 1. All panels of a row share their scale, except the oracle's."""
    sweep = tables["sweep"][~tables["sweep"]["system"].isin(controls)]
    looks = looks_for(sweep["system"])
    sets = dict(by(sweep.sort_values("beam", kind="stable"), "test_set"))
    selections = list(dict.fromkeys(sweep["selection"]))
    step = 0.02 * (sweep["beam"].max() - sweep["beam"].min())  # Keeps the systems' lines apart.
    figure = blank(plots, len(sets) * (ROW_LINES + 2))
    parts = figure.subfigures(len(sets), squeeze=False).flat
    for part, (name, of_set) in zip(parts, sets.items(), strict=True):
        part.suptitle(sweep_title(name, of_set))
        row = part.subplots(1, len(selections), squeeze=False)[0]
        for axes, selection in zip(row, selections, strict=True):
            for system, rows in by(of_set, "system"):
                top, chosen = (rows[rows["selection"] == each] for each in ("top1", selection))
                band(axes, looks[system], chosen, "bleu")
                if "bleu_std" in chosen:  # The band is then the spread over seeds.
                    aside = step * (list(looks).index(system) - (len(looks) - 1) / 2)
                    thin = {"color": looks[system]["color"], "linewidth": 0.6}
                    axes.vlines(chosen["beam"] + aside, chosen["low"], chosen["high"], **thin)
                if selection != "top1":
                    axes.plot(top["beam"], top["bleu"], color=looks[system]["color"], **DASHED)
            axes.set_title(selection_name(selection).replace(" ", "\n", 1))
            beam_axis(axes, 4)
            if selection == "oracle":
                axes.set_facecolor("#f4f4f4")
            elif selection != "top1":
                axes.sharey(row[0])
                axes.tick_params(labelleft=False)
        fair = of_set[of_set["selection"] != "oracle"]
        spread = [fair["bleu"] + side * fair.get("bleu_std", 0) for side in (-1, 1)]
        shared = pd.concat([*spread, *(fair[end] for end in ("low", "high") if end in fair)])
        margin = max(0.08 * (shared.max() - shared.min()), 0.25)
        row[0].set_ylim(shared.min() - margin, shared.max() + margin)
        row[0].set_ylabel("BLEU")
    legend(figure, [*system_keys(looks), line_key("Top-1, for comparison", **DASHED)])
    return figure


def degradation_figure(tables: Tables, plots: Plots) -> Figure:
    """What becomes of the best hypothesis as the beam grows, from its value at the smallest."""
    sweep, keys = tables["sweep"], ["test_set", "system", "beam"]
    top = sweep[sweep["selection"] == "top1"].merge(tables["sweep_lengths"][[*keys, _LENGTH]])
    looks, sets = looks_for(top["system"]), dict(by(top, "test_set"))
    figure, grid = panel_grid(plots, len(sets), len(_MEASURES))
    for panels, (name, of_set) in zip(grid, sets.items(), strict=True):
        panels[1].set_title(sweep_title(name, of_set))
        for axes, (column, label) in zip(panels, _MEASURES.items(), strict=True):
            for system, rows in by(of_set.sort_values("beam", kind="stable"), "system"):
                axes.plot(rows["beam"], rows[column] - rows[column].iloc[0], **looks[system])
            axes.set_ylabel(f"Change in {label}")
            beam_axis(axes, 4)
    legend(figure, system_keys(looks))
    return figure
