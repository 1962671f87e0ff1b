# Models that a study takes as they are.

for (pair, name), settings in JOBS.pretrained.items():
    folder = PATHS.model(pair, name, STUDY.seeds[0])

    # It has no wildcards, so Snakemake prefers it to the rules that train. It is local, because
    # a cluster's compute nodes may have no internet.
    rule:
        name:
            f"take_{pair}_{name}".replace("-", "_")
        input:
            sorted(str(path) for path in Path(settings.model).glob("*") if path.is_file()),
        output:
            directory(folder),
        log:
            log_of(folder),
        localrule: True
        params:
            settings=settings.model_dump_json(),
            pair=pair,
            kind=name,
        shell:
            "{PYTHON:q} {SCRIPTS:q}/take_model.py {params.settings:q} {params.pair} {params.kind}"
            " {output:q}"
