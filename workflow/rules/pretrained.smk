# Models that a study takes as they are.

for pair, name in JOBS.pretrained:
    take = Call("lexmap.study.pretrained:take_model", JOBS.take_model(pair, name), dear=True)
    folder = PATHS.model(pair, name, STUDY.seeds[0])

    # It has no wildcards, so Snakemake prefers it to the rules that train. It is local, because
    # a cluster's compute nodes may have no internet.
    rule:
        name:
            f"take_{pair}_{name}".replace("-", "_")
        input:
            take.inputs,
        output:
            model=directory(folder),
        log:
            log_of(folder),
        localrule: True
        params:
            call=take.params,
        script:
            "../scripts/call.py"
