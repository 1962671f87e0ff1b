# Choices made on validation data, and the time that each system takes. See docs/quality.md.

TRIALS = [
    f"{OUT}/tuning/{name}/{system}.seed{seed}.trials.jsonl"
    for system, settings in SYSTEMS.items()
    for name in (settings.tune.set if settings.tune else [])
    for seed in STUDY.seeds
]


def quality_tables():
    """The names of this file's tables that the study makes. `table_file` gives their paths."""
    made = {"tuning": TRIALS, "system_times": STUDY.timed_sets}
    return [name for name, inputs in made.items() if inputs]


def timed_systems(set_name):
    """fairseq's decoder is a program that starts anew, so it cannot be timed warm."""
    return [name for name in STUDY.systems_for(set_name) if name not in FAIRSEQ_SYSTEMS]


def timed_choices(wildcards):
    files = {name: choice_file(name, wildcards.set) for name in timed_systems(wildcards.set)}
    return {name: paths[0] for name, paths in files.items() if paths}


rule tuning_lists:
    """A validation set at each length exponent, with what the second stage knows of each list."""
    input:
        unpack(lambda w: system_files([w.system], w.set, w.seed)),
        examples=f"{OUT}/sets/{{set}}.jsonl",
    output:
        f"{OUT}/tuning/{{set}}/{{system}}.seed{{seed}}.lists.jsonl",
    resources:
        device=STUDY.compute.device,
        gpu_jobs=1,
        batch_size=str(STUDY.compute.batch_size),
        comet_batch_size=COMET_BATCH_SIZE,
    params:
        searches=lambda w: [each.plain() for each in SYSTEMS[w.system].searches()],
        code=lambda w: system_code([w.system]),
    script:
        "../scripts/tuning_lists.py"


rule tune:
    """Score every point of a system's grid on those lists, and choose one."""
    input:
        f"{OUT}/tuning/{{set}}/{{system}}.seed{{seed}}.lists.jsonl",
    output:
        f"{OUT}/tuning/{{set}}/{{system}}.seed{{seed}}.trials.jsonl",
    params:
        system=lambda w: SYSTEMS[w.system].plain(),
        language=lambda w: target_language(STUDY.pair_of(w.set)),
        code=revision("lexmap.study.tuning"),
    script:
        "../scripts/tune.py"


rule tuning_table:
    """Every value that was tried, with its scores."""
    input:
        TRIALS,
    output:
        reported(table_file("tuning"), "tuning", "Choices made on validation data"),
    params:
        code=analysis_revision("systems"),
    script:
        "../scripts/tuning_table.py"


rule time_systems:
    """Like `time_decoding`, it takes every core or a whole node, so that no job runs beside it."""
    input:
        unpack(lambda w: system_files(timed_systems(w.set), w.set)),
        choices=lambda w: list(timed_choices(w).values()),
        examples=f"{OUT}/sets/{{set}}.jsonl",
    output:
        times=f"{OUT}/timing/systems/{{set}}.jsonl",
        machine=f"{OUT}/timing/systems/{{set}}.json",
    threads: lambda w: workflow.cores
    resources:
        device=STUDY.compute.device,
        gpu_jobs=1,
        comet_batch_size=COMET_BATCH_SIZE,
    params:
        systems=lambda w: {name: SYSTEMS[name].plain() for name in timed_systems(w.set)},
        choices=timed_choices,
        sentences=STUDY.system_times and STUDY.system_times.sentences,
        code=lambda w: system_code(timed_systems(w.set)),
    script:
        "../scripts/time_systems.py"


rule system_times:
    """Each system's milliseconds per sentence."""
    input:
        times=[f"{OUT}/timing/systems/{name}.jsonl" for name in STUDY.timed_sets],
        machines=[f"{OUT}/timing/systems/{name}.json" for name in STUDY.timed_sets],
    output:
        reported(table_file("system_times"), "system_times", "Time per sentence of each system"),
    params:
        bootstrap=BOOTSTRAP,
        code=analysis_revision("systems", "speed"),
    script:
        "../scripts/system_times.py"
