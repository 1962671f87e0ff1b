import pandas as pd
import pytest
from markdown_it import MarkdownIt

from lexmap.analysis.tables import write_table
from lexmap.study.report.console import summary
from lexmap.study.report.display import Cell, Display, cells, to_latex, to_markdown
from lexmap.study.report.names import digits_for, number, score

TABLE = Display(
    "Scores",
    ["System", "BLEU ↑"],
    [("a_set", [[Cell("GBS"), Cell("−1.0", ("[−2.0, 0.0]",), bold=True)], cells("DAT", "–")])],
    ["95% of it."],
)


def test_markdown_by_hand():
    assert to_markdown(TABLE).splitlines() == [
        "**Scores**",
        "",
        "| System | BLEU ↑ |",
        "| :-- | --: |",
        r"| *a\_set* |  |",
        "| GBS | **−1.0** [−2.0, 0.0] |",
        "| DAT | – |",
        "",
        "95% of it.",
    ]


def test_latex_by_hand():
    lines = to_latex(TABLE, "main").splitlines()
    assert lines[lines.index(r"\begin{tabular}{lr}") + 1 :] == [
        r"\toprule",
        r"System & BLEU $\uparrow$ \\",
        r"\midrule",
        r"\multicolumn{2}{l}{\textit{a\_set}} \\",
        r"GBS & \textbf{$-$1.0} \\",
        r" & {\scriptsize {[}$-$2.0, 0.0{]}} \\",
        r"DAT & -- \\",
        r"\bottomrule",
        r"\end{tabular}}",
        r"\caption{Scores. 95\% of it.}",
        r"\label{tab:main}",
        r"\end{table*}",
    ]


@pytest.mark.parametrize(
    "text", ["a|b", "<img src=x>", "[a](b)", "![a][b]", "*a* _b_ `c` ~~d~~", "&amp;", r"a\|b\\"]
)
def test_text_stays_text_in_markdown(text):
    written = to_markdown(Display("T", ["A", "B"], [("", [cells(text, "last")])], [text]))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(written)
    inline = [[(t.type, t.content) for t in token.children] for token in tokens if token.children]
    assert inline[-3:] == [[("text", text)], [("text", "last")], [("text", text)]]


def test_text_stays_text_in_latex():
    written = to_latex(Display("T", ["A"], [("", [cells("\\input{x}\n\n$1 & #2 ~^")])]), "t")
    escaped = r"\textbackslash{}input\{x\} \$1 \& \#2 \textasciitilde{}\textasciicircum{} \\"
    assert escaped in written.splitlines()


@pytest.mark.parametrize("write", [to_markdown, lambda display: to_latex(display, "t")])
def test_only_synthetic_tables_say_so(write):
    assert "Synthetic data" in write(TABLE.marked(True))
    assert "Synthetic" not in write(TABLE.marked(False))


def test_rounding_does_not_mislead():
    assert [score(value, "coverage") for value in (99.96, 100)] == ["99.9", "100.0"]
    assert [number(v, 1, signed=True) for v in (-0.01, 0.26, -0.26)] == ["0.0", "+0.3", "−0.3"]
    assert [digits_for([value], 3) for value in (0.01234, 8.69, 9.999, 5630, 0)] == [4, 2, 1, 0, 2]
    assert digits_for([0.5, 0.00012, float("nan")], 2, fewest=3) == 5


def test_the_console_summary_by_hand(tmp_path):
    columns = ["test_set", "system", "beam", "coverage", "bleu", "chrf", "metricx"]
    rows = [["2016", "lexmap", 5, 100, 30.114, 55, 2.5], ["plain", "dat", 10, None, 9, 40.5, 12]]
    write_table(tmp_path / "main.csv", pd.DataFrame(rows, columns=columns))
    assert summary(tmp_path / "main.csv").splitlines() == [
        "test_set  system  beam  coverage   bleu   chrf  metricx",
        "2016      lexmap     5     100.0  30.11  55.00    2.500",
        "plain     dat       10         -   9.00  40.50   12.000",
        "not run: comet, perplexity",
    ]
    assert "Synthetic data" in summary(tmp_path / "main.csv", synthetic=True)
