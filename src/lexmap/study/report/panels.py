"""The parts that figures are built from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from lexmap.analysis.tables import by
from lexmap.study.config.analysis import Plots
from lexmap.study.report.names import sweep_title, system_name
from lexmap.study.report.style import GREY, looks_for

# Lines of text that a row of panels is high, so that larger type gets a taller figure.
ROW_LINES = 18
DASHED: dict[str, Any] = {"linestyle": (0, (3, 2)), "linewidth": 0.9}


def blank(plots: Plots, lines: int, share: float = 1) -> Figure:
    """Room for `lines` of text and a legend, across `share` of the text's width."""
    height = (lines + 5) * plots.font_size / 72
    return Figure(figsize=(plots.width * share, height), layout="constrained")


def panel_grid(plots: Plots, rows: int, columns: int, share: float = 1) -> tuple[Figure, Any]:
    """A figure and its (rows, columns) array of axes."""
    figure = blank(plots, rows * ROW_LINES, share)
    return figure, figure.subplots(rows, columns, squeeze=False)


def one_panel_each(plots: Plots, count: int) -> tuple[Figure, list[Axes]]:
    """Two panels a row. A lone panel is narrower than the text."""
    columns = min(count, 2)
    figure, grid = panel_grid(plots, -(-count // columns), columns, 0.7 if count == 1 else 1)
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, list(grid.flat[:count])


def legend(figure: Figure, handles: Sequence[Artist], most_columns: int = 4) -> None:
    """In as many columns as fit. Each row after the second makes the figure taller."""
    for columns in range(min(len(handles), most_columns), 0, -1):
        made = figure.legend(handles=handles, loc="outside upper center", ncols=columns)
        if columns == 1 or made.get_window_extent().width < figure.bbox.width:
            break
        made.remove()
    rows, inches = -(-len(handles) // columns), made.get_window_extent().height / figure.dpi
    figure.set_figheight(figure.get_figheight() + inches * max(0, rows - 2) / rows)


def system_keys(looks: Mapping[str, Mapping[str, Any]]) -> list[Artist]:
    return [Line2D([], [], label=system_name(system), **look) for system, look in looks.items()]


def line_key(label: str, **look: Any) -> Line2D:
    return Line2D([], [], color=GREY, label=label, **look)


def beam_axis(axes: Axes, ticks: int = 8) -> None:
    axes.set_xlabel("Beam size")
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=True))


def log_ticks(axis: Axis) -> None:
    """Plain numbers on a logarithmic axis, as many as its range has room for."""
    low, high = axis.get_view_interval()
    subs = (1,) if high > 300 * low else (1, 2, 5) if high > 5 * low else range(1, 10)
    axis.set_major_locator(LogLocator(subs=tuple(subs)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def band(
    axes: Axes,
    look: Mapping[str, Any],
    rows: pd.DataFrame,
    column: str,
    scale: float = 1,
    against: str = "beam",
) -> None:
    """A curve over a band: its spread if there are several seeds, or else any interval it has."""
    values, shade = scale * rows[column], {"color": look["color"], "alpha": 0.15, "linewidth": 0}
    if f"{column}_std" in rows:
        spread = scale * rows[f"{column}_std"]
        axes.fill_between(rows[against], values - spread, values + spread, **shade)
    elif (start := f"{column}_" if f"{column}_low" in rows else "") or "low" in rows:
        low, high = scale * rows[f"{start}low"], scale * rows[f"{start}high"]
        axes.fill_between(rows[against], low, high, **shade)
    axes.plot(rows[against], values, **look)


def dashed_band(
    axes: Axes, look: Mapping[str, Any], rows: pd.DataFrame, column: str, scale: float = 1
) -> None:
    """A second curve of a system, which shows its spread but no interval."""
    own = rows.filter(["beam", column, f"{column}_std"])
    band(axes, {**look, **DASHED, "markerfacecolor": "white"}, own, column, scale)


def paired_panels(
    frame: pd.DataFrame, plots: Plots
) -> tuple[Figure, Iterator[tuple[Axes, Axes, dict[str, Any], pd.DataFrame]]]:
    """Two panels for each set, and with them the look and the rows of each of its systems."""
    sets = dict(by(frame, "test_set"))
    looks = looks_for(frame["system"])
    figure, grid = panel_grid(plots, len(sets), 2)
    for (left, right), (name, of_set) in zip(grid, sets.items(), strict=True):
        left.set_title(sweep_title(name, of_set))
        beam_axis(left)
        beam_axis(right)
    return figure, (
        (left, right, looks[system], rows.sort_values("beam"))
        for (left, right), of_set in zip(grid, sets.values(), strict=True)
        for system, rows in by(of_set, "system")
    )
