"""Score one set's n-best lists with one neural metric."""

import logging
import sys
from typing import TYPE_CHECKING

from lexmap.errors import LexmapError
from lexmap.metrics.neural.scorer import read_scorer
from lexmap.metrics.neural.scores import write_scores
from lexmap.metrics.neural.scoring import score_set
from lexmap.records import read_run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

logging.basicConfig(filename=snakemake.log[0], level=logging.INFO, format="%(asctime)s %(message)s")
try:
    scores = score_set(
        read_scorer(snakemake.input.scorer),
        snakemake.wildcards.set,
        map(read_run, snakemake.input.nbest),
        map(read_run, snakemake.input.sweep),
        cache=snakemake.params.cache,
        device=snakemake.resources.device,
        batch_size=snakemake.resources.batch_size,
    )
except LexmapError as error:
    logging.exception(error)
    sys.exit(str(error))
write_scores(snakemake.output[0], scores)
