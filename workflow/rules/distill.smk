# The corpus of the distilled DAT.

TEACH = JOBS.dear("teaching:teach", JOBS.teach)
ENCODE_DISTILLED = JOBS.call("encoding:encode_distilled", JOBS.encode_distilled)


rule teach:
    """The first seed's Transformer translates one shard of the training sources."""
    input:
        TEACH.inputs,
    output:
        text=f"{OUT}/data/{{pair}}/teacher/{{shard,[0-9]+}}-of-{{shards,[0-9]+}}.txt",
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
        call=TEACH.params,
    script:
        "../scripts/call.py"


rule encode_distilled:
    """Pair the sources with the teacher's translations, as text and as token ids."""
    input:
        ENCODE_DISTILLED.inputs,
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
        call=ENCODE_DISTILLED.params,
    script:
        "../scripts/call.py"
