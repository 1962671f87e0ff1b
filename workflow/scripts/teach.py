"""Translate one shard of the training sources with the Transformer."""

import argparse

from lexmap.io.files import write_lines
from lexmap.study.logs import logged_for
from lexmap.training.distilled import shard_sources
from lexmap.training.teacher import translations
from lexmap.translator import Translator

parser = argparse.ArgumentParser(description=__doc__)
for name in ("model", "train", "device", "output"):
    parser.add_argument(f"--{name}")
for count in ("shard", "shards", "beam", "batch-size"):
    parser.add_argument(f"--{count}", type=int)
job = parser.parse_args()
with logged_for(job.output):
    model = Translator.load(job.model, job.device)
    sources = shard_sources(job.train, job.shard, job.shards)
    write_lines(job.output, translations(model, sources, job.beam, job.batch_size))
