"""Drawing the figures of a study's analyses. They read nothing but tables."""

import pkgutil
from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from lexmap.analysis.tables import Tables, read_tables
from lexmap.io.files import StrPath
from lexmap.study.analyses.base import Drawing
from lexmap.study.config.analysis import Plots
from lexmap.study.report.names import SYNTHETIC
from lexmap.study.report.style import GREY, save, styled


def draw(
    drawing: Drawing, tables: Tables, paths: Iterable[StrPath], plots: Plots, synthetic: bool
) -> Figure:
    with styled(plots):
        figure: Figure = pkgutil.resolve_name(drawing.function)(tables, plots, *drawing.arguments)
        if synthetic:
            figure.supxlabel(SYNTHETIC, color=GREY, fontsize=plots.font_size - 1)
        save(figure, paths)
    return figure


def draw_all(
    drawings: list[Drawing], tables: list[Path], folder: Path, plots: Plots, synthetic: bool
) -> None:
    read = read_tables(tables)
    for drawing in drawings:
        paths = [folder / f"{drawing.name}.{ending}" for ending in ("png", "pdf")]
        draw(drawing, read, paths, plots, synthetic)
