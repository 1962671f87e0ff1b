"""A table as a reader sees it, and how to write it in Markdown and in LaTeX."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import pandas as pd

from lexmap.analysis.tables import records
from lexmap.study.report.names import SYNTHETIC, interval, number


@dataclass(frozen=True)
class Cell:
    """`details`, such as an interval, are set smaller."""

    text: str
    details: tuple[str, ...] = ()
    bold: bool = False


Row = Sequence[Cell]


@dataclass(frozen=True)
class Display:
    """Rows in titled groups, where one without rows is a heading. All strings are plain text.

    The first `text_columns` align left.
    """

    title: str
    header: Sequence[str]
    groups: Sequence[tuple[str, Sequence[Row]]]
    notes: Sequence[str] = ()
    text_columns: int = 1

    def marked(self, synthetic: bool) -> "Display":
        return replace(self, notes=[SYNTHETIC, *self.notes]) if synthetic else self


def cells(*texts: object) -> list[Cell]:
    return [Cell(str(text)) for text in texts]


def spread(row: Mapping[str, Any], column: str, digits: int, scale: float = 1) -> str:
    """What follows a mean over seeds: its standard deviation, which is in `<column>_std`."""
    deviation = row.get(f"{column}_std", math.nan)
    return "" if math.isnan(deviation) else f" ± {number(scale * deviation, digits)}"


def mean(
    row: Mapping[str, Any], column: str, digits: int, scale: float = 1, unit: str = ""
) -> Cell:
    """A column's value, with its spread if there are several seeds."""
    value = number(scale * row[column], digits) + ("" if math.isnan(row[column]) else unit)
    return Cell(value + spread(row, column, digits, scale))


def estimated(row: Mapping[str, Any], column: str, digits: int, scale: float = 1) -> Cell:
    """A column's value over its interval, which is in `<column>_low` and `<column>_high`."""
    low, high = (scale * row[column + part] for part in ("_low", "_high"))
    return Cell(mean(row, column, digits, scale).text, (interval(low, high, digits),))


def beam_headings(frame: pd.DataFrame) -> list[str]:
    return [f"K={beam}" for beam in sorted(set(frame["beam"]))]


def across_beams(rows: pd.DataFrame, cell: Callable[[Mapping[str, Any]], Cell]) -> list[Cell]:
    return list(map(cell, records(rows.sort_values("beam"))))


def as_stored(title: str, frame: pd.DataFrame) -> Display:
    """Any table, with four significant digits."""
    rows = [
        cells(*(f"{value:.4g}" if isinstance(value, float) else value for value in row.values()))
        for row in records(frame)
    ]
    numbers = frame.select_dtypes("number").columns
    leading = takewhile(lambda column: column not in numbers, frame.columns)
    return Display(title, list(frame.columns), [("", rows)], text_columns=len(list(leading)))


def _one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def _markdown(text: str) -> str:
    # Square brackets make a link only before ( or [, so intervals stay readable.
    return re.sub(r"[\\`*_<>|&$~#]|(?<=\])[(\[:]", r"\\\g<0>", _one_line(text))


def to_markdown(display: Display) -> str:
    def cell(each: Cell) -> str:
        text = f"**{_markdown(each.text)}**" if each.bold else _markdown(each.text)
        return " ".join([text, *map(_markdown, filter(None, each.details))])

    width = len(display.header)
    rows = [
        list(map(_markdown, display.header)),
        [":--" if i < display.text_columns else "--:" for i in range(width)],
    ]
    for title, group in display.groups:
        if title:
            stars = "*" if group else "**"
            rows.append([f"{stars}{_markdown(title)}{stars}", *[""] * (width - 1)])
        rows += [list(map(cell, row)) for row in group]
    lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join([f"**{_markdown(display.title)}**", lines, *map(_markdown, display.notes)])


_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row these would be read as arguments of the line break before.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "−": "$-$",
        "–": "--",
        "±": r"$\pm$",
        "×": r"$\times$",
        "†": r"\dag{}",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
    }
)


def _latex(text: str) -> str:
    return _one_line(text).translate(_LATEX)


def _latex_rows(row: Row) -> list[str]:
    """A row, and one more for each line of details."""
    lines = [[rf"\textbf{{{_latex(c.text)}}}" if c.bold else _latex(c.text) for c in row]]
    for i in range(max(len(cell.details) for cell in row)):
        details = ["".join(cell.details[i : i + 1]) for cell in row]
        if any(details):
            lines.append([rf"{{\scriptsize {_latex(text)}}}" if text else "" for text in details])
    return [" & ".join(line) + r" \\" for line in lines]


def to_latex(display: Display, label: str) -> str:
    """A floating table for `\\input`, scaled down only if it is wider than the text."""
    width = len(display.header)
    columns = "l" * display.text_columns + "r" * (width - display.text_columns)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table*}[t]",
        r"\centering\small",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        *_latex_rows(cells(*display.header)),
    ]
    for title, group in display.groups:
        lines.append(r"\midrule")
        if title:
            face = r"\textit" if group else r"\textbf"
            lines.append(rf"\multicolumn{{{width}}}{{l}}{{{face}{{{_latex(title)}}}}} \\")
        lines += [line for row in group for line in _latex_rows(row)]
    caption = _latex(" ".join([f"{display.title}.", *display.notes]))
    lines += [r"\bottomrule", r"\end{tabular}}", rf"\caption{{{caption}}}"]
    return "\n".join([*lines, rf"\label{{tab:{label}}}", r"\end{table*}"])
