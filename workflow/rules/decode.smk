# Every rule that runs a trained model.

SYSTEMS = STUDY.all_systems
# Snakemake does not see changes in imported code. This makes it decode again after one.
DECODING_CODE = revision("lexmap.study.decoding")
COMET_BATCH_SIZE = str(STUDY.metrics.comet.batch_size if STUDY.metrics.comet else 1)


def model_for(kind, set_name, seed=STUDY.seeds[0]):
    return model_folder(STUDY.pair_of(set_name), kind, seed)


def system_files(names, set_name, seed=STUDY.seeds[0]):
    """What these systems run on: their models by name, and perhaps COMET."""
    systems = [SYSTEMS[name] for name in names]
    files = {model: model_for(model, set_name, seed) for each in systems for model in each.models}
    if any(system.uses_comet for system in systems):
        files |= {"comet": f"{OUT}/scorers/comet.json", "python": COMET_PYTHON}
    return files


def system_code(names):
    """Minimum Bayes risk also depends on its metric's code."""
    mbr = any(SYSTEMS[name].mbr for name in names)
    return DECODING_CODE + (revision("lexmap.rerank.mbr") if mbr else "")


def choice_file(system, set_name, seed=STUDY.seeds[0]):
    """Where the values are that the system chose for this set's pair, if it is tuned."""
    tune, pair = SYSTEMS[system].tune, STUDY.pair_of(set_name)
    own = [name for name in (tune.set if tune else []) if STUDY.pair_of(name) == pair]
    return [f"{OUT}/tuning/{name}/{system}.seed{seed}.trials.jsonl" for name in own]


def decode_job(wildcards, sentences=None):
    seed = int(wildcards.get("seed", STUDY.seeds[0]))
    name, beam = wildcards.set, int(wildcards.beam)
    key = {"test_set": name, "pair": STUDY.pair_of(name), "system": wildcards.system}
    return {
        "key": key | {"beam": beam, "seed": seed},
        "system": SYSTEMS[wildcards.system].plain() | {"beam": beam},
        "sentences": sentences,
    }


def ordered_twin(wildcards):
    """The lists of the same system with ordered terms. With one term, order makes no difference."""
    system = SYSTEMS[wildcards.system]
    twin = system.model_copy(update={"ordered": True})
    reusable = not system.ordered and system.only_searches
    names = [name for name, other in SYSTEMS.items() if other == twin and reusable]
    end = f"beam{wildcards.beam}.seed{wildcards.seed}.jsonl"
    return [f"{OUT}/nbest/{wildcards.set}/{name}.{end}" for name in names[:1]]


def rescored_lists(sets):
    return [path.replace(f"{OUT}/sweep/", f"{OUT}/rescored/") for path in sweep_lists(sets)]


def graphs(sets):
    return [f"{OUT}/graphs/{name}.json" for name in sets]


rule decode:
    """One system's n-best lists for one set."""
    input:
        unpack(lambda w: system_files([w.system], w.set, w.seed)),
        choice=lambda w: choice_file(w.system, w.set, w.seed),
        examples=f"{OUT}/sets/{{set}}.jsonl",
        ordered=ordered_twin,
    output:
        f"{OUT}/nbest/{{set}}/{{system}}.beam{{beam}}.seed{{seed}}.jsonl",
    # Unlike params, these can change without anything being decoded again.
    resources:
        device=STUDY.compute.device,
        gpu_jobs=1,
        batch_size=str(STUDY.compute.batch_size),
        comet_batch_size=COMET_BATCH_SIZE,
    params:
        job=decode_job,
        code=lambda w: system_code([w.system]),
    script:
        "../scripts/decode.py"


use rule decode as sweep with:
    input:
        unpack(lambda w: system_files([w.system], w.set)),
        choice=lambda w: choice_file(w.system, w.set),
        examples=f"{OUT}/sets/{{set}}.jsonl",
    output:
        f"{OUT}/sweep/{{set}}/{{system}}.beam{{beam}}.jsonl",
    params:
        job=lambda w: decode_job(w, STUDY.sweep.sentences),
        code=DECODING_CODE,


rule rescore:
    """The Transformer's log-probability of each hypothesis of the sweep."""
    input:
        model=lambda w: model_for("ar", w.set),
        lists=f"{OUT}/sweep/{{set}}/{{system}}.beam{{beam}}.jsonl",
    output:
        f"{OUT}/rescored/{{set}}/{{system}}.beam{{beam}}.jsonl",
    resources:
        device=STUDY.compute.device,
        gpu_jobs=1,
    params:
        own=lambda w: SYSTEMS[w.system].model == "ar",
    script:
        "../scripts/rescore.py"


rule time_decoding:
    """Table 3. It takes every core, or under Slurm a whole node, so that no job runs beside it."""
    input:
        ar=lambda w: model_for("ar", w.set),
        dat=lambda w: model_for("dat", w.set),
        examples=f"{OUT}/sets/{{set}}.jsonl",
    output:
        times=f"{OUT}/timing/{{set}}.jsonl",
        machine=f"{OUT}/timing/{{set}}.json",
    threads: lambda w: workflow.cores
    resources:
        device=STUDY.compute.device,
        gpu_jobs=1,
    params:
        job={
            "systems": {name: SYSTEMS[name].plain() for name in SWEEP_SYSTEMS},
            "beams": sorted(STUDY.sweep.beams),
            "sentences": STUDY.sweep.timed_sentences,
        },
        code=DECODING_CODE,
    script:
        "../scripts/time_decoding.py"


rule example_graph:
    """One sentence's graph, with the path that LexMAP chose."""
    input:
        model=lambda w: model_for("dat", w.set),
        examples=f"{OUT}/sets/{{set}}.jsonl",
    output:
        f"{OUT}/graphs/{{set}}.json",
    params:
        system=SYSTEMS["lexmap"].plain(),
        code=DECODING_CODE,
    script:
        "../scripts/example_graph.py"
