# What a reader sees: figures, formatted tables and the page. All of it is made from tables.

from lexmap.report.provenance import shown_config


report: "../report/synthetic.rst" if STUDY.synthetic else "../report/study.rst"


SWEPT_PAIRS = list(dict.fromkeys(map(STUDY.pair_of, SWEPT)))
# Each kind of figure: its file's name, its label, and the tables that it reads.
FIGURES = {
    "training": ("training", "Training curves", ["training"]),
    "reranking": ("reranking", "Figure 1: BLEU against beam size", ["sweep"]),
    "divergence": ("divergence_{pair}", "Figures 2 and 3: divergence, {pair}", ["divergence"]),
    "mass": ("mass", "Figure 4: probability held by the beam", ["mass"]),
    "speed": ("speed", "Decoding time", ["speed"]),
    "graph": ("graph_{set}", "A graph of {set}", ["graphs", "graph_words", "graph_links"]),
}
FORMATTED = ["main", "main_significance", "findings"]
FORMATTED += ["validation"] if STUDY.validation_sets else []
FORMATTED += ["sweep", "mass", "speed"] if SWEPT else []


def table_files():
    """Every CSV table."""
    names = ["main", "main_seeds", "main_signatures", "main_intervals", "main_significance"]
    names += ["missed_terms", "failures", "examples", "findings"]
    names += ["sets", "filters", "models", "training"]
    if STUDY.validation_sets:
        names += ["validation", "validation_seeds", "validation_signatures"]
    if SWEPT:
        names += [f"{name}{part}" for name in SWEEP_ANALYSES for part in ("", "_contrasts")]
        names += ["graphs", "graph_words", "graph_links"]
    return [table_file(name) for name in names]


def figure_files(ending="png"):
    """Every figure, as PNG or as PDF."""
    names = ["training"]
    if SWEPT:
        names += ["reranking", *(f"divergence_{pair}" for pair in SWEPT_PAIRS), "mass", "speed"]
        names += [f"graph_{name}" for name in SWEPT]
    return [f"{OUT}/figures/{name}.{ending}" for name in names]


def formatted_files(ending):
    return [f"{OUT}/tables/{name}.{ending}" for name in FORMATTED]


def study_outputs():
    """All that a study shows."""
    tables = [*table_files(), *formatted_files("md"), *formatted_files("tex")]
    figures = [*figure_files("png"), *figure_files("pdf")]
    return [*tables, *figures, f"{OUT}/outputs", f"{OUT}/report/index.html"]


def report_revision(*modules):
    files = [f"report/{module}" for module in ["names.py", *modules]]
    return revision(*files, "analysis/tables.py", "analysis/findings.py")


for figure_kind, (figure_name, figure_label, figure_tables) in FIGURES.items():

    rule:
        name:
            f"figure_{figure_kind}"
        input:
            tables=[table_file(name) for name in figure_tables],
        output:
            png=reported(f"{OUT}/figures/{figure_name}.png", figure_kind, figure_label, "Figures"),
            pdf=f"{OUT}/figures/{figure_name}.pdf",
        params:
            settings={"plots": STUDY.plots.plain(), "synthetic": STUDY.synthetic},
            code=report_revision("figures.py", "graph.py", "style.py"),
        script:
            "../scripts/figure.py"


rule format_tables:
    """The paper's tables in Markdown and in LaTeX."""
    input:
        tables=[table_file(name) for name in [*FORMATTED, "main_intervals", "sets"]],
    output:
        markdown=formatted_files("md"),
        latex=formatted_files("tex"),
    params:
        settings={
            "systems": {
                name: {"model": system.model, "terms": system.terms}
                for name, system in STUDY.systems.items()
            },
            "synthetic": STUDY.synthetic,
        },
        code=report_revision("tables.py", "display.py", "findings.py", "paper.py"),
    script:
        "../scripts/format_tables.py"


rule page:
    """The report: one HTML file that opens offline."""
    input:
        tables=table_files(),
        figures=figure_files(),
    output:
        page=reported(f"{OUT}/report/index.html", "page", "The whole report", "Report"),
    params:
        config=shown_config(STUDY),
        code=revision("report", "analysis/tables.py", "analysis/findings.py", "metrics/coverage.py"),
    script:
        "../scripts/page.py"
