"""Each system's time per sentence."""

from typing import TYPE_CHECKING

from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import write_table
from lexmap.study.analyses.speed.table import read_timing
from lexmap.study.analyses.tuning.table import system_times_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

timings = map(read_timing, snakemake.input.times, snakemake.input.machines)
settings = Bootstrap.parse(snakemake.params.bootstrap)
write_table(snakemake.output[0], system_times_table(timings, settings))
