"""The real rules from saved lists to the report, run once on an awkward made-up study."""

import json
import re
import zipfile
from html.parser import HTMLParser
from pathlib import Path

import preloaded
import pytest
from analysis.cases import row
from report.saved import HOSTILE, config, pair_config, save_study

from lexmap.analysis.tables import read_table, read_tables
from lexmap.study.analyses.findings.table import findings_table
from lexmap.study.config.study import Study
from lexmap.study.report.console import summary
from lexmap.study.report.page import render_page

CONFIG = config(
    description=HOSTILE,
    seeds=[3, 4],
    pairs={"en-de": pair_config("2016", "plain", "valid"), "en-zh": pair_config("zh_terms")},
    systems={"look_ahead": {"model": "dat", "search": "lookahead"}},
    sweep={"beams": [10, 2], "sets": ["zh_terms"], "sentences": 31},
    metrics={"comet_qe": {}, "metricx": {}},
    system_times={"sets": ["2016", "plain"]},
    analysis={"exact_mass": {"beams": [1, 5]}, "search_errors": {"beams": [1, 5]}},
    plots={"dpi": 50},
)


def snakemake(out, settings, *arguments):
    folder = out.parents[1]
    (folder / "config.json").write_text(json.dumps(settings))
    words = ["-s", Path(__file__).with_name("Snakefile"), "--configfile", "config.json"]
    done = preloaded.snakemake([*words, "--cores", "2", *arguments], folder)
    assert done.returncode == 0, done.stdout
    return done.stdout


def planned(out, settings):
    return set(re.findall(r"^ *(?:local)?rule (\w+):", snakemake(out, settings, "-n"), re.M)) - {
        "all"
    }


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.ids, self.text = set(), [], set(), ""
        self.feed(html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        self.ids |= {value for name, value in attributes if name == "id"}
        self.text += " " if tag in ("td", "th") else ""

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("study") / "results" / "made-up"
    save_study(out, Study.parse(CONFIG))
    assert not re.search(r"Warning|findfont|Glyph", snakemake(out, CONFIG))
    return out


@pytest.fixture(scope="module")
def page(out):
    return Page((out / "report/index.html").read_text(encoding="utf-8"))


def test_the_main_table_has_a_row_for_each_set_and_system(out):
    main = read_table(out / "tables/main.csv")
    assert " ".join(main.columns) == (
        "test_set system beam coverage coverage_std forbidden forbidden_std bleu bleu_std "
        "chrf chrf_std metricx metricx_std failed metricx_truncated"
    )
    assert list(main["test_set"]) == ["2016"] * 5 + ["plain"] * 3 + ["zh_terms"] * 5
    # Of 13 terms, one cannot be written.
    assert row(main, test_set="2016", system="lexmap")["coverage"] == pytest.approx(1200 / 13)
    assert set(read_table(out / "tables/validation.csv")["test_set"]) == {"valid"}


def test_the_page_is_one_file_in_which_text_stays_text(page):
    assert page.text.count(HOSTILE) >= 4
    assert "the source is <too> long" in page.text
    assert page.tags.isdisjoint({"script", "too", "iframe", "u"})
    assert sum(link.startswith("data:image/png") for link in page.links) == 14
    assert all(link.startswith("data:") or link[1:] in page.ids for link in page.links)


def test_the_page_judges_this_studys_numbers(page):
    # In these lists the best output ignores the beam, LexMAP varies only its first words, and its
    # probabilities are four times those of GBS.
    assert "unclear LexMAP is less affected" in page.text
    assert (
        "later than by chance? Yes. Do all their edits lie later? Yes. Are LexMAP's earlier? Yes."
        in page.text
    )
    assert "holds LexMAP's beam accumulates more" in page.text
    assert "The paper +0.4 +0.8" in page.text
    assert "sweep on zh_terms (31 sentences)" in page.text
    assert "The sweep has no beam of 30" in page.text


def test_the_page_states_what_lies_beyond_the_paper(page):
    for expected in (
        "zh_terms, LexMAP: On average the DAT gives 20.0% of its probability",
        "own score misses 50.0% at beam 1 and 50.0% at beam 5",
        "GBS misses the most probable output is 100% at beam 1 and 0% at beam 5",
        "found are shorter than the references",
        "LexMAP misses the most probable output is 0% at beam 1",
        "At beam 10, LexMAP's lists are",
        "Length and repeats against beam size",
        "plain (12 sentences); 0.0% of references repeat Transformer 5 1.000",
        "2016: Of the DAT systems that cover as many terms as GBS",
        "at 8.0× the speed",
        "plain, against Transformer (timed on 5 sentences)",
    ):
        assert expected in page.text


def test_the_page_shows_what_went_into_the_study(page, out):
    seeds = read_table(out / "tables/main_seeds.csv").query(
        "test_set == '2016' and system == 'gbs'"
    )
    assert f"{seeds['bleu'].mean():.2f} ± {seeds['bleu'].std():.2f}" in page.text
    for expected in (
        "not run",
        "look_ahead − DAT",
        "=<b>☃ the model cannot write it",
        "Dropped: too long 47 4.70",
        "2016 en-de as in the source 12 13 2",
        "checkpoint:made-up",
        "tok:zh",
        "study: made-up",
    ):
        assert expected in page.text


def test_no_table_hides_a_failed_sentence(page, out):
    failed = "Sentences that failed to decode, and count as empty"
    # The DAT fails on one sentence of each set. In the sweep, GBS does at beam 2 with one seed.
    of_dat, of_gbs = (
        f"{failed}: 1 for DAT on ",
        f"{failed}, as the mean over seeds: up to 0.5 for GBS",
    )
    for names, note in {
        "main main_significance main_lengths validation diversity_systems": of_dat,
        "sweep sweep_lengths mass speed diversity": of_gbs,
        "tradeoff": f"{failed}: 1 for DAT on 2016; 1 for DAT on plain.",
        "findings": f"{failed}: up to 1 on zh",
    }.items():
        for name in names.split():
            assert read_table(out / f"tables/{name}.csv")["failed"].max() > 0
            for ending in ("md", "tex"):
                assert note in (out / f"tables/{name}.{ending}").read_text(encoding="utf-8")
    drawn = {each.table for plan in Study.parse(CONFIG).plans.values() for each in plan.figures}
    assert drawn >= {"sweep", "divergence", "mass", "speed", "diversity", "tradeoff"}
    assert "DAT (1 failed)" in page.text and "failed: the source is <too> long" in page.text
    assert f"{failed}: 1 for DAT on 2016" in summary(out / "tables/main.csv")


def test_the_page_shows_truncated_inputs_bans_and_further_references(page):
    for expected in (
        "Sentences too long for MetricX to read whole: 1 for Transformer on zh_terms",
        "1 truncated",
        "too long for a neural reranker to read whole: up to 1 for GBS on zh_terms",
        "Forbidden (%) ↓",
        "never <u>",
        "it is forbidden, and in the output",
        "Reference 2<i>另一个</i>",
    ):
        assert expected in page.text


def test_everything_says_that_the_data_is_synthetic(page, out):
    formatted = [*out.glob("tables/*.md"), *out.glob("tables/*.tex")]
    assert len(formatted) == 38
    assert all("Synthetic data" in path.read_text(encoding="utf-8") for path in formatted)
    assert "Synthetic data" in page.text


def test_a_real_study_without_a_sweep(out):
    settings = CONFIG | {"sweep": {"beams": []}, "analysis": {}, "system_times": None}
    settings["metrics"] = {"metricx": {}}
    settings["pairs"] = {
        "en-de": pair_config("2016", "plain", "valid", file="a.tsv"),
        "en-zh": pair_config("zh_terms", file="a.tsv"),
    }
    assert planned(out, settings) == {
        "findings",
        "diversity",
        "cost",
        "figures",
        "format_tables",
        "page",
    }
    unmade = "sweep|diverg|mass|speed|graph|exact|rescoring|search|tradeoff"
    paths = [path for path in out.glob("tables/*.csv") if not re.match(unmade, path.stem)]
    tables = read_tables(paths) | {"findings": findings_table([])}
    page = Page(render_page(Study.parse(settings), tables, [out / "figures/training.png"]))
    assert "no beam sweep of GBS and LexMAP" in page.text
    assert "Exact answers: this needs analysis.exact_mass" in page.text
    assert "Synthetic" not in page.text
    assert all(link.startswith("data:") or link[1:] in page.ids for link in page.links)


@pytest.mark.parametrize(
    ("change", "rerun"),
    [
        ({"compute": {"batch_size": 1}}, set()),
        ({"plots": {"dpi": 60}}, {"figures", "page"}),
        (
            {"analysis": CONFIG["analysis"] | {"divergence": {"beam": 2}}},
            {"divergence", "findings", "cost", "figures", "format_tables", "page"},
        ),
    ],
)
def test_a_setting_reruns_only_what_it_changes(out, change, rerun):
    assert planned(out, CONFIG | change) == rerun


def test_snakemakes_own_report_has_our_results_and_captions(out):
    snakemake(out, CONFIG, "--report", "report.zip")
    with zipfile.ZipFile(out.parents[1] / "report.zip") as archive:
        names = {Path(name).name for name in archive.namelist()}
        html = archive.read("report/report.html").decode()
    assert {"index.html", "main.csv", "reranking.png", "divergence_en-zh.png"} <= names
    assert "Where candidates diverge (synthetic data)" in html
    assert "Where two candidates of a beam first differ" in html
    assert "text that a grammar generated" in html
