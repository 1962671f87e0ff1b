# The n-best lists of each system.

NBEST = f"{OUT}/nbest/{{set}}/{{system}}.beam{{beam}}.seed{{seed}}.jsonl"
SWEPT = f"{OUT}/sweep/{{set}}/{{system}}.beam{{beam}}{EACH_SEED}.jsonl"
FOUND, FOUND_IN_SWEEP = (str(beside("searched", path)) for path in (NBEST, SWEPT))
DECODE = JOBS.call("decoding:decode_set", JOBS.decode)
SWEEP = JOBS.call("decoding:decode_set", JOBS.sweep)
JOIN = JOBS.call("references:with_references", JOBS.add_references)
IMPORT = JOBS.call("outside:import_outputs", JOBS.import_outputs)


rule decode:
    """One system's n-best lists for one set."""
    input:
        DECODE.inputs,
    output:
        lists=FOUND,
    log:
        log_of(FOUND),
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
        lists=FOUND_IN_SWEEP,
    log:
        log_of(FOUND_IN_SWEEP),
    benchmark:
        benchmark_of("sweep", SWEPT)
    resources:
        **ON_DEVICE,
    params:
        call=SWEEP.params,
    script:
        "../scripts/call.py"


rule add_references:
    """Those lists as they are scored and kept."""
    input:
        JOIN.inputs,
    output:
        lists=f"{OUT}/{{kind,nbest|sweep}}/{{set}}/{{name,[^/]+}}.jsonl",
    log:
        log_of(f"{OUT}/{{kind}}/{{set}}/{{name}}.jsonl"),
    localrule: True
    params:
        call=JOIN.params,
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


ruleorder: import_outputs > add_references
