"""`generate` with `force_words_ids`, under the last transformers that had it. See ../peer.py."""

import json
import sys
import time

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, logging

logging.set_verbosity_error()
tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
model = AutoModelForSeq2SeqLM.from_pretrained(sys.argv[1]).eval()

for line in sys.stdin:
    request = json.loads(line)
    start = time.perf_counter()
    inputs = tokenizer(request["source"], return_tensors="pt")
    terms = tokenizer(request["terms"], add_special_tokens=False).input_ids
    limit = 2 * inputs.input_ids.shape[1] + 10 + sum(map(len, terms))  # The same as ours.
    found = model.generate(
        **inputs, force_words_ids=terms, num_beams=request["beam"], max_new_tokens=limit
    )
    outputs = tokenizer.batch_decode(found, skip_special_tokens=True)
    print(json.dumps([time.perf_counter() - start, outputs]), flush=True)
