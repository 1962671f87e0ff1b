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
    system_keys,
)
from lexmap.study.report.style import looks_for


def reranking_figure(tables: Tables, plots: Plots) -> Figure:
    """Figure 1. All panels of a row share their scale, except the oracle's."""
    sweep = tables["sweep"]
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
