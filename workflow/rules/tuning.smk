# Choices made on validation data. See docs/quality.md.

TUNING = f"{OUT}/tuning/{{set}}/{{system}}.seed{{seed}}"
CANDIDATES = JOBS.call("decoding:tuning_lists", JOBS.tuning_lists)
TUNE = JOBS.call("tuning:tune", JOBS.tune)


rule tuning_lists:
    """A validation set at each length exponent, with what the second stage knows of each list."""
    input:
        CANDIDATES.inputs,
    output:
        lists=f"{TUNING}.lists.jsonl",
    log:
        log_of(f"{TUNING}.lists.jsonl"),
    benchmark:
        benchmark_of("tuning_lists", f"{TUNING}.lists.jsonl")
    resources:
        **ON_DEVICE,
    params:
        call=CANDIDATES.params,
    script:
        "../scripts/call.py"


rule tune:
    """Score every point of a system's grid on those lists, and choose one."""
    input:
        TUNE.inputs,
    output:
        trials=f"{TUNING}.trials.jsonl",
    log:
        log_of(f"{TUNING}.trials.jsonl"),
    params:
        call=TUNE.params,
    script:
        "../scripts/call.py"
