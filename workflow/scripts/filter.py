"""Filter a pair's training data: JOB PROCESSES TRAIN VALID COUNTS."""

import json
import sys
from pathlib import Path

from lexmap.data.corpus import read_normalized, write_pairs
from lexmap.data.filters import filter_corpus
from lexmap.data.settings import Corpus, Filters
from lexmap.io.files import write_json
from lexmap.study.logs import logged_for

job = json.loads(sys.argv[1])
processes, train_path, valid_path, counts_path = sys.argv[2:]
train = [Corpus.parse(corpus) for corpus in job["train"]]
held_out = [Corpus.parse(corpus) for corpus in [job["valid"], *job["held_out"]]]
pair = Path(train_path).parent.name
with logged_for(train_path):
    write_pairs(valid_path, (row[1:] for row in read_normalized(held_out[0], pair)))
    filters = Filters.parse(job["filters"])
    counts = filter_corpus(train, held_out, filters, train_path, int(processes), pair)
    write_json(counts_path, counts)
