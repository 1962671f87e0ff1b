# The corpus of the distilled DAT. As in training, no edit of code makes these rules run again.


def distillation():
    if STUDY.models.distilled is None:
        raise WorkflowError("config: models.distilled is not given")
    return STUDY.models.distilled


def student_folders():
    return [model_folder(each["pair"], each["model"], each["seed"]) for each in STUDY.students]


def teacher_shards(wildcards):
    shards = distillation().shards
    return [f"{OUT}/data/{wildcards.pair}/teacher/{i + 1}-of-{shards}.txt" for i in range(shards)]


rule teach:
    """The first seed's Transformer translates one shard of the training sources."""
    input:
        model=lambda w: model_folder(w.pair, "ar"),
        train=f"{OUT}/data/{{pair}}/train.tsv",
    output:
        f"{OUT}/data/{{pair}}/teacher/{{shard,[0-9]+}}-of-{{shards,[0-9]+}}.txt",
    priority: 10
    resources:
        device=STUDY.compute.device,
        gpu_jobs=1,
        batch_size=str(STUDY.compute.batch_size),
    params:
        beam=lambda w: distillation().teacher_beam,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/teach.py --model {input.model:q} --train {input.train:q}"
        " --shard {wildcards.shard} --shards {wildcards.shards} --beam {params.beam}"
        " --device {resources.device} --batch-size {resources.batch_size} --output {output:q}"


rule encode_distilled:
    """Pair the sources with the teacher's translations, as text and as token ids."""
    input:
        train=f"{OUT}/data/{{pair}}/train.tsv",
        shards=teacher_shards,
        source=f"{OUT}/data/{{pair}}/source.bpe.json",
        target=f"{OUT}/data/{{pair}}/target.bpe.json",
    output:
        text=f"{OUT}/data/{{pair}}/distilled/train.tsv",
        ids=directory(f"{OUT}/data/{{pair}}/distilled/encoded"),
    priority: 10
    threads: 16
    params:
        keep=lambda w: "--keep-original" if distillation().keep_original else "",
    shell:
        "{PYTHON:q} {SCRIPTS:q}/encode_distilled.py --train {input.train:q} {params.keep}"
        " --shards {input.shards:q} --bpe {input.source:q} {input.target:q}"
        " --processes {threads} --text {output.text:q} --ids {output.ids:q}"
