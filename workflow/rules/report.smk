# What a reader sees: figures, formatted tables and the page. All of it is made from tables.

from lexmap.study.report.provenance import shown_config


report: "../report/synthetic.rst" if STUDY.synthetic else "../report/study.rst"


# The label of each figure. A name starts with the figure's kind, which also names its caption.
FIGURES = {"training": "Training curves"} if SHOWN_MODELS else {}
FIGURE_TABLES = ["training"]
if SWEPT:
    FIGURES["reranking"] = "Figure 1: BLEU against beam size"
    FIGURES |= {f"divergence_{p}": f"Figures 2 and 3: {p}" for p in map(STUDY.pair_of, SWEPT)}
    FIGURES |= {"mass": "Figure 4: probability held by the beam", "speed": "Decoding time"}
    FIGURES |= {f"graph_{name}": f"A graph of {name}" for name in SWEPT}
    FIGURE_TABLES += [*SWEEP_ANALYSES, "graphs", "graph_words", "graph_links"]
    FIGURES["diversity"] = "Diversity against beam size"
    FIGURE_TABLES += ["diversity"]
if "exact_mass" in EXACT_TABLES:
    FIGURES["exact"] = "Share of the exact probability"
if "search_errors" in EXACT_TABLES:
    FIGURES["errors"] = "Search errors"
FIGURES |= {f"tradeoff_{name}": f"Quality against time: {name}" for name in TIMED_TEST_SETS}
TRADEOFF_TABLES = ["tradeoff"] if TIMED_TEST_SETS else []
FIGURE_TABLES += [*EXACT_TABLES, *TRADEOFF_TABLES]

FORMATTED = ["main", "main_significance", "findings"]
FORMATTED += ["validation"] if STUDY.validation_sets else []
FORMATTED += ["sweep", "mass", "speed"] if SWEPT else []
FORMATTED += [*EXACT_TABLES, *DIVERSITY_TABLES, *TRADEOFF_TABLES]
FORMATTED += ["tuning"] if "tuning" in quality_tables() else []


def table_files():
    """Every CSV table."""
    names = ["main", "main_seeds", "main_signatures", "main_intervals", "main_significance"]
    names += ["missed_terms", "failures", "examples", "findings"]
    names += ["sets", "filters", "models", "training"]
    if STUDY.validation_sets:
        names += ["validation", "validation_seeds", "validation_signatures"]
    if SWEPT:
        names += [f"{name}{part}" for name in SWEEP_ANALYSES for part in ("", "_contrasts")]
        names += ["graphs", "graph_words", "graph_links", "diversity_contrasts"]
    names += [*EXACT_TABLES, *DIVERSITY_TABLES, *TRADEOFF_TABLES, *quality_tables()]
    return [table_file(name) for name in names]


def figure_files(ending="png"):
    """Every figure, as PNG or as PDF."""
    return [f"{OUT}/figures/{name}.{ending}" for name in FIGURES]


def formatted_files(ending):
    return [f"{OUT}/tables/{name}.{ending}" for name in FORMATTED]


def study_outputs():
    """All that a study shows."""
    tables = [*table_files(), *formatted_files("md"), *formatted_files("tex")]
    figures = [*figure_files("png"), *figure_files("pdf")]
    return [*tables, *figures, f"{OUT}/outputs", f"{OUT}/report/index.html"]


def report_revision(*modules):
    return revision("lexmap.study.report.page", "lexmap.study.report.figures")


rule figures:
    """All figures in one job, because loading matplotlib costs more than drawing one."""
    input:
        tables=[table_file(name) for name in FIGURE_TABLES],
    output:
        png=[
            reported(path, name.split("_")[0], label, "Figures")
            for path, (name, label) in zip(figure_files("png"), FIGURES.items())
        ],
        pdf=figure_files("pdf"),
    params:
        settings={"plots": STUDY.plots.plain(), "synthetic": STUDY.synthetic},
        code=report_revision(
            "figures", "exact_figures", "tradeoff_figure", "graph", "panels", "style"
        ),
    script:
        "../scripts/figures.py"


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
        code=report_revision(
            "tables", "display", "findings", "paper", "exact", "diversity", "tradeoff", "tuning"
        ),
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
        code=report_revision(),
    script:
        "../scripts/page.py"
