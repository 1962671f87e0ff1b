# The n-best lists of each system.

NBEST = f"{OUT}/nbest/{{set}}/{{system}}.beam{{beam}}.seed{{seed}}.jsonl"
SWEPT = f"{OUT}/sweep/{{set}}/{{system}}.beam{{beam}}{EACH_SEED}.jsonl"
DECODE = JOBS.call("decoding:decode_set", JOBS.decode)
SWEEP = JOBS.call("decoding:decode_set", JOBS.sweep)
IMPORT = JOBS.call("outside:import_outputs", JOBS.import_outputs)


rule decode:
    """One system's n-best lists for one set."""
    input:
        DECODE.inputs,
    output:
        lists=NBEST,
    log:
        log_of(NBEST),
    benchmark:
        benchmark_of("decode", NBEST)
    wildcard_constraints:
        system=one_of(name for name in JOBS.systems if name not in JOBS.by_fairseq),
    resources:
        **ON_DEVICE,
    params:
        call=DECODE.params,
    script:
        "../scripts/call.py"


rule sweep:
    """The same at one beam size of the sweep."""
    input:
        SWEEP.inputs,
    output:
        lists=SWEPT,
    log:
        log_of(SWEPT),
    benchmark:
        benchmark_of("sweep", SWEPT)
    resources:
        **ON_DEVICE,
    params:
        call=SWEEP.params,
    script:
        "../scripts/call.py"


rule import_outputs:
    """Another tool's translations of one set."""
    input:
        IMPORT.inputs,
    output:
        lists=NBEST,
    log:
        log_of(NBEST),
    wildcard_constraints:
        system=one_of(JOBS.imported),
    params:
        call=IMPORT.params,
    script:
        "../scripts/call.py"
