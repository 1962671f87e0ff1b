"""Write the paper's tables in Markdown and in LaTeX."""

from pathlib import Path
from typing import TYPE_CHECKING

from lexmap.analysis.tables import read_tables
from lexmap.io.files import write_lines
from lexmap.study.analyses.scores.report import displays
from lexmap.study.report.display import to_latex, to_markdown

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

settings = snakemake.params.settings
shown = displays(read_tables(snakemake.input.tables), settings["systems"])
for markdown, latex in zip(snakemake.output.markdown, snakemake.output.latex, strict=True):
    name = Path(markdown).stem
    display = shown[name].marked(settings["synthetic"])
    write_lines(markdown, [to_markdown(display)])
    write_lines(latex, [to_latex(display, name)])
