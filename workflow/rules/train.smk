# Training. What a job needs to resume is in checkpoints/, as Snakemake deletes declared outputs.

# None of this changes the weights, so it is not a param and changing it trains nothing again.
HOW_TO_TRAIN = json.dumps(
    {
        "compute": STUDY.compute.plain(),
        "wandb": STUDY.wandb.plain(),
        "study": STUDY.study,
        "synthetic": STUDY.synthetic,
    }
)


def recipe(wildcards):
    kind, _, seed = wildcards.model.partition("-seed")
    model = getattr(STUDY.models, kind)
    if kind == "distilled":
        kind, model = "dat", distillation().student
    return json.dumps(
        {"pair": wildcards.pair, "seed": int(seed or STUDY.seeds[0]), kind: model.plain()}
    )


def training_corpus(wildcards):
    inside = "distilled/" if wildcards.model.startswith("distilled") else ""
    return f"{OUT}/data/{wildcards.pair}/{inside}encoded"


def checkpoint_folder(wildcards):
    """It always names the seed, so that reordering `seeds` loses no training."""
    kind, _, seed = wildcards.model.partition("-seed")
    return f"{OUT}/checkpoints/{wildcards.pair}/{kind}-seed{seed or STUDY.seeds[0]}"


rule metrics_ready:
    """Holds training back until every metric has been tried, so that none fails after days."""
    input:
        metric_checks(),
        lambda w: fairseq_environment(),
    output:
        touch(f"{OUT}/scorers/ready"),
    localrule: True


rule train:
    input:
        source=f"{OUT}/data/{{pair}}/source.bpe.json",
        target=f"{OUT}/data/{{pair}}/target.bpe.json",
        corpus=training_corpus,
        valid=f"{OUT}/data/{{pair}}/valid.tsv",
        ready=ancient(f"{OUT}/scorers/ready"),
    output:
        model=directory(f"{OUT}/models/{{pair}}/{{model}}"),
        log=f"{OUT}/training/{{pair}}/{{model}}.jsonl",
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
        recipe=recipe,
        checkpoints=checkpoint_folder,
    shell:
        "exec {PYTHON:q} {SCRIPTS:q}/launch.py --launcher {resources.launcher}"
        " --nodes {resources.nodes} --processes {resources.processes} --threads {threads}"
        " --attempt {resources.attempt}"
        " --checkpoints {params.checkpoints} --"
        " {PYTHON:q} {SCRIPTS:q}/train.py --recipe {params.recipe:q} --how {HOW_TO_TRAIN:q}"
        " --bpe {input.source:q} {input.target:q} --corpus {input.corpus:q} --valid {input.valid:q}"
        " --model {output.model:q} --log {output.log:q} --wandb {OUT}/wandb"
        " --checkpoints {params.checkpoints}"
