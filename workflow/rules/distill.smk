# The corpus of the distilled DAT. As in training, no edit of code makes these rules run again.


rule teach:
    """The first seed's Transformer translates one shard of the training sources."""
    input:
        model=f"{OUT}/models/{{pair}}/ar",
        train=f"{OUT}/data/{{pair}}/train.tsv",
    output:
        f"{OUT}/data/{{pair}}/teacher/{{shard,[0-9]+}}-of-{{shards,[0-9]+}}.txt",
    log:
        log_of(f"{OUT}/data/{{pair}}/teacher/{{shard}}-of-{{shards}}.txt"),
    benchmark:
        benchmark_of("teach", f"{OUT}/data/{{pair}}/teacher/{{shard}}-of-{{shards}}.txt")
    priority: 10
    resources:
        device=STUDY.compute.device,
        gpu_jobs=1,
        batch_size=str(STUDY.compute.batch_size),
    params:
        beam=lambda w: JOBS.distillation.teacher_beam,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/teach.py --model {input.model:q} --train {input.train:q}"
        " --shard {wildcards.shard} --shards {wildcards.shards} --beam {params.beam}"
        " --device {resources.device} --batch-size {resources.batch_size} --output {output:q}"


rule encode_distilled:
    """Pair the sources with the teacher's translations, as text and as token ids."""
    input:
        train=f"{OUT}/data/{{pair}}/train.tsv",
        shards=JOBS.teacher_shards,
        source=f"{OUT}/data/{{pair}}/source.bpe.json",
        target=f"{OUT}/data/{{pair}}/target.bpe.json",
    output:
        text=f"{OUT}/data/{{pair}}/distilled/train.tsv",
        ids=directory(f"{OUT}/data/{{pair}}/distilled/encoded"),
    log:
        log_of(f"{OUT}/data/{{pair}}/distilled/train.tsv"),
    benchmark:
        benchmark_of("encode_distilled", f"{OUT}/data/{{pair}}/distilled/train.tsv")
    priority: 10
    threads: 16
    params:
        keep=lambda w: "--keep-original" if JOBS.distillation.keep_original else "",
    shell:
        "{PYTHON:q} {SCRIPTS:q}/encode_distilled.py --train {input.train:q} {params.keep}"
        " --shards {input.shards:q} --bpe {input.source:q} {input.target:q}"
        " --processes {threads} --text {output.text:q} --ids {output.ids:q}"
