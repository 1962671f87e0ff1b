"""Build a validation or test set."""

import sys
from typing import TYPE_CHECKING

from lexmap.data.sets import build_set, describe_set
from lexmap.data.settings import EvaluationSet
from lexmap.errors import exit_on_error
from lexmap.io.files import write_json
from lexmap.records import write_examples

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

name, train = snakemake.wildcards.set, snakemake.input.train or None
settings = EvaluationSet.parse(snakemake.params.settings)
with exit_on_error():
    examples = build_set(name, settings, train, snakemake.threads, snakemake.params.pair)
facts = describe_set(examples, settings, snakemake.params.pair, train)
write_examples(snakemake.output.examples, examples)
write_json(snakemake.output.facts, facts)
if seen := facts["in_training"]:
    print(
        f"lexmap: {seen} sentences of {name} are in the training data; see held_out",
        file=sys.stderr,
    )
