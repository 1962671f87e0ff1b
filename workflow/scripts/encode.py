"""Turn the training pairs into token ids: PROCESSES TRAIN SOURCE TARGET OUTPUT."""

import sys

from lexmap.data.encoded import encode_corpus
from lexmap.study.logs import logged_for
from lexmap.text.segmenter import Segmenter

processes, train, source, target, output = sys.argv[1:]
with logged_for(output):
    encode_corpus(train, Segmenter.load(source), Segmenter.load(target), output, int(processes))
