"""What LexMAP's bound saves, and how often it changes the result, on one thread.

Usage: python benchmarks/pruning.py MODEL SET.jsonl [--beam 5] [--sentences N]
"""

import argparse
import time

import torch

from lexmap.config.decoding import System
from lexmap.models.folder import Model
from lexmap.records import even_sample, read_examples
from lexmap.translate.study import decode_examples

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("set")
parser.add_argument("--beam", type=int, default=5)
parser.add_argument("--sentences", type=int)
options = parser.parse_args()

torch.set_num_threads(1)
model = Model.load(options.model)
examples = even_sample(read_examples(options.set), options.sentences)
results = []
for prune in (True, False):
    system = System(model="dat", search="lexmap", terms=True, beam=options.beam, prune=prune)
    decode_examples(model, examples[:3], system, batch_size=1)
    start = time.perf_counter()
    lists = decode_examples(model, examples, system, batch_size=1)
    print(
        f"prune={prune}: {1000 * (time.perf_counter() - start) / len(examples):.1f} ms a sentence"
    )
    results.append([[tuple(found.tokens) for found in nbest.hypotheses] for nbest in lists])

pairs = list(zip(*results, strict=True))
shared = sum(len(set(pruned) & set(plain)) for pruned, plain in pairs)
print(f"of {len(pairs)} sentences at beam {options.beam}:")
print(f"  same best output: {sum(pruned[:1] == plain[:1] for pruned, plain in pairs)}")
print(f"  same list, in the same order: {sum(pruned == plain for pruned, plain in pairs)}")
print(f"  shorter list: {sum(len(pruned) < len(plain) for pruned, plain in pairs)}")
print(f"  hypotheses kept: {shared / sum(len(plain) for _, plain in pairs):.2%}")
