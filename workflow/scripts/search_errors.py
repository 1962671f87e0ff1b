"""How often each beam misses the most probable output."""

from typing import TYPE_CHECKING

from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import write_table
from lexmap.study.analyses.exact.answers import Searched, read_answers
from lexmap.study.analyses.exact.errors import search_error_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

settings = snakemake.params.settings
answers = read_answers(snakemake.input.answers, Searched)
table = search_error_table(answers, settings["beams"], Bootstrap.parse(settings["bootstrap"]))
write_table(snakemake.output.table, table)
