"""The share of the terms' probability that a beam holds, and what LexMAP's score misses."""

from typing import TYPE_CHECKING

from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import write_table
from lexmap.study.analyses.exact.answers import Held, read_answers
from lexmap.study.analyses.exact.mass import exact_mass_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

settings = snakemake.params.settings
answers, bootstrap = (
    read_answers(snakemake.input.answers, Held),
    Bootstrap.parse(settings["bootstrap"]),
)
shares, rescoring = exact_mass_tables(answers, settings["beams"], bootstrap)
write_table(snakemake.output.shares, shares)
write_table(snakemake.output.rescoring, rescoring)
