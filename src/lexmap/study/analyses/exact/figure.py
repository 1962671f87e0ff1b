"""The exact answers and the diversity of the lists, against beam size."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lexmap.analysis.tables import by
from lexmap.study.config.analysis import Plots
from lexmap.study.report.names import sweep_title
from lexmap.study.report.panels import (
    DASHED,
    band,
    beam_axis,
    legend,
    line_key,
    look_of,
    panel_grid,
    system_keys,
)


def _rows(
    frame: pd.DataFrame, plots: Plots
) -> tuple[Figure, Iterator[tuple[Axes, Axes, str, pd.DataFrame]]]:
    """Two panels for each set, and with them each of its systems and their rows."""
    sets = dict(by(frame, "test_set"))
    figure, grid = panel_grid(plots, len(sets), 2)
    for (left, right), (name, of_set) in zip(grid, sets.items(), strict=True):
        left.set_title(sweep_title(name, of_set))
        beam_axis(left)
        beam_axis(right)
    return figure, (
        (left, right, system, rows.sort_values("beam"))
        for (left, right), of_set in zip(grid, sets.values(), strict=True)
        for system, rows in by(of_set, "system")
    )


def _dashed(axes: Axes, system: str, rows: pd.DataFrame, values: pd.Series) -> None:
    look: dict[str, Any] = look_of(system) | DASHED | {"markerfacecolor": "white"}
    axes.plot(rows["beam"], values, **look)


def _from_zero(panels: Iterable[Axes]) -> None:
    for axes in panels:
        axes.set_ylim(0, None)


def exact_figure(shares: pd.DataFrame, rescoring: pd.DataFrame, plots: Plots) -> Figure:
    figure, curves = _rows(shares.merge(rescoring), plots)
    for held, missed, system, rows in curves:
        band(held, system, rows, "exact_share", 100)
        _dashed(held, system, rows, 100 * rows["share"])
        band(missed, system, rows, "top1_missed", 100)
        _dashed(missed, system, rows, 100 * rows["missed"])
        held.set_ylabel("Held by the beam (%)")
        held.legend(
            handles=[line_key("By Eq. 1"), line_key("By LexMAP's score", **DASHED)],
            loc="lower right",
        )
        missed.set_ylabel("Missed by the score (%)")
        missed.legend(handles=[line_key("Top-1"), line_key("The whole list", **DASHED)])
    _from_zero(figure.axes)
    return figure


def errors_figure(errors: pd.DataFrame, plots: Plots) -> Figure:
    figure, curves = _rows(errors, plots)
    for missed, length, system, rows in curves:
        _dashed(missed, system, rows, 100 * rows["missed_at_most"])
        band(missed, system, rows, "missed", 100)
        _dashed(length, system, rows, rows["optimum_length"])
        band(length, system, rows, "length")
        missed.set_ylabel("Optimum missed (%)")
        length.set(title="Dashed: the optimum", ylabel="Length ratio")
    keys = system_keys(dict.fromkeys(errors["system"]))
    legend(figure, [*keys, line_key("Left: at most", **DASHED)])
    return figure


def diversity_figure(diversity: pd.DataFrame, plots: Plots) -> Figure:
    figure, curves = _rows(diversity, plots)
    for distinct, bleu, system, rows in curves:
        band(distinct, system, rows, "distinct_4", 100)
        band(bleu, system, rows, "self_bleu")
        distinct.set_ylabel("Distinct 4-grams (%)")
        bleu.set(title="Lower is more varied", ylabel="Self-BLEU")
    _from_zero(figure.axes[::2])
    legend(figure, system_keys())
    return figure
