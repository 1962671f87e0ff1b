# fairseq as the trainer of the Transformer, and as the decoder of a system. See docs/fairseq.md.

# Studies share fairseq's environment. This file holds its path.
FAIRSEQ = f"results/environments/fairseq-{'conda' if USES_CONDA else 'own'}/prefix.txt"
FAIRSEQ_TRAINS = STUDY.models.ar.trainer == "fairseq"
FAIRSEQ_SYSTEMS = [name for name, system in SYSTEMS.items() if system.decoder == "fairseq"]

if FAIRSEQ_TRAINS and STUDY.compute.precision == "bf16":
    sys.exit("config: compute.precision: fairseq has no bf16; use auto, fp16 or fp32")
for pair, data in STUDY.pairs.items():
    taken = data.pretrained.get("ar")
    if FAIRSEQ_SYSTEMS and taken and not Path(taken.model, "weights.safetensors").exists():
        sys.exit(
            f"config: systems.{FAIRSEQ_SYSTEMS[0]}.decoder: fairseq cannot run {taken.model}, "
            "which is no lexmap model folder"
        )


def fairseq_environment():
    """Every training waits for this, so that a missing conda does not show only after days."""
    return [FAIRSEQ] if FAIRSEQ_TRAINS or FAIRSEQ_SYSTEMS else []


rule fairseq_environment:
    """Build fairseq's environment with micromamba, mamba or conda."""
    input:
        "envs/fairseq.yaml",
    output:
        "results/environments/fairseq-own/prefix.txt",
    localrule: True
    shell:
        "{PYTHON:q} {SCRIPTS:q}/fairseq_environment.py {input:q} {output:q}"


rule fairseq_conda_environment:
    """Snakemake builds this one. Jobs run outside it, and start fairseq as a process inside it."""
    output:
        "results/environments/fairseq-conda/prefix.txt",
    localrule: True
    conda:
        "../../envs/fairseq.yaml"
    shell:
        'echo "$CONDA_PREFIX" >{output:q}'


rule train_fairseq:
    input:
        source=f"{OUT}/data/{{pair}}/source.bpe.json",
        target=f"{OUT}/data/{{pair}}/target.bpe.json",
        corpus=f"{OUT}/data/{{pair}}/encoded",
        valid=f"{OUT}/data/{{pair}}/valid.tsv",
        ready=ancient(f"{OUT}/scorers/ready"),
        environment=ancient(FAIRSEQ),
    output:
        model=directory(f"{OUT}/models/{{pair}}/{{model}}"),
        log=f"{OUT}/training/{{pair}}/{{model}}.jsonl",
    wildcard_constraints:
        model=r"ar(-seed\d+)?" if FAIRSEQ_TRAINS else "(?!)",
    priority: 10
    threads: lambda w: max(1, workflow.cores // 2)
    resources:
        gpu_jobs=1,
        processes=1,
        attempt=lambda w, attempt: attempt,
    params:
        recipe=recipe,
        checkpoints=checkpoint_folder,
    shell:
        "OMP_NUM_THREADS={threads} exec {PYTHON:q} {SCRIPTS:q}/train_fairseq.py"
        " --environment {input.environment:q} --processes {resources.processes}"
        " --attempt {resources.attempt} --recipe {params.recipe:q} --how {HOW_TO_TRAIN:q}"
        " --bpe {input.source:q} {input.target:q} --corpus {input.corpus:q} --valid {input.valid:q}"
        " --model {output.model:q} --log {output.log:q} --wandb {OUT}/wandb"
        " --checkpoints {params.checkpoints}"


rule decode_fairseq:
    """One system's n-best lists for one set, from fairseq-interactive."""
    input:
        model=lambda w: model_for("ar", w.set, w.seed),
        examples=f"{OUT}/sets/{{set}}.jsonl",
        environment=ancient(FAIRSEQ),
    output:
        f"{OUT}/nbest/{{set}}/{{system}}.beam{{beam}}.seed{{seed}}.jsonl",
    wildcard_constraints:
        system="|".join(FAIRSEQ_SYSTEMS) or "(?!)",
    resources:
        device=STUDY.compute.device,
        gpu_jobs=1,
        batch_size=str(STUDY.compute.batch_size),
    params:
        job=decode_job,
        code=DECODING_CODE + revision("lexmap.fairseq.decode"),
    script:
        "../scripts/decode_fairseq.py"


ruleorder: train_fairseq > train
ruleorder: decode_fairseq > decode
