# What a reader sees: figures, formatted tables and the page. All of it is made from tables.

FIGURES, FORMAT, PAGE = SHOWN.figures(), SHOWN.format_tables(), SHOWN.render_page()


report: "../report/synthetic.rst" if STUDY.synthetic else "../report/study.rst"


rule figures:
    """All figures in one job, because loading matplotlib costs more than drawing one."""
    input:
        FIGURES.inputs,
    output:
        [
            report(str(path), **SHOWN.reported(analysis, drawing.label))
            for path, (analysis, drawing) in zip(SHOWN.pngs, SHOWN.drawings)
        ],
        SHOWN.pdfs,
    log:
        log_of(PATHS / "figures"),
    group:
        "report"
    params:
        call=FIGURES.params,
    script:
        "../scripts/call.py"


rule format_tables:
    """The tables in Markdown and in LaTeX."""
    input:
        FORMAT.inputs,
    output:
        SHOWN.formatted,
    log:
        log_of(PATHS / "tables"),
    group:
        "report"
    params:
        call=FORMAT.params,
    script:
        "../scripts/call.py"


rule page:
    """The report: one HTML file that opens offline."""
    input:
        PAGE.inputs,
    output:
        page=report(
            str(SHOWN.page),
            caption="../report/page.rst",
            category="Report (synthetic data)" if STUDY.synthetic else "Report",
            labels={"Result": "The whole report"},
        ),
    log:
        log_of(SHOWN.page),
    group:
        "report"
    params:
        call=PAGE.params,
    script:
        "../scripts/call.py"
