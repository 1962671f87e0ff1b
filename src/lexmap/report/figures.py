"""The paper's figures and the training curves. They read nothing but tables."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import (
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    PercentFormatter,
)

from lexmap.analysis.tables import Tables, by
from lexmap.config.analysis import Plots
from lexmap.errors import LexmapError
from lexmap.files import StrPath
from lexmap.report.graph import graph_figure
from lexmap.report.names import MODELS, SELECTIONS, SYNTHETIC, sweep_title, system_name
from lexmap.report.style import GREY, LOOKS, save, styled

# Lines of text that a row of panels is high, so that larger type gets a taller figure.
_ROW_LINES = 18
_SWEPT = ("gbs", "lexmap")
_DASHED: dict[str, Any] = {"linestyle": (0, (3, 2)), "linewidth": 0.9}


def _blank(plots: Plots, lines: int, share: float = 1) -> Figure:
    """Room for `lines` of text and a legend, across `share` of the text's width."""
    height = (lines + 5) * plots.font_size / 72
    return Figure(figsize=(plots.width * share, height), layout="constrained")


def _panels(plots: Plots, rows: int, columns: int, share: float = 1) -> tuple[Figure, Any]:
    """A figure and its (rows, columns) array of axes."""
    figure = _blank(plots, rows * _ROW_LINES, share)
    return figure, figure.subplots(rows, columns, squeeze=False)


def _one_panel_each(plots: Plots, count: int) -> tuple[Figure, list[Axes]]:
    """Two panels a row. A lone panel is narrower than the text."""
    columns = min(count, 2)
    figure, grid = _panels(plots, -(-count // columns), columns, 0.7 if count == 1 else 1)
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, list(grid.flat[:count])


def _legend(figure: Figure, handles: Sequence[Artist]) -> None:
    figure.legend(handles=handles, loc="outside upper center", ncols=len(handles))


def _system_keys() -> list[Artist]:
    return [Line2D([], [], label=system_name(system), **LOOKS[system]) for system in _SWEPT]


def _line_key(label: str, **look: Any) -> Line2D:
    return Line2D([], [], color=GREY, label=label, **look)


def _beam_axis(axes: Axes, ticks: int = 8) -> None:
    axes.set_xlabel("Beam size")
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=True))


def _log_axis(axes: Axes) -> None:
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    subs = (1,) if high > 300 * low else (1, 2, 5) if high > 5 * low else range(1, 10)
    axes.yaxis.set_major_locator(LogLocator(subs=tuple(subs)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())


def _band(axes: Axes, system: str, rows: pd.DataFrame, column: str, scale: float = 1) -> None:
    """A system's curve against beam size, over its interval."""
    look = LOOKS[system]
    low, high = scale * rows["low"], scale * rows["high"]
    axes.fill_between(rows["beam"], low, high, color=look["color"], alpha=0.15, linewidth=0)
    axes.plot(rows["beam"], scale * rows[column], **look)


def reranking_figure(sweep: pd.DataFrame, plots: Plots) -> Figure:
    """Figure 1. All panels of a row share their scale, except the oracle's."""
    sets = dict(by(sweep.sort_values("beam", kind="stable"), "test_set"))
    selections = [name for name in SELECTIONS if name in set(sweep["selection"])]
    figure = _blank(plots, len(sets) * (_ROW_LINES + 2))
    parts = figure.subfigures(len(sets), squeeze=False).flat
    for part, (name, of_set) in zip(parts, sets.items(), strict=True):
        part.suptitle(sweep_title(name, of_set))
        row = part.subplots(1, len(selections), squeeze=False)[0]
        for axes, selection in zip(row, selections, strict=True):
            for system, rows in by(of_set, "system"):
                top, chosen = (rows[rows["selection"] == each] for each in ("top1", selection))
                axes.plot(chosen["beam"], chosen["bleu"], **LOOKS[system])
                if selection != "top1":
                    axes.plot(top["beam"], top["bleu"], color=LOOKS[system]["color"], **_DASHED)
            axes.set_title(SELECTIONS[selection].replace(" ", "\n", 1))
            _beam_axis(axes, 4)
            if selection == "oracle":
                axes.set_facecolor("#f4f4f4")
            elif selection != "top1":
                axes.sharey(row[0])
                axes.tick_params(labelleft=False)
        shared = of_set[of_set["selection"] != "oracle"]["bleu"]
        margin = max(0.08 * (shared.max() - shared.min()), 0.25)
        row[0].set_ylim(shared.min() - margin, shared.max() + margin)
        row[0].set_ylabel("BLEU")
    _legend(figure, [*_system_keys(), _line_key("Top-1, for comparison", **_DASHED)])
    return figure


def divergence_figure(divergence: pd.DataFrame, pair: str, plots: Plots) -> Figure:
    """Figures 2 and 3, for one language pair."""
    sets = dict(by(divergence[divergence["pair"] == pair], "test_set"))
    figure, panels = _one_panel_each(plots, len(sets))
    looks: dict[str, dict[str, Any]] = {
        system: {"facecolor": LOOKS[system]["color"], "edgecolor": "white", "linewidth": 0}
        for system in _SWEPT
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
    _legend(figure, [Patch(label=system_name(system), **looks[system]) for system in _SWEPT])
    return figure


def mass_figure(mass: pd.DataFrame, plots: Plots) -> Figure:
    """Figure 4."""
    sets = dict(by(mass, "test_set"))
    figure, grid = _panels(plots, len(sets), 2)
    for (summed, per_token), (name, of_set) in zip(grid, sets.items(), strict=True):
        for system, rows in by(of_set.sort_values("beam"), "system"):
            _band(summed, system, rows, "mass")
            per_token.plot(rows["beam"], rows["top1_per_token"], **LOOKS[system])
            look = LOOKS[system] | _DASHED | {"markerfacecolor": "white"}
            per_token.plot(rows["beam"], rows["rest_per_token"], **look)
        summed.set(
            title=sweep_title(name, of_set), ylabel="Accumulated probability", ylim=(0, None)
        )
        per_token.set(
            title="Top-1 (solid) and the rest (dashed)", ylabel="Log-probability per token"
        )
        _beam_axis(summed)
        _beam_axis(per_token)
    _legend(figure, _system_keys())
    return figure


def speed_figure(speed: pd.DataFrame, plots: Plots) -> Figure:
    """Table 3, drawn."""
    sets = dict(by(speed, "test_set"))
    figure, panels = _one_panel_each(plots, len(sets))
    for axes, (name, of_set) in zip(panels, sets.items(), strict=True):
        for system, rows in by(of_set.sort_values("beam"), "system"):
            _band(axes, system, rows, "seconds_per_sentence", 1000)
        axes.set(title=sweep_title(name, of_set), ylabel="Milliseconds per sentence")
        _beam_axis(axes)
        _log_axis(axes)
    _legend(figure, _system_keys())
    return figure


def training_figure(training: pd.DataFrame, plots: Plots) -> Figure:
    """Loss and validation BLEU. Each seed is a line of its own."""
    pairs = dict(by(training, "pair"))
    figure, grid = _panels(plots, len(pairs), 2)
    for (loss, bleu), (pair, of_pair) in zip(grid, pairs.items(), strict=True):
        for model, of_model in by(of_pair, "model"):
            look = LOOKS[model]
            for _, rows in by(of_model, "seed"):
                trained, valid = rows.dropna(subset="loss"), rows.dropna(subset="valid_bleu")
                loss.plot(trained["update"], trained["loss"], color=look["color"], **_DASHED)
                loss.plot(valid["update"], valid["valid_loss"], **look)
                bleu.plot(valid["update"], valid["valid_bleu"], **look)
        loss.set(title=pair, ylabel="Loss", ylim=(0, None))
        bleu.set(title=pair, ylabel="Validation BLEU", ylim=(0, None))
        for axes in (loss, bleu):
            axes.set(xlabel="Update", xlim=(0, None))
            axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    models = [Line2D([], [], label=label, **LOOKS[model]) for model, label in MODELS.items()]
    _legend(figure, [*models, _line_key("Validation"), _line_key("Training", **_DASHED)])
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
