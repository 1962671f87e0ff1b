"""Copy a ready model into the study, having checked that it opens: SETTINGS PAIR KIND OUTPUT."""

import sys

from lexmap.models.loading import copy_model
from lexmap.models.pretrained import Pretrained
from lexmap.study.logs import logged_for

settings, pair, kind, output = sys.argv[1:]
with logged_for(output):
    copy_model(Pretrained.model_validate_json(settings), pair, kind, output)
