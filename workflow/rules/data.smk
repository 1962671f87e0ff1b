# From raw files to encoded training data and test sets.

DOWNLOADS = {local_path(file): file for _, file in STUDY.files() if isinstance(file, Download)}


def local_files(corpora):
    return [local_path(file) for corpus in corpora for file in corpus.files]


def localized(corpus):
    """A corpus's settings, with the local path of each file."""
    files = {key: getattr(corpus, key) for key in ("source", "target", "tsv")}
    return corpus.plain() | {key: local_path(file) for key, file in files.items() if file}


def filter_job(wildcards):
    pair = STUDY.pairs[wildcards.pair]
    return json.dumps(
        {
            "train": [localized(corpus) for corpus in pair.train],
            "valid": localized(pair.valid),
            "held_out": [localized(corpus) for corpus in pair.held_out],
            "filters": STUDY.filters.plain(),
        }
    )


def pair_files(wildcards):
    pair = STUDY.pairs[wildcards.pair]
    return local_files([*pair.train, pair.valid, *pair.held_out])


def set_files(wildcards):
    settings = STUDY.sets[wildcards.set]
    dictionary = [local_path(settings.terms.dictionary)] if settings.terms else []
    return local_files([settings.corpus]) + dictionary


def set_settings(wildcards):
    settings = STUDY.sets[wildcards.set]
    plain = settings.plain() | {"corpus": localized(settings.corpus)}
    if settings.terms:
        plain["terms"]["dictionary"] = local_path(settings.terms.dictionary)
    return plain


rule download:
    """Local, because a cluster's compute nodes may have no internet."""
    output:
        "results/downloads/{sha256,[0-9a-f]+}/{name,[^/]+}",
    localrule: True
    resources:
        # Not a param: the checksum is in the path, so a new URL is no reason to fetch it again.
        file=lambda w: DOWNLOADS[f"results/downloads/{w.sha256}/{w.name}"].model_dump_json(),
    shell:
        "{PYTHON:q} {SCRIPTS:q}/download.py {resources.file:q} {output:q}"


rule synthesize:
    """The demo's synthetic corpus or dictionary."""
    output:
        f"{OUT}/data/synthetic/{{kind}}.rows{{rows}}.seed{{seed}}.tsv",
    localrule: True
    shell:
        "{PYTHON:q} {SCRIPTS:q}/synthesize.py {wildcards.kind} {wildcards.rows} {wildcards.seed}"
        " {output:q}"


rule filter:
    """Normalise the training corpus, drop bad pairs and count them."""
    input:
        pair_files,
    output:
        train=f"{OUT}/data/{{pair}}/train.tsv",
        valid=f"{OUT}/data/{{pair}}/valid.tsv",
        counts=f"{OUT}/data/{{pair}}/filter.json",
    threads: 16
    params:
        job=filter_job,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/filter.py {params.job:q} {threads} {output:q}"


rule learn_bpe:
    input:
        f"{OUT}/data/{{pair}}/train.tsv",
    output:
        source=f"{OUT}/data/{{pair}}/source.bpe.json",
        target=f"{OUT}/data/{{pair}}/target.bpe.json",
    threads: 16
    params:
        settings=STUDY.bpe.model_dump_json(),
    shell:
        "RAYON_NUM_THREADS={threads} {PYTHON:q} {SCRIPTS:q}/learn_bpe.py {params.settings:q}"
        " {input:q} {output:q}"


rule encode:
    """Token ids, which training maps into memory."""
    input:
        train=f"{OUT}/data/{{pair}}/train.tsv",
        source=f"{OUT}/data/{{pair}}/source.bpe.json",
        target=f"{OUT}/data/{{pair}}/target.bpe.json",
    output:
        directory(f"{OUT}/data/{{pair}}/encoded"),
    threads: 16
    shell:
        "{PYTHON:q} {SCRIPTS:q}/encode.py {threads} {input:q} {output:q}"


rule build_set:
    """A validation or test set, with the terms of each sentence."""
    input:
        files=set_files,
        train=lambda w: f"{OUT}/data/{STUDY.pair_of(w.set)}/train.tsv",
    output:
        examples=f"{OUT}/sets/{{set}}.jsonl",
        facts=f"{OUT}/sets/{{set}}.json",
    params:
        settings=set_settings,
        pair=lambda w: STUDY.pair_of(w.set),
        code=revision("data/sets.py", "data/terms.py", "data/dictionary.py"),
    script:
        "../scripts/build_set.py"
