"""Write the distilled DAT's training pairs and their token ids."""

import argparse

from lexmap.data.encoded import encode_corpus
from lexmap.io.files import write_lines
from lexmap.study.logs import logged_for
from lexmap.text.segmenter import Segmenter
from lexmap.training.distilled import distilled_pairs

parser = argparse.ArgumentParser(description=__doc__)
for path in ("train", "text", "ids"):
    parser.add_argument(f"--{path}")
parser.add_argument("--shards", nargs="+")
parser.add_argument("--bpe", nargs=2)
parser.add_argument("--keep-original", action="store_true")
parser.add_argument("--processes", type=int)
job = parser.parse_args()
with logged_for(job.text):
    write_lines(job.text, map("\t".join, distilled_pairs(job.train, job.shards, job.keep_original)))
    source, target = map(Segmenter.load, job.bpe)
    encode_corpus(job.text, source, target, job.ids, job.processes)
