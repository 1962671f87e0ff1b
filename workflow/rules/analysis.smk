# The paper's analyses of the two decoding spaces. Each reads saved files and writes tables.

SWEPT = STUDY.sweep_sets
SWEEP_ANALYSES = ["sweep", "divergence", "mass", "speed"] if SWEPT else []
TIMED_TEST_SETS = [name for name in STUDY.timed_sets if name in STUDY.test_sets]
# A distilled model is shown if a system uses it, so that the report alone never has one trained.
DISTILS = any(system.model == "distilled" for system in STUDY.systems.values())
SHOWN_MODELS = [*STUDY.trained, *(STUDY.students if DISTILS else [])]
SHOWN_NAMES = [f"{m['pair']}/{model_name(m['model'], m['seed'])}" for m in SHOWN_MODELS]


def divergence_lists():
    if not SWEPT:
        return []
    beam = STUDY.analysis.divergence.beam_among(STUDY.sweep.beams)
    return [path for path in sweep_lists(SWEPT) if path.endswith(f".beam{beam}.jsonl")]


rule sweep_quality:
    """Figure 1: BLEU against beam size, for the top hypothesis and after reranking."""
    input:
        lists=sweep_lists(SWEPT),
        rescored=rescored_lists(SWEPT),
        quality=scores_of(["comet_qe"], SWEPT),
    output:
        table=reported(table_file("sweep"), "reranking", "BLEU against beam size"),
        contrasts=table_file("sweep_contrasts"),
    params:
        bootstrap=BOOTSTRAP,
        code=analysis_revision("sweep", "rerank", "contrasts"),
    script:
        "../scripts/sweep_quality.py"


rule divergence:
    """Figures 2 and 3: where each pair of candidates first differs."""
    input:
        lists=divergence_lists(),
    output:
        table=table_file("divergence"),
        contrasts=table_file("divergence_contrasts"),
    params:
        settings={"bins": STUDY.analysis.divergence.bins, "bootstrap": BOOTSTRAP},
        code=analysis_revision("divergence", "contrasts"),
    script:
        "../scripts/divergence.py"


rule mass:
    """Figure 4: the probability that a beam holds, and its log-probabilities per token."""
    input:
        lists=sweep_lists(SWEPT),
    output:
        table=reported(table_file("mass"), "mass", "Probability held by the beam"),
        contrasts=table_file("mass_contrasts"),
    params:
        bootstrap=BOOTSTRAP,
        code=analysis_revision("mass", "contrasts"),
    script:
        "../scripts/mass.py"


rule speed:
    """Table 3: decoding time against beam size."""
    input:
        times=[f"{OUT}/timing/{name}.jsonl" for name in SWEPT],
        machines=[f"{OUT}/timing/{name}.json" for name in SWEPT],
    output:
        table=reported(table_file("speed"), "speed", "Table 3: decoding time"),
        contrasts=table_file("speed_contrasts"),
    params:
        bootstrap=BOOTSTRAP,
        code=analysis_revision("speed", "contrasts"),
    script:
        "../scripts/speed.py"


rule tradeoff:
    """Each system's quality beside its time per sentence, and both against GBS."""
    input:
        times=table_file("system_times"),
        intervals=table_file("main_intervals"),
        tests=table_file("main_significance"),
    output:
        table=reported(table_file("tradeoff"), "tradeoff", "Quality against time"),
    params:
        models={name: system.kind for name, system in STUDY.all_systems.items()},
        code=analysis_revision("tradeoff"),
    script:
        "../scripts/tradeoff.py"


rule findings:
    """Whether each of the paper's findings holds on this study's numbers."""
    input:
        contrasts=[table_file(f"{name}_contrasts") for name in SWEEP_ANALYSES],
    output:
        table=reported(table_file("findings"), "findings", "Verdicts on the findings"),
    params:
        code=analysis_revision("findings", "contrasts"),
    script:
        "../scripts/findings.py"


rule graph_tables:
    """One sentence's graph for each set of the sweep."""
    input:
        graphs=graphs(SWEPT),
    output:
        sentences=table_file("graphs"),
        words=table_file("graph_words"),
        links=table_file("graph_links"),
    params:
        sets=SWEPT,
        code=analysis_revision("graph"),
    script:
        "../scripts/graph_tables.py"


rule overview:
    """The test sets, what the filters dropped, the models and their training curves."""
    input:
        sets=[f"{OUT}/sets/{name}.json" for name in STUDY.sets],
        filters=[f"{OUT}/data/{pair}/filter.json" for pair in STUDY.corpus_pairs],
        models=[f"{OUT}/models/{name}" for name in SHOWN_NAMES],
        logs=[f"{OUT}/training/{name}.jsonl" for name in SHOWN_NAMES],
    output:
        sets=table_file("sets"),
        filters=reported(table_file("filters"), "filters", "What the filters dropped"),
        models=table_file("models"),
        training=table_file("training"),
    params:
        names={"sets": list(STUDY.sets), "pairs": STUDY.corpus_pairs, "models": SHOWN_MODELS},
        code=analysis_revision("overview"),
    script:
        "../scripts/overview.py"


include: "exact.smk"
