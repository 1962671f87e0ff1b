"""Build the report."""

from typing import TYPE_CHECKING

from lexmap.analysis.tables import read_tables
from lexmap.io.files import write_lines
from lexmap.study.config.study import Study
from lexmap.study.report.page import render_page

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

study, tables = Study.parse(snakemake.params.config), read_tables(snakemake.input.tables)
write_lines(snakemake.output.page, [render_page(study, tables, snakemake.input.figures)])
