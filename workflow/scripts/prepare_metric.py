"""Fetch a metric's checkpoint, and prove that it scores."""

import sys
from typing import TYPE_CHECKING

from lexmap.errors import LexmapError
from lexmap.io.files import read_lines
from lexmap.metrics.neural.scorer import prepare, write_scorer

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

python = next((line for file in snakemake.input.python for line in read_lines(file)), None)
try:
    write_scorer(snakemake.output[0], prepare(snakemake.params.recipe, python))
except LexmapError as error:
    sys.exit(str(error))
