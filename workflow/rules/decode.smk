# Every rule that runs a trained model.

SYSTEMS = STUDY.all_systems
# Snakemake does not see changes in imported code. This makes it decode again after one.
DECODING_CODE = revision("constraints", "lattice", "search", "translate", "models", "text")


def model_for(kind, set_name, seed=STUDY.seeds[0]):
    return model_folder(STUDY.pair_of(set_name), kind, seed)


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
    names = [name for name, other in SYSTEMS.items() if other == twin and not system.ordered]
    end = f"beam{wildcards.beam}.seed{wildcards.seed}.jsonl"
    return [f"{OUT}/nbest/{wildcards.set}/{name}.{end}" for name in names[:1]]


def rescored_lists(sets):
    return [path.replace(f"{OUT}/sweep/", f"{OUT}/rescored/") for path in sweep_lists(sets)]


def graphs(sets):
    return [f"{OUT}/graphs/{name}.json" for name in sets]


rule decode:
    """One system's n-best lists for one set."""
    input:
        model=lambda w: model_for(SYSTEMS[w.system].model, w.set, w.seed),
        examples=f"{OUT}/sets/{{set}}.jsonl",
        ordered=ordered_twin,
    output:
        f"{OUT}/nbest/{{set}}/{{system}}.beam{{beam}}.seed{{seed}}.jsonl",
    # Unlike params, these can change without anything being decoded again.
    resources:
        device=STUDY.compute.device,
        gpu_jobs=1,
        batch_size=str(STUDY.compute.batch_size),
    params:
        job=decode_job,
        code=DECODING_CODE,
    script:
        "../scripts/decode.py"


use rule decode as sweep with:
    input:
        model=lambda w: model_for(SYSTEMS[w.system].model, w.set),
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
