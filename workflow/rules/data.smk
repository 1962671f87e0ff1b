# From raw files to encoded training data and test sets.

BUILD_SET = JOBS.call("sets:write_set", JOBS.build_set)


rule download:
    """Local, because a cluster's compute nodes may have no internet."""
    output:
        "results/downloads/{sha256,[0-9a-f]+}/{name,[^/]+}",
    log:
        log_of("results/downloads/{sha256}/{name}"),
    localrule: True
    resources:
        # Not a param: the checksum is in the path, so a new URL is no reason to fetch it again.
        file=lambda w: JOBS.downloads[f"results/downloads/{w.sha256}/{w.name}"].model_dump_json(),
    shell:
        "{PYTHON:q} {SCRIPTS:q}/download.py {resources.file:q} {output:q}"


rule synthesize:
    """The demo's synthetic corpus or dictionary."""
    output:
        f"{OUT}/data/synthetic/{{kind}}.rows{{rows}}.seed{{seed}}.tsv",
    log:
        log_of(f"{OUT}/data/synthetic/{{kind}}.rows{{rows}}.seed{{seed}}.tsv"),
    localrule: True
    shell:
        "{PYTHON:q} {SCRIPTS:q}/synthesize.py {wildcards.kind} {wildcards.rows} {wildcards.seed}"
        " {output:q}"


rule filter:
    """Normalise the training corpus, drop bad pairs and count them."""
    input:
        JOBS.corpus_files,
    output:
        train=f"{OUT}/data/{{pair}}/train.tsv",
        valid=f"{OUT}/data/{{pair}}/valid.tsv",
        counts=f"{OUT}/data/{{pair}}/filter.json",
    log:
        log_of(f"{OUT}/data/{{pair}}/train.tsv"),
    benchmark:
        benchmark_of("filter", f"{OUT}/data/{{pair}}/train.tsv")
    threads: 16
    params:
        job=JOBS.filtering,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/filter.py {params.job:q} {threads} {output:q}"


rule learn_bpe:
    input:
        f"{OUT}/data/{{pair}}/train.tsv",
    output:
        source=f"{OUT}/data/{{pair}}/source.bpe.json",
        target=f"{OUT}/data/{{pair}}/target.bpe.json",
    log:
        log_of(f"{OUT}/data/{{pair}}/source.bpe.json"),
    benchmark:
        benchmark_of("learn_bpe", f"{OUT}/data/{{pair}}/source.bpe.json")
    threads: 16
    params:
        settings=STUDY.bpe.model_dump_json(),
    shell:
        "TOKENIZERS_PARALLELISM=true RAYON_NUM_THREADS={threads} {PYTHON:q}"
        " {SCRIPTS:q}/learn_bpe.py {params.settings:q} {threads} {input:q} {output:q}"


rule encode:
    """Token ids, which training maps into memory."""
    input:
        train=f"{OUT}/data/{{pair}}/train.tsv",
        source=f"{OUT}/data/{{pair}}/source.bpe.json",
        target=f"{OUT}/data/{{pair}}/target.bpe.json",
    output:
        directory(f"{OUT}/data/{{pair}}/encoded"),
    log:
        log_of(f"{OUT}/data/{{pair}}/encoded"),
    benchmark:
        benchmark_of("encode", f"{OUT}/data/{{pair}}/encoded")
    threads: 16
    shell:
        "{PYTHON:q} {SCRIPTS:q}/encode.py {threads} {input:q} {output:q}"


rule build_set:
    """A validation or test set, with the terms of each sentence."""
    input:
        BUILD_SET.inputs,
    output:
        examples=f"{OUT}/sets/{{set}}.jsonl",
        description=f"{OUT}/sets/{{set}}.json",
    log:
        log_of(f"{OUT}/sets/{{set}}.jsonl"),
    benchmark:
        benchmark_of("build_set", f"{OUT}/sets/{{set}}.jsonl")
    params:
        call=BUILD_SET.params,
    script:
        "../scripts/call.py"
