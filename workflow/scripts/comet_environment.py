"""Build COMET's environment around the file that will name its Python."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from lexmap.errors import LexmapError
from lexmap.io.files import write_lines
from lexmap.metrics.neural.environment import build_environment

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

try:
    python = build_environment(snakemake.input.requirements, Path(snakemake.output[0]).parent)
except LexmapError as error:
    sys.exit(str(error))
write_lines(snakemake.output[0], [str(python)])
