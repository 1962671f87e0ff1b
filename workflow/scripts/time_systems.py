"""Time every system on one set, on one thread."""

from typing import TYPE_CHECKING

from lexmap.errors import exit_on_error
from lexmap.io.files import write_json, write_jsonl
from lexmap.models.tensors import choose_device
from lexmap.records import even_sample, read_examples
from lexmap.study.config.systems import StudySystem
from lexmap.study.systems import open_runner
from lexmap.study.timing import keep_to_one_thread, machine, time_in_turns
from lexmap.study.tuning import tuned

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

keep_to_one_thread()
params, resources, files = snakemake.params, snakemake.resources, dict(snakemake.input.items())
with exit_on_error(), open_runner(files, resources.device, int(resources.comet_batch_size)) as run:
    systems = {
        name: tuned(StudySystem.parse(system), params.choices.get(name))
        for name, system in params.systems.items()
    }
    examples = even_sample(read_examples(files["examples"]), params.sentences)
    rows, key = time_in_turns(run, systems, examples), {"test_set": snakemake.wildcards.set}
    write_jsonl(snakemake.output.times, (key | row for row in rows))
    write_json(snakemake.output.machine, machine(choose_device(resources.device)))
