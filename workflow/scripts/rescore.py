"""Score one sweep's hypotheses with the Transformer."""

from typing import TYPE_CHECKING

from lexmap.io.files import write_jsonl
from lexmap.records import read_run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

lists = read_run(snakemake.input.lists).lists
if snakemake.params.own:  # Its own search has said so already, and torch is slow to load.
    rows = [{"logprobs": [found.logprob for found in nbest.hypotheses]} for nbest in lists]
else:
    from lexmap.models.loading import load_model
    from lexmap.rerank.rescore import transformer_logprobs

    model = load_model(snakemake.input.model, snakemake.resources.device)
    scored = (transformer_logprobs(model, nbest) for nbest in lists)
    rows = [{"logprobs": logprobs, "pieces": pieces} for logprobs, pieces in scored]
lines = ({"line": nbest.example.line} | row for nbest, row in zip(lists, rows, strict=True))
write_jsonl(snakemake.output[0], lines)
