"""What fairseq-interactive does for each batch, in fairseq's own Python. See ../peer.py."""

import json
import logging
import sys
import time

import torch
from fairseq import checkpoint_utils
from fairseq.data.data_utils import collate_tokens
from fairseq.token_generation_constraints import pack_constraints

logging.disable(logging.INFO)  # fairseq logs to standard output.
models, settings, task = checkpoint_utils.load_model_ensemble_and_task(
    [f"{sys.argv[1]}/checkpoint.pt"]
)
models[0].prepare_for_inference_(settings)
dictionary, generation = task.source_dictionary, settings.generation
generation.constraints, generation.max_len_a = "ordered", 2

for line in sys.stdin:
    request = json.loads(line)
    generation.beam = request["beam"]
    generation.max_len_b = 10 + max(sum(map(len, terms)) for terms in request["terms"])
    generator = task.build_generator(models, generation)
    sources = [torch.tensor([*ids, dictionary.eos()]) for ids in request["sources"]]
    inputs = {
        "src_tokens": collate_tokens(sources, dictionary.pad(), left_pad=True),
        "src_lengths": torch.tensor([len(ids) for ids in sources]),
    }
    terms = pack_constraints([list(map(torch.tensor, each)) for each in request["terms"]])
    start = time.perf_counter()
    found = task.inference_step(generator, models, {"net_input": inputs}, constraints=terms)
    seconds = time.perf_counter() - start
    outputs = [each[0]["tokens"].tolist() if each else [] for each in found]
    print(json.dumps([seconds, outputs]), flush=True)
