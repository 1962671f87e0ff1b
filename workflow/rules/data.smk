# From raw files to encoded training data and test sets.

from lexmap.settings import Settings

DOWNLOADS = {local_path(file): file for _, file in STUDY.files() if isinstance(file, Download)}


def local_files(corpora):
    return list(dict.fromkeys(local_path(file) for corpus in corpora for file in corpus.files))


def localized(settings):
    """Plain settings with the local path of each file, so that a new URL reruns nothing."""
    if isinstance(settings, Download | Synthetic):
        return local_path(settings)
    if isinstance(settings, Settings):
        return {key: localized(value) for key, value in settings}
    return list(settings) if isinstance(settings, tuple) else settings


def filter_job(wildcards):
    pair = STUDY.pairs[wildcards.pair]
    return json.dumps(
        {
            "train": [localized(corpus) for corpus in pair.train],
            "valid": localized(pair.valid),
            "held_out": [localized(corpus) for corpus in pair.held_out],
            "filters": STUDY.filters_for(wildcards.pair).plain(),
        }
    )


def pair_files(wildcards):
    pair = STUDY.pairs[wildcards.pair]
    return local_files([*pair.train, pair.valid, *pair.held_out])


def set_files(wildcards):
    settings = STUDY.sets[wildcards.set]
    terms = [local_path(settings.terms.file)] if settings.terms else []
    return local_files([settings.corpus]) + terms


def training_text(wildcards):
    pair = STUDY.pair_of(wildcards.set)
    return f"{OUT}/data/{pair}/train.tsv" if pair in STUDY.corpus_pairs else []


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
    threads: 16
    shell:
        "{PYTHON:q} {SCRIPTS:q}/encode.py {threads} {input:q} {output:q}"


rule build_set:
    """A validation or test set, with the terms of each sentence."""
    input:
        files=set_files,
        train=training_text,
    output:
        examples=f"{OUT}/sets/{{set}}.jsonl",
        facts=f"{OUT}/sets/{{set}}.json",
    params:
        settings=lambda w: localized(STUDY.sets[w.set]),
        pair=lambda w: STUDY.pair_of(w.set),
        code=revision("lexmap.data.sets"),
    script:
        "../scripts/build_set.py"
