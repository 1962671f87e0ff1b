"""Learn both segmenters: SETTINGS PROCESSES TRAIN SOURCE TARGET."""

import sys

from lexmap.data.encoded import learn_segmenters
from lexmap.data.settings import Bpe

settings, processes, train, source_path, target_path = sys.argv[1:]
source, target = learn_segmenters(train, Bpe.model_validate_json(settings), int(processes))
source.save(source_path)
target.save(target_path)
