"""Learn both segmenters: SETTINGS PROCESSES TRAIN SOURCE TARGET."""

import sys

from lexmap.data.encoded import learn_segmenters
from lexmap.data.settings import Bpe
from lexmap.study.logs import logged_for

settings, processes, train, source_path, target_path = sys.argv[1:]
with logged_for(source_path):
    source, target = learn_segmenters(train, Bpe.model_validate_json(settings), int(processes))
    source.save(source_path)
    target.save(target_path)
