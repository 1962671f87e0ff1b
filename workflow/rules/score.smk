# Score each system's best outputs: the paper's Tables 1 and 2.

SPLITS = {"main": STUDY.test_sets, "validation": STUDY.validation_sets}
BOOTSTRAP = STUDY.analysis.bootstrap.plain()


wildcard_constraints:
    split="main|validation",


def table_file(name):
    return f"{OUT}/tables/{name}.csv"


def reported(path, caption, label, category="Tables"):
    """An output that `snakemake --report` shows, with workflow/report/<caption>.rst."""
    category += " (synthetic data)" if STUDY.synthetic else ""
    caption = f"../report/{caption}.rst"
    return report(path, caption=caption, category=category, labels={"Result": label})


def analysis_revision(*modules):
    """The fingerprint of an analysis, with the code that all analyses share."""
    return revision("lexmap.study.report.page")


def scores_of(metrics, sets):
    return [path for path in metric_scores(sets) if Path(path).parent.name in metrics]


def table_scores(wildcards):
    return scores_of(["comet", "metricx", "perplexity"], SPLITS[wildcards.split])


rule score_table:
    """Coverage, BLEU, chrF and the neural metrics of each system, with signatures."""
    input:
        lists=lambda wildcards: nbest_lists(SPLITS[wildcards.split]),
        scores=table_scores,
    output:
        table=reported(table_file("{split}"), "scores", "Tables 1 and 2: {split}"),
        seeds=table_file("{split}_seeds"),
        signatures=table_file("{split}_signatures"),
    params:
        code=analysis_revision("scores"),
    script:
        "../scripts/score_table.py"


rule significance:
    """Confidence intervals, and paired bootstrap tests between systems."""
    input:
        lists=lambda wildcards: nbest_lists(SPLITS[wildcards.split]),
        scores=table_scores,
    output:
        intervals=table_file("{split}_intervals"),
        tests=reported(table_file("{split}_significance"), "tests", "Paired tests: {split}"),
    params:
        bootstrap=BOOTSTRAP,
        code=analysis_revision("scores"),
    script:
        "../scripts/significance.py"


rule system_outputs:
    """Outputs as plain text, the terms and sentences that were missed, and examples."""
    input:
        lists=nbest_lists(STUDY.test_sets),
    output:
        texts=directory(f"{OUT}/outputs"),
        missed=reported(table_file("missed_terms"), "missed_terms", "Missed terms"),
        failures=table_file("failures"),
        examples=table_file("examples"),
    params:
        examples=STUDY.analysis.examples,
        code=analysis_revision("outputs"),
    script:
        "../scripts/system_outputs.py"
