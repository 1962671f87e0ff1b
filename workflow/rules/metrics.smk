# Neural metrics: fetch and try each checkpoint before training, then score the n-best lists.

from snakemake.settings.types import DeploymentMethod

from lexmap.metrics.neural.scorer import COMET_METRICS, local_inputs

# Studies share COMET's environment. This file holds the path of its Python.
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
COMET_PYTHON = f"results/environments/comet-{'conda' if USES_CONDA else 'uv'}/python.txt"


def target_language(pair):
    return pair.split("-")[1]


def scorer_name(metric, pair):
    """Perplexity has a model for each target language. The other metrics have one for all."""
    return f"{metric}-{target_language(pair)}" if metric == "perplexity" else metric


try:
    SCORERS = {
        scorer_name(metric, pair): STUDY.metrics.recipe(metric, target_language(pair))
        for metric in STUDY.metrics.enabled
        for pair in STUDY.pairs
    }
except LexmapError as error:
    sys.exit(str(error))


def metric_checks():
    """Files that exist once every metric of the config has been fetched and has run."""
    return [f"{OUT}/scorers/{name}.json" for name in SCORERS]


def metric_scores(sets):
    return [
        f"{OUT}/scores/{metric}/{name}.jsonl" for metric in STUDY.metrics.enabled for name in sets
    ]


def environment_of(metric):
    return [COMET_PYTHON] if metric in COMET_METRICS else []


rule comet_environment:
    """Build COMET's environment with uv, so that users need no conda."""
    input:
        requirements="envs/comet.txt",
    output:
        "results/environments/comet-uv/python.txt",
    localrule: True
    script:
        "../scripts/comet_environment.py"


rule comet_conda_environment:
    """Snakemake builds this one. Jobs run outside it, and start COMET as a process inside it."""
    output:
        "results/environments/comet-conda/python.txt",
    localrule: True
    conda:
        "../../envs/comet.yaml"
    shell:
        'echo "$CONDA_PREFIX/bin/python" >{output:q}'


rule prepare_metric:
    """Local, because a cluster's compute nodes may have no internet."""
    input:
        python=lambda w: environment_of(SCORERS[w.scorer]["metric"]),
        files=lambda w: local_inputs(SCORERS[w.scorer]),
    output:
        f"{OUT}/scorers/{{scorer}}.json",
    wildcard_constraints:
        scorer="|".join(SCORERS) or "(?!)",
    localrule: True
    params:
        recipe=lambda w: SCORERS[w.scorer],
    script:
        "../scripts/prepare_metric.py"


rule score_neural:
    input:
        scorer=lambda w: f"{OUT}/scorers/{scorer_name(w.metric, STUDY.pair_of(w.set))}.json",
        python=lambda w: environment_of(w.metric),
        nbest=lambda w: nbest_lists([w.set]),
        sweep=lambda w: sweep_lists([w.set]),
    output:
        f"{OUT}/scores/{{metric}}/{{set}}.jsonl",
    log:
        f"{OUT}/logs/score_neural/{{metric}}.{{set}}.log",
    wildcard_constraints:
        metric="|".join(STUDY.metrics.enabled) or "(?!)",
    threads: 4
    # Unlike params, these can change without anything being scored again.
    resources:
        device=STUDY.compute.device,
        gpu_jobs=1,
        batch_size=lambda w: getattr(STUDY.metrics, w.metric).batch_size,
    params:
        cache=f"{OUT}/cache/metrics",
        revision=revision("lexmap.metrics.neural.scoring"),
    script:
        "../scripts/score_neural.py"
