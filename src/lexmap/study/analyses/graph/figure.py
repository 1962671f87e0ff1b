"""One sentence's graph, drawn from top to bottom, with the path that LexMAP chose."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from lexmap.analysis.tables import Tables, records
from lexmap.study.config.analysis import Plots
from lexmap.study.report.style import BLUE, GREY, ORANGE, Lettering

# Across the figure, from 0 to 1: arcs, then the vertices, their numbers, and their words.
_VERTICES, _WORDS = 0.2, 0.26
_CELL, _BAR, _PATH_BAR, _TERM_BAR = "#f5f5f5", "#dedede", "#bfe0f5", "#f9dc9c"


def shown_vertices(words: pd.DataFrame, limit: int) -> list[int]:
    """The whole path, and the other vertices that are likeliest to be passed, up to `limit`."""
    vertices = words.groupby("vertex")[["on_path", "reach"]].max()
    ranked = vertices.sort_values(["on_path", "reach"], ascending=False, kind="stable")
    return sorted(ranked.index[: max(limit, int(vertices["on_path"].sum()))])


def _draw_links(axes: Axes, links: pd.DataFrame, rows: Mapping[int, int]) -> None:
    shown = [link for link in records(links) if link["start"] in rows and link["end"] in rows]
    shown.sort(key=lambda link: link["on_path"])
    longest = max((rows[link["end"]] - rows[link["start"]] for link in shown), default=1)
    angles = np.linspace(0, np.pi, 40)
    arcs = []
    for link in shown:
        start, span = rows[link["start"]], rows[link["end"]] - rows[link["start"]]
        bulge = 0.97 * _VERTICES * (span / max(longest, 6)) ** 0.8
        x, y = _VERTICES - bulge * np.sin(angles), start + span * (1 - np.cos(angles)) / 2
        arcs.append(np.column_stack([x, y]))
    colors = [BLUE if link["on_path"] else "#b5b5b5" for link in shown]
    widths = [(0.9 if link["on_path"] else 0.3) + 1.8 * link["probability"] for link in shown]
    axes.add_collection(LineCollection(arcs, colors=colors, linewidths=widths))


def _draw_words(
    axes: Axes, vertices: Sequence[Sequence[Mapping[str, Any]]], lettering: Lettering, plots: Plots
) -> None:
    width = (1 - _WORDS) / max(map(len, vertices))
    size = plots.font_size - 1
    # In points. The probability and the margins take about as much as four letters are high.
    room = max(width * plots.width * 72 - 4 * size, size)
    boxes = []
    for row, words in enumerate(vertices):
        for column, word in enumerate(words):
            left, full = _WORDS + column * width, 0.96 * width
            known = not np.isnan(word["probability"])
            fill = _TERM_BAR if word["in_term"] else _PATH_BAR if word["on_path"] else _BAR
            bar = full * word["probability"] if known else 0
            for length, color in ((full, _CELL), (bar, fill)):
                boxes.append(Rectangle((left, row - 0.42), length, 0.84, fc=color, linewidth=0))
            if word["on_path"]:
                edge, line = (ORANGE, 1.8) if word["in_term"] else (BLUE, 0.7)
                boxes.append(
                    Rectangle((left, row - 0.42), full, 0.84, fill=False, ec=edge, lw=line)
                )
            text = lettering.legible(word["token"])
            fitted = size * room / max(lettering.width(text, size), room)
            look: dict[str, Any] = {"va": "center", "color": "black" if word["on_path"] else GREY}
            axes.text(left + 0.006, row, text, size=fitted, family=lettering.families, **look)
            if known:
                probability = f"{word['probability']:.2f}"
                axes.text(left + full - 0.006, row, probability, size=size - 1, ha="right", **look)
    axes.add_collection(PatchCollection(boxes, match_original=True, clip_on=False))


def _heading(sentence: Mapping[str, Any], lettering: Lettering, plots: Plots) -> list[str]:
    """Lines in a script that no installed font has are left out. The page still shows them."""
    terms = ", ".join(target for _, target in json.loads(sentence["terms_json"]))
    texts = {"Source": sentence["source"], "Terms": terms, "LexMAP": sentence["text"]}
    lines = []
    for label, text in texts.items():
        if text and lettering.can_draw(text):
            line = f"{label}: {text}"
            share = 0.92 * plots.width * 72 / lettering.width(line, plots.font_size)
            lines += textwrap.wrap(line, int(share * len(line)))
    return lines


def graph_figure(tables: Tables, plots: Plots, test_set: str) -> Figure:
    sentences, words, links = (
        tables[name][tables[name]["test_set"] == test_set]
        for name in ("graphs", "graph_words", "graph_links")
    )
    if sentences.empty:
        figure = Figure(figsize=(plots.width, 8 * plots.font_size / 72))
        figure.text(0.5, 0.6, f"No sentence of {test_set} has a graph to show.", ha="center")
        return figure
    sentence = records(sentences)[0]
    rows = {vertex: row for row, vertex in enumerate(shown_vertices(words, plots.graph_vertices))}
    vertices = [records(words[words["vertex"] == vertex]) for vertex in rows]
    tokens = [word["token"] for vertex in vertices for word in vertex]
    lettering = Lettering([*tokens, sentence["source"], sentence["text"], sentence["terms_json"]])
    heading = _heading(sentence, lettering, plots)
    if not lettering.can_draw("".join(tokens)):
        heading.append("A code point stands for a character that no installed font has.")
    if len(rows) < sentence["vertices"]:
        heading.append(
            f"Only the path and the likeliest of {sentence['vertices']} vertices are shown."
        )

    height = (1.45 * len(rows) + 1.3 * len(heading) + 6) * plots.font_size / 72
    figure = Figure(figsize=(plots.width, height), layout="constrained")
    axes = figure.subplots()
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.4, -0.6))
    axes.set_axis_off()
    axes.set_title("\n".join(heading), loc="left", family=lettering.families, linespacing=1.3)
    _draw_links(axes, links, rows)
    fills = [BLUE if any(word["on_path"] for word in vertex) else "white" for vertex in vertices]
    edges = [BLUE if fill == BLUE else GREY for fill in fills]
    axes.scatter([_VERTICES] * len(rows), range(len(rows)), 16, fills, ec=edges, lw=0.6, zorder=3)
    for vertex, row in rows.items():
        size = plots.font_size - 2
        axes.text(_WORDS - 0.015, row, str(vertex), size=size, ha="right", va="center", color=GREY)
    _draw_words(axes, vertices, lettering, plots)
    for text in axes.texts:
        text.set_in_layout(False)
    keys = [
        Line2D([], [], color=BLUE, linewidth=2, marker="o", markersize=4.5, label="LexMAP's path"),
        Line2D([], [], color="#b5b5b5", label="Other links"),
        Patch(facecolor=_PATH_BAR, edgecolor=BLUE, linewidth=0.7, label="Chosen token"),
        Patch(facecolor=_TERM_BAR, edgecolor=ORANGE, linewidth=1.8, label="Part of a term"),
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys))
    return figure
