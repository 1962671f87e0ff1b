# Where a study's files go.

import json
from urllib.parse import urlsplit

from lexmap.data.settings import Download, Synthetic, whole_file
from lexmap.revision import revision

OUT = f"results/{STUDY.study}"
SWEEP_SYSTEMS = ["gbs", "lexmap"]

# Snakemake reruns a `script:` rule whose file was merely touched, as by `git checkout`. So the
# rules that training depends on start their scripts from a shell, with their settings as JSON.
PYTHON = sys.executable
SCRIPTS = Path(workflow.basedir, "workflow/scripts")


wildcard_constraints:
    pair="[a-z]+-[a-z]+",
    set="[A-Za-z0-9_-]+",
    system="[A-Za-z0-9_-]+",
    model=r"(ar|dat|distilled)(-seed\d+)?",
    beam=r"\d+",
    seed=r"\d+",


def local_path(file):
    """Where a file of the config is, or will be. Studies share their downloads."""
    file = whole_file(file)
    if isinstance(file, Download):
        name = Path(urlsplit(file.url).path).name or "file"
        return f"results/downloads/{file.sha256}/{name}"
    if isinstance(file, Synthetic):
        return f"{OUT}/data/synthetic/{file.synthetic}.rows{file.rows}.seed{file.seed}.tsv"
    return file


def model_name(kind, seed):
    """The first seed's models are plain `ar`, `dat` and `distilled`."""
    return kind if int(seed) == STUDY.seeds[0] else f"{kind}-seed{seed}"


def model_folder(pair, kind, seed=STUDY.seeds[0]):
    pretrained = kind in STUDY.pairs[pair].pretrained
    return f"{OUT}/models/{pair}/{kind if pretrained else model_name(kind, seed)}"


def trained_names():
    """Such as `en-de/dat`, in the order of STUDY.trained."""
    return [f"{each['pair']}/{model_name(each['model'], each['seed'])}" for each in STUDY.trained]


def training_logs():
    return [f"{OUT}/training/{name}.jsonl" for name in trained_names()]


def nbest_lists(sets):
    """The n-best files behind the rows of a table, in the table's order."""
    return [
        f"{OUT}/nbest/{name}/{system}.beam{settings.beam}.seed{seed}.jsonl"
        for name in sets
        for system, settings in STUDY.systems_for(name).items()
        for seed in STUDY.seeds
    ]


def sweep_lists(sets):
    """The n-best files of the beam sweep, which uses the first seed's models."""
    return [
        f"{OUT}/sweep/{name}/{system}.beam{beam}.jsonl"
        for name in sets
        if name in STUDY.sweep_sets
        for system in SWEEP_SYSTEMS
        for beam in sorted(STUDY.sweep.beams)
    ]
