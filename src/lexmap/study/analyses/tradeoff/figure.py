"""Every system's quality against its time per sentence, with its name beside its point."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Bbox

from lexmap.analysis.tables import Tables, records
from lexmap.registry import METRICS
from lexmap.study.analyses.tradeoff.table import standing
from lexmap.study.config.analysis import Plots
from lexmap.study.report.names import model_name, system_name
from lexmap.study.report.panels import DASHED, ROW_LINES, blank, legend, log_ticks
from lexmap.study.report.style import GREY, Lettering, model_looks

Record = Mapping[str, Any]

_SHAPES = {1: "^", 0: "o", -1: "v"}
_MARKER = 5.5  # In points, as are all distances here.
# Where a name may stand, best first: how far from its point, and in which direction.
_PLACES = [
    (distance, math.radians(angle))
    for distance in (5, 12, 20, 30, 42, 56)
    for angle in (0, 180, 45, -45, 135, -135, 90, -90, 22, -22, 158, -158)
]


def tradeoff_figure(tables: Tables, plots: Plots, name: str) -> Figure:
    tradeoff = tables["tradeoff"]
    looks = model_looks(tradeoff["model"])
    tradeoff = tradeoff.assign(color=[looks[model]["color"] for model in tradeoff["model"]])
    rows = records(tradeoff[tradeoff["test_set"] == name])
    baseline = next(row for row in rows if row["system"] == row["baseline"])
    figure = blank(plots, 2 * (ROW_LINES + len(rows) // 2))
    panels = dict(zip(("bleu", "chrf"), figure.subplots(2, sharex=True), strict=True))
    for metric, axes in panels.items():
        axes.axhline(baseline[metric], color=GREY, zorder=1, **DASHED)
        for row in rows:
            _point(axes, row, metric)
        axes.set(xscale="log", ylabel=METRICS[metric].label)
        axes.margins(x=0.1)
    panels["bleu"].set_title(name)
    panels["chrf"].set_xlabel("Milliseconds per sentence")
    log_ticks(panels["chrf"].xaxis)
    _legend(figure, rows, system_name(baseline["system"]))
    figure.draw_without_rendering()  # Names are placed on the page, so it must be laid out.
    for metric, axes in panels.items():
        _name_points(axes, rows, metric, plots.font_size - 1)
    return figure


def _breaks_terms(row: Record) -> bool:
    return row["coverage"] < 100 or row.get("forbidden", 0) > 0


def _point(axes: Axes, row: Record, metric: str) -> None:
    color, x, y = row["color"], row["milliseconds"], row[metric]
    thin: dict[str, Any] = {"color": color, "linewidth": 0.5, "alpha": 0.35}
    axes.vlines(x, row[f"{metric}_low"], row[f"{metric}_high"], **thin)
    axes.hlines(y, row["milliseconds_low"], row["milliseconds_high"], **thin)
    face, shape = "white" if _breaks_terms(row) else color, _SHAPES[standing(row, metric)]
    axes.plot(x, y, marker=shape, markersize=_MARKER, color=color, markerfacecolor=face, zorder=4)


def _legend(figure: Figure, rows: Sequence[Record], baseline: str) -> None:
    def key(label: str, shape: str, face: str = GREY) -> Line2D:
        look: dict[str, Any] = {"marker": shape, "markersize": _MARKER, "markerfacecolor": face}
        return Line2D([], [], linestyle="", color=GREY, label=label, **look)

    keys = [
        *(
            Patch(color=color, label=model_name(model))
            for model, color in {r["model"]: r["color"] for r in rows}.items()
        ),
        key(f"Significantly above {baseline}", _SHAPES[1]),
        key(f"Significantly below {baseline}", _SHAPES[-1]),
        key("No significant difference", _SHAPES[0]),
    ]
    if any(map(_breaks_terms, rows)):
        keys.append(key("Hollow: breaks some constraints", _SHAPES[0], "white"))
    legend(figure, keys, most_columns=3)


def _name_points(axes: Axes, rows: Sequence[Record], metric: str, size: float) -> None:
    """Give each name the nearest free place. A name that has to stand off gets a line."""
    to_points = 72 / axes.figure.dpi
    values = [(row["milliseconds"], row[metric]) for row in rows]
    centres = axes.transData.transform(values) * to_points
    frame = Bbox(axes.bbox.get_points() * to_points)
    taken = [Bbox([centre, centre]).padded(_MARKER / 2 + 0.5) for centre in centres]
    names = [system_name(row["system"]) for row in rows]
    lettering = Lettering(names)
    crowding = (np.linalg.norm(centres - centres[:, None], axis=2) < 4 * size).sum(1)
    for i in np.argsort(-crowding, kind="stable").tolist():
        half = np.array([lettering.width(names[i], size) / 2 + 1, 0.6 * size])
        options: list[Any] = []
        for distance, angle in _PLACES:
            direction = np.array([math.cos(angle), math.sin(angle)])
            edge = centres[i] + distance * direction
            middle = edge + half * np.sign(direction.round(1))
            box = Bbox([middle - half, middle + half])
            outside = not all(frame.contains(*corner) for corner in box.get_points())
            along = np.linspace(centres[i] + 5 * direction, edge, distance // 3 + 1)
            crossed = sum(other.count_contains(along) > 0 for other in taken)
            cost = 1000 * outside + 100 * box.count_overlaps(taken) + 15 * crossed + distance
            options.append((cost, len(options), box, middle, along))
        _, place, box, middle, along = min(options, key=lambda option: option[:2])
        taken += [box, *(Bbox([dot, dot]).padded(1) for dot in along)]
        offset = {"xy": values[i], "textcoords": "offset points", "in_layout": False}
        axes.annotate(
            names[i], xytext=middle - centres[i], ha="center", va="center", size=size, zorder=5,
            bbox={"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.3}, **offset,
        )  # fmt: skip
        if _PLACES[place][0] > _PLACES[0][0]:
            line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0}
            axes.annotate("", xytext=along[-1] - centres[i], arrowprops=line, **offset)
