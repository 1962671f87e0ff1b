"""Learn both segmenters: SETTINGS TRAIN SOURCE TARGET."""

import sys

from lexmap.config.data import Bpe
from lexmap.data.encoded import learn_segmenters

settings, train, source_path, target_path = sys.argv[1:]
source, target = learn_segmenters(train, Bpe.model_validate_json(settings))
source.save(source_path)
target.save(target_path)
