"""How often each beam misses the most probable output."""

from typing import TYPE_CHECKING

from lexmap.analysis.answers import Searched, read_answers
from lexmap.analysis.search_errors import search_error_table
from lexmap.analysis.tables import write_table
from lexmap.config.analysis import Bootstrap

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

settings = snakemake.params.settings
answers = read_answers(snakemake.input.answers, Searched)
table = search_error_table(answers, settings["beams"], Bootstrap.parse(settings["bootstrap"]))
write_table(snakemake.output.table, table)
