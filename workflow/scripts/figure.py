"""Draw one figure from its tables."""

from pathlib import Path
from typing import TYPE_CHECKING

from lexmap.analysis.tables import read_tables
from lexmap.config.analysis import Plots
from lexmap.report.figures import draw

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

settings = snakemake.params.settings
name, tables = Path(snakemake.output.png).stem, read_tables(snakemake.input.tables)
draw(name, tables, snakemake.output, Plots.parse(settings["plots"]), settings["synthetic"])
