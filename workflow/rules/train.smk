# Training. What a job needs to resume is in checkpoints/, as Snakemake deletes declared outputs.

HOW_TO_TRAIN = JOBS.how_to_train


rule metrics_ready:
    """Holds training back until every metric has been tried, so that none fails after days."""
    input:
        JOBS.before_training,
    output:
        touch(f"{OUT}/scorers/ready"),
    localrule: True


rule train:
    input:
        source=f"{OUT}/data/{{pair}}/source.bpe.json",
        target=f"{OUT}/data/{{pair}}/target.bpe.json",
        corpus=JOBS.training_corpus,
        valid=f"{OUT}/data/{{pair}}/valid.tsv",
        ready=ancient(f"{OUT}/scorers/ready"),
    output:
        model=directory(f"{OUT}/models/{{pair}}/{{model}}"),
        log=f"{OUT}/training/{{pair}}/{{model}}.jsonl",
    log:
        log_of(f"{OUT}/models/{{pair}}/{{model}}"),
    benchmark:
        benchmark_of("train", f"{OUT}/models/{{pair}}/{{model}}")
    wildcard_constraints:
        model=model_folders(STUDY.models),
    priority: 10
    # Small models use cores better side by side than one after the other.
    threads: lambda w: max(1, workflow.cores // 2)
    # One process, unless a profile or --set-resources says otherwise. See docs/cluster.md.
    resources:
        gpu_jobs=1,
        launcher="local",
        nodes=1,
        processes=1,
        attempt=lambda w, attempt: attempt,
    params:
        recipe=JOBS.recipe,
        checkpoints=JOBS.checkpoints,
    shell:
        "exec {PYTHON:q} {SCRIPTS:q}/launch.py --launcher {resources.launcher}"
        " --nodes {resources.nodes} --processes {resources.processes} --threads {threads}"
        " --attempt {resources.attempt}"
        " --checkpoints {params.checkpoints} --"
        " {PYTHON:q} {SCRIPTS:q}/train.py --recipe {params.recipe:q} --how {HOW_TO_TRAIN:q}"
        " --bpe {input.source:q} {input.target:q} --corpus {input.corpus:q} --valid {input.valid:q}"
        " --model {output.model:q} --log {output.log:q} --wandb {OUT}/wandb"
        " --checkpoints {params.checkpoints}"
