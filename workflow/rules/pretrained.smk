# Models that a study takes as they are.

PRETRAINED = {
    (pair, kind): settings
    for pair, data in STUDY.pairs.items()
    for kind, settings in data.pretrained.items()
}


for (pair, kind), settings in PRETRAINED.items():
    # Snakemake deletes a job's output before it starts.
    if Path(settings.model).resolve().is_relative_to(Path(OUT, "models").resolve()):
        sys.exit(f"config: pairs.{pair}.pretrained.{kind}.model: move it out of {OUT}/models")

    # It has no wildcards, so Snakemake prefers it to the rules that train. It is local, because
    # a cluster's compute nodes may have no internet.
    rule:
        name:
            f"take_{pair.replace('-', '_')}_{kind}"
        input:
            sorted(str(path) for path in Path(settings.model).glob("*") if path.is_file()),
        output:
            directory(model_folder(pair, kind)),
        localrule: True
        params:
            settings=settings.model_dump_json(),
            pair=pair,
            kind=kind,
        shell:
            "{PYTHON:q} {SCRIPTS:q}/take_model.py {params.settings:q} {params.pair} {params.kind}"
            " {output:q}"
