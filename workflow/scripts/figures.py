"""Draw the figures from their tables."""

from pathlib import Path
from typing import TYPE_CHECKING

from lexmap.analysis.tables import read_tables
from lexmap.study.config.analysis import Plots
from lexmap.study.report.figures import draw

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

settings = snakemake.params.settings
tables, plots = read_tables(snakemake.input.tables), Plots.parse(settings["plots"])
for png, pdf in zip(snakemake.output.png, snakemake.output.pdf, strict=True):
    draw(Path(png).stem, tables, [png, pdf], plots, settings["synthetic"])
