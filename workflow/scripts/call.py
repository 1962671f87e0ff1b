"""Call the function that a rule names. See lexmap/study/calls.py."""

from typing import TYPE_CHECKING

from lexmap.study.calls import run
from lexmap.study.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    resources = {**dict(snakemake.resources.items()), "threads": snakemake.threads}
    resources["config"] = snakemake.config
    run(snakemake.params.call, dict(snakemake.output.items()), resources)
