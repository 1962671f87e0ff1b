"""Our searches beside fairseq's constrained decoder, on Multi30k."""

import torch

from benchmarks import peer
from benchmarks.race import AGAINST, Bench, against_first, ours, race, show


def run(bench: Bench) -> None:
    dat, transformer, rows = bench.model("dat"), bench.model("ar"), []
    with peer.fairseq(bench, transformer) as fairseq:
        for beam, batch_size, count in [(5, 1, 200), (70, 1, 60), (5, 32, 384)]:
            contenders = {
                "fairseq": fairseq(beam),
                "`gbs`": ours(transformer, search="gbs", beam=beam),
                "`dba`": ours(transformer, search="dba", beam=beam),
                "`lexmap`": ours(dat, beam=beam),
            }
            examples = bench.examples(count)
            if batch_size > 1:  # Like lengths share a batch, as in fairseq-generate.
                examples.sort(key=lambda example: len(transformer.source.encode(example.source)))
            results = race(contenders, examples, batch_size)
            rows += against_first(
                f"beam {beam}, batch {batch_size}, {len(examples)} sentences", results
            )
    show(AGAINST, rows)

    examples, rows = bench.examples(384), []
    for search, model in (("gbs", transformer), ("dba", transformer), ("lexmap", dat)):
        rows.append([f"`{search}`"])
        for threads in (1, bench.cores):
            torch.set_num_threads(threads)
            rows[-1].append(race({"": ours(model, search=search)}, examples, 32)[""].time)
    show(f"beam 5, batch 32|1 thread|{bench.cores} threads", rows)
