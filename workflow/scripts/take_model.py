"""Copy a ready model into the study, having checked that it opens: SETTINGS PAIR KIND OUTPUT."""

import sys

from lexmap.errors import exit_on_error
from lexmap.models.loading import copy_model
from lexmap.models.pretrained import Pretrained

settings, pair, kind, output = sys.argv[1:]
with exit_on_error():
    copy_model(Pretrained.model_validate_json(settings), pair, kind, output)
