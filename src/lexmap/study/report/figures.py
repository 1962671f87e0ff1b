"""The paper's figures and the training curves. They read nothing but tables."""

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
from lexmap.study.analyses.exact.figure import diversity_figure, errors_figure, exact_figure
from lexmap.study.analyses.graph.figure import graph_figure
from lexmap.study.analyses.tradeoff.figure import tradeoff_figure
from lexmap.study.config.analysis import Plots
from lexmap.study.report.names import MODELS, SELECTIONS, SYNTHETIC, sweep_title, system_name
from lexmap.study.report.panels import (
    DASHED,
    ROW_LINES,
    SWEPT,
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
from lexmap.study.report.style import GREY, LOOKS, save, styled


def reranking_figure(sweep: pd.DataFrame, plots: Plots) -> Figure:
    """Figure 1. All panels of a row share their scale, except the oracle's."""
    sets = dict(by(sweep.sort_values("beam", kind="stable"), "test_set"))
    selections = [name for name in SELECTIONS if name in set(sweep["selection"])]
    figure = blank(plots, len(sets) * (ROW_LINES + 2))
    parts = figure.subfigures(len(sets), squeeze=False).flat
    for part, (name, of_set) in zip(parts, sets.items(), strict=True):
        part.suptitle(sweep_title(name, of_set))
        row = part.subplots(1, len(selections), squeeze=False)[0]
        for axes, selection in zip(row, selections, strict=True):
            for system, rows in by(of_set, "system"):
                top, chosen = (rows[rows["selection"] == each] for each in ("top1", selection))
                axes.plot(chosen["beam"], chosen["bleu"], **LOOKS[system])
                if selection != "top1":
                    axes.plot(top["beam"], top["bleu"], color=LOOKS[system]["color"], **DASHED)
            axes.set_title(SELECTIONS[selection].replace(" ", "\n", 1))
            beam_axis(axes, 4)
            if selection == "oracle":
                axes.set_facecolor("#f4f4f4")
            elif selection != "top1":
                axes.sharey(row[0])
                axes.tick_params(labelleft=False)
        shared = of_set[of_set["selection"] != "oracle"]["bleu"]
        margin = max(0.08 * (shared.max() - shared.min()), 0.25)
        row[0].set_ylim(shared.min() - margin, shared.max() + margin)
        row[0].set_ylabel("BLEU")
    legend(figure, [*system_keys(), line_key("Top-1, for comparison", **DASHED)])
    return figure


def divergence_figure(divergence: pd.DataFrame, pair: str, plots: Plots) -> Figure:
    """Figures 2 and 3, for one language pair."""
    sets = dict(by(divergence[divergence["pair"] == pair], "test_set"))
    figure, panels = one_panel_each(plots, len(sets))
    looks: dict[str, dict[str, Any]] = {
        system: {"facecolor": LOOKS[system]["color"], "edgecolor": "white", "linewidth": 0}
        for system in SWEPT
    }
    looks["gbs"]["hatch"] = "/////"
    for axes, (name, of_set) in zip(panels, sets.items(), strict=True):
        for i, (system, rows) in enumerate(by(of_set, "system")):
            width = rows["end"] - rows["start"]
            middles = rows["start"] + width * (0.29 + 0.42 * i)
            axes.bar(middles, rows["share"].fillna(0), 0.42 * width, **looks[system])
            axes.vlines(middles, rows["low"], rows["high"], color="black", linewidth=0.6)
        axes.set(title=f"{name} ({pair}, K={of_set['beam'].iloc[0]})", xlim=(0, 1), ylim=(0, None))
        axes.set(xlabel="First difference, as a share of the length", ylabel="Pairs of candidates")
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend(figure, [Patch(label=system_name(system), **looks[system]) for system in SWEPT])
    return figure


def mass_figure(mass: pd.DataFrame, plots: Plots) -> Figure:
    """Figure 4."""
    sets = dict(by(mass, "test_set"))
    figure, grid = panel_grid(plots, len(sets), 2)
    for (summed, per_token), (name, of_set) in zip(grid, sets.items(), strict=True):
        for system, rows in by(of_set.sort_values("beam"), "system"):
            band(summed, system, rows, "mass")
            per_token.plot(rows["beam"], rows["top1_per_token"], **LOOKS[system])
            look = LOOKS[system] | DASHED | {"markerfacecolor": "white"}
            per_token.plot(rows["beam"], rows["rest_per_token"], **look)
        summed.set(
            title=sweep_title(name, of_set), ylabel="Accumulated probability", ylim=(0, None)
        )
        per_token.set(
            title="Top-1 (solid) and the rest (dashed)", ylabel="Log-probability per token"
        )
        beam_axis(summed)
        beam_axis(per_token)
    legend(figure, system_keys())
    return figure


def speed_figure(speed: pd.DataFrame, plots: Plots) -> Figure:
    """Table 3, drawn."""
    sets = dict(by(speed, "test_set"))
    figure, panels = one_panel_each(plots, len(sets))
    for axes, (name, of_set) in zip(panels, sets.items(), strict=True):
        for system, rows in by(of_set.sort_values("beam"), "system"):
            band(axes, system, rows, "seconds_per_sentence", 1000)
        axes.set(title=sweep_title(name, of_set), ylabel="Milliseconds per sentence")
        beam_axis(axes)
        axes.set_yscale("log")
        log_ticks(axes.yaxis)
    legend(figure, system_keys())
    return figure


def training_figure(training: pd.DataFrame, plots: Plots) -> Figure:
    """Loss and validation BLEU. Each seed is a line of its own."""
    pairs = dict(by(training, "pair"))
    figure, grid = panel_grid(plots, len(pairs), 2)
    for (loss, bleu), (pair, of_pair) in zip(grid, pairs.items(), strict=True):
        for model, of_model in by(of_pair, "model"):
            look = LOOKS[model]
            for _, rows in by(of_model, "seed"):
                trained, valid = rows.dropna(subset="loss"), rows.dropna(subset="valid_bleu")
                loss.plot(trained["update"], trained["loss"], color=look["color"], **DASHED)
                loss.plot(valid["update"], valid["valid_loss"], **look)
                bleu.plot(valid["update"], valid["valid_bleu"], **look)
        loss.set(title=pair, ylabel="Loss", ylim=(0, None))
        bleu.set(title=pair, ylabel="Validation BLEU", ylim=(0, None))
        for axes in (loss, bleu):
            axes.set(xlabel="Update", xlim=(0, None))
            axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    models = [Line2D([], [], label=MODELS[m], **LOOKS[m]) for m in dict.fromkeys(training["model"])]
    legend(figure, [*models, line_key("Validation"), line_key("Training", **DASHED)])
    return figure


def _build(name: str, tables: Tables, plots: Plots) -> Figure:
    kind, _, which = name.partition("_")
    match kind:
        case "reranking":
            return reranking_figure(tables["sweep"], plots)
        case "divergence":
            return divergence_figure(tables["divergence"], which, plots)
        case "mass":
            return mass_figure(tables["mass"], plots)
        case "speed":
            return speed_figure(tables["speed"], plots)
        case "training":
            return training_figure(tables["training"], plots)
        case "exact":
            return exact_figure(tables["exact_mass"], tables["rescoring"], plots)
        case "errors":
            return errors_figure(tables["search_errors"], plots)
        case "diversity":
            return diversity_figure(tables["diversity"], plots)
        case "tradeoff":
            return tradeoff_figure(tables["tradeoff"], which, plots)
        case "graph":
            return graph_figure(tables, which, plots)
    raise LexmapError(f"there is no figure called {name}")


def draw(
    name: str, tables: Tables, paths: Iterable[StrPath], plots: Plots, synthetic: bool
) -> Figure:
    """Save a figure. Some names end in a pair or a set, as `divergence_en-de` does."""
    with styled(plots):
        figure = _build(name, tables, plots)
        if synthetic:
            figure.supxlabel(SYNTHETIC, color=GREY, fontsize=plots.font_size - 1)
        save(figure, paths)
    return figure
