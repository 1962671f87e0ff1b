"""Drawing the figures of a study's analyses. They read nothing but tables."""

import pkgutil
import textwrap
from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from lexmap.analysis.tables import Tables, read_tables
from lexmap.io.files import StrPath
from lexmap.study.analyses.base import Drawing
from lexmap.study.config.analysis import Plots
from lexmap.study.report.caveats import caveats
from lexmap.study.report.names import SYNTHETIC
from lexmap.study.report.style import GREY, save, styled


def draw(
    drawing: Drawing, tables: Tables, paths: Iterable[StrPath], plots: Plots, synthetic: bool
) -> Figure:
    with styled(plots):
        figure: Figure = pkgutil.resolve_name(drawing.function)(tables, plots, *drawing.arguments)
        notes = caveats(tables[drawing.table]) if drawing.table else []
        _write_under(figure, [*notes, SYNTHETIC] if synthetic else notes, plots.font_size - 1)
        save(figure, paths)
    return figure


def _write_under(figure: Figure, notes: list[str], size: float) -> None:
    """Each line after the first makes the figure taller. A letter is about 0.55 of `size` wide."""
    letters = int(72 * figure.get_figwidth() / (0.55 * size))
    if lines := [line for note in notes for line in textwrap.wrap(note, letters)]:
        figure.supxlabel("\n".join(lines), color=GREY, fontsize=size)
        figure.set_figheight(figure.get_figheight() + (len(lines) - 1) * 1.2 * size / 72)


def draw_all(
    drawings: list[Drawing], tables: list[Path], folder: Path, plots: Plots, synthetic: bool
) -> None:
    read = read_tables(tables)
    for drawing in drawings:
        paths = [folder / f"{drawing.name}.{ending}" for ending in ("png", "pdf")]
        draw(drawing, read, paths, plots, synthetic)
