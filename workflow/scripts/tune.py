"""Choose one system's values from its saved validation lists."""

from typing import TYPE_CHECKING

from lexmap.errors import exit_on_error
from lexmap.io.files import write_jsonl
from lexmap.study.config.systems import StudySystem
from lexmap.study.tuning import read_candidates, trials

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

names, params = snakemake.wildcards, snakemake.params
key = {"test_set": names.set, "system": names.system, "seed": int(names.seed)}
with exit_on_error():
    lists = read_candidates(snakemake.input[0])
    rows = trials(StudySystem.parse(params.system), lists, params.language)
    write_jsonl(snakemake.output[0], (key | row for row in rows))
