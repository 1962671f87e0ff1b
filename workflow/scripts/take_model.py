"""Copy a ready model into the study, having checked that it opens."""

from typing import TYPE_CHECKING

from lexmap.config.pretrained import Pretrained
from lexmap.errors import exit_on_error
from lexmap.models.loading import copy_model

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

settings, role = Pretrained.parse(snakemake.params.settings), snakemake.params.role
with exit_on_error():
    copy_model(settings, role["pair"], role["kind"], snakemake.output[0])
