"""The example plug-in, installed beside lexmap, in a study with two seeds and an outside system."""

import subprocess
import sys
from collections import Counter
from statistics import mean, stdev

import pytest
import sacrebleu
import yaml
from analysis.cases import row
from workflow.project import ROOT, Project, counted

from lexmap.analysis.tables import read_table
from lexmap.records import read_examples, read_run
from lexmap.text.segmenter import Segmenter

pytestmark = pytest.mark.xdist_group("plugin")
CONFIG = yaml.safe_load((ROOT / "examples/plugin/study.yaml").read_text())
CONFIG["systems"]["other"] = {"outputs": {"test": "other.txt"}}
CONFIG |= {"wandb": {"mode": "disabled"}, "plots": {"dpi": 50}}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("plugin"))
    site = project.folder / "site"
    install = [sys.executable, "-m", "uv", "pip", "install", "--no-deps", "--target", site]
    subprocess.run([*install, ROOT / "examples/plugin"], check=True)
    project.environment["PYTHONPATH"] += f":{site}"

    other = project.folder / "other.txt"
    other.touch()
    project.run(CONFIG, "results/plugin/sets/test.jsonl", "--cores", "1")
    examples = read_examples(project.folder / "results/plugin/sets/test.jsonl")
    other.write_text("".join(f"{each.reference.rpartition(' ')[0]}\r\n" for each in examples))
    project.run(CONFIG, "--cores", "2")
    return project


@pytest.fixture(scope="module")
def out(project):
    return project.folder / "results/plugin"


def texts(out, name):
    return (out / f"outputs/test/{name}.txt").read_text().splitlines()


def test_the_family_trains_and_our_search_keeps_its_terms(out):
    main, training = (read_table(out / f"tables/{name}.csv") for name in ("main", "training"))
    assert list(main["system"]) == ["rnn-terms", "rnn-patient", "other"]
    assert row(main, system="rnn-terms")["coverage"] == 100
    assert texts(out, "rnn-terms.seed1") != texts(out, "rnn-terms.seed2")
    assert training["loss"].dropna().iloc[-1] < 0.8 * training["loss"].max()


def test_the_search_takes_its_option_in_a_study_and_in_the_command(project, out):
    pieces = Segmenter.load(out / "data/en-de/source.bpe.json").encode
    for nbest in read_run(out / "nbest/test/rnn-patient.beam1.seed1.jsonl").lists:
        assert len(nbest.hypotheses[0].tokens) >= 1.5 * len(pieces(nbest.example.source))
    command = [sys.executable, "-m", "lexmap", "translate", "--model", out / "models/en-de/rnn"]
    command += [
        "--search",
        "patient",
        "--shortest",
        "1.5",
        "--input",
        out / "outputs/test/source.txt",
    ]
    done = subprocess.run(command, env=project.environment, capture_output=True, text=True)
    assert done.stdout.splitlines() == texts(out, "rnn-patient.seed1"), done.stderr


def test_the_metric_has_a_column_a_spread_and_a_test(out):
    wanted = [Counter(text.lower().split()) for text in texts(out, "reference")]
    recalls = []
    for seed in (1, 2):
        pairs = zip(texts(out, f"rnn-terms.seed{seed}"), wanted, strict=True)
        found = sum((Counter(text.lower().split()) & words).total() for text, words in pairs)
        recalls.append(100 * found / sum(words.total() for words in wanted))
    scores = row(read_table(out / "tables/main.csv"), system="rnn-terms")
    assert scores["word_recall"] == pytest.approx(mean(recalls))
    assert scores["word_recall_std"] == pytest.approx(stdev(recalls))
    assert "Word recall" in (out / "tables/main_significance.md").read_text()


def test_the_analysis_has_its_table_figure_and_section(out):
    written = [read_run(out / f"sweep/test/rnn-terms.beam4{s}.jsonl").lists for s in ("", ".seed2")]
    ratios = [
        sum(len(n.text) for n in lists) / sum(len(n.example.reference) for n in lists)
        for lists in written
    ]
    found = row(read_table(out / "tables/lengths.csv"), beam=4)
    assert (found["length_ratio"], found["length_ratio_std"]) == pytest.approx(
        (mean(ratios), stdev(ratios))
    )
    page = (out / "report/index.html").read_text()
    assert "Lengths are in characters" in page and 'alt="Length against beam size"' in page
    assert (out / "tables/lengths.tex").exists() and (out / "figures/lengths.pdf").exists()


def test_another_tools_outputs_are_scored_and_tested_like_ours(project, out):
    theirs = (project.folder / "other.txt").read_text().splitlines()
    bleu = sacrebleu.corpus_bleu(theirs, [texts(out, "reference")]).score
    assert row(read_table(out / "tables/main.csv"), system="other")["bleu"] == pytest.approx(bleu)
    tests = read_table(out / "tables/main_significance.csv")
    test = row(tests, system="other", baseline="rnn-patient", metric="bleu")
    assert test["difference"] > 0 and test["p_value"] < 0.05
    assert "other − rnn-patient" in (out / "tables/main_significance.md").read_text()


@pytest.mark.parametrize(
    "name", ["main", "sweep", "mass", "speed", "diversity", "diversity_systems"]
)
def test_each_table_shows_the_spread_over_seeds(out, name):
    assert " ± " in (out / f"tables/{name}.md").read_text().partition("\n\nSynthetic")[0]


def test_each_job_has_its_log_and_the_heavy_ones_reach_the_report(project, out):
    summary = project.run(CONFIG, "--detailed-summary", "--cores", "1").splitlines()
    logs = {line.split("\t")[3] for line in summary if line.startswith("results/")}
    assert len(logs) > 30
    assert all("finished" in (project.folder / log).read_text() for log in logs - {"", "-"})
    assert "validation BLEU" in (out / "logs/models/en-de/rnn-seed2.log").read_text()
    trainings = read_table(out / "tables/cost.csv").query("rule == 'train'")
    assert len(trainings) == 2 and (trainings["megabytes"] > 100).all()


def test_an_edit_of_the_plug_in_reruns_what_it_made_and_trains_nothing(project):
    assert project.plan(CONFIG) == []
    with (project.folder / "site/lexmap_example/patient.py").open("a") as file:
        file.write("EDITED = True\n")
    jobs = project.plan(CONFIG)
    assert "train" not in counted(jobs)
    assert {job.wildcards["system"] for job in jobs if job.rule == "decode"} == {"rnn-patient"}
