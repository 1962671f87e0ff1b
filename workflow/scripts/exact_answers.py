"""Ask the models for exact answers about one set."""

from functools import partial
from typing import TYPE_CHECKING

from lexmap.errors import exit_on_error
from lexmap.models.loading import load_model
from lexmap.records import even_sample, read_examples
from lexmap.search.settings import System
from lexmap.study.analyses.exact.answers import write_answers
from lexmap.study.analyses.exact.search import answer_each, held, searched

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

where, inputs = (snakemake.wildcards.set, snakemake.params.pair), dict(snakemake.input.items())
examples = read_examples(inputs.pop("examples"))
with exit_on_error():
    models = {kind: load_model(path, snakemake.resources.device) for kind, path in inputs.items()}
    for key, path in snakemake.output.items():
        job, answers = snakemake.params.job.get(key, {"systems": {}}), []
        for name, settings in job["systems"].items():
            system = System.parse(settings)
            ask = partial(held, models[system.model], system, job["beams"])
            if key == "errors":
                ask = partial(searched, models[system.model], system, job["beams"], job["budget"])
            answers += answer_each(ask, even_sample(examples, job["sentences"]), *where, name)
        write_answers(path, answers)
