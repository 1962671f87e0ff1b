# A rule for each step of each analysis, ours or another package's. See lexmap/study/analyses.

for analysis, plan in STUDY.plans.items():
    for step in plan.steps:
        call, first = (
            Call(step.function, step.arguments, STUDY.seeds[0]),
            [*step.outputs.values()][0],
        )

        rule:
            name:
                step.rule
            input:
                call.inputs,
            output:
                **{name: flagged(analysis, path) for name, path in step.outputs.items()},
            log:
                log_of(first),
            benchmark:
                benchmark_of(step.rule, first)
            group:
                step.group
            threads: (lambda w: workflow.cores) if step.alone else 1
            resources:
                **(ON_DEVICE if step.runs_model else {}),
            params:
                call=call.params,
            script:
                "../scripts/call.py"
