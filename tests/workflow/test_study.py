"""The whole workflow, on a very small study."""

import hashlib
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from oracle import satisfies
from workflow.project import Project, change_code

import lexmap
from lexmap.records import read_run
from lexmap.training.code import revision_of_trainer

BIN = Path(sys.executable).parent


def test_the_main_table_has_the_papers_systems_and_full_coverage(finished):
    table = pd.read_csv(finished.results / "tables/main.csv")
    assert list(table.columns) == ["test_set", "system", "beam", "coverage", "bleu", "chrf"]
    assert list(table.system) == ["transformer", "gbs", "dat", "lexmap"]
    assert list(table.coverage == 100) == [False, True, False, True]
    assert "synthetic" in finished.output and "report/index.html" in finished.output
    for row in table.itertuples():
        assert f"{row.bleu:.2f}" in finished.output


def test_its_bleu_is_the_sacrebleu_commands(finished):
    folder = finished.results / "outputs/synthetic-terms"
    table = pd.read_csv(finished.results / "tables/main.csv", index_col="system")
    (reference,), (output,) = folder.glob("reference*"), folder.glob("gbs*")
    command = [BIN / "sacrebleu", reference, "--input", output, "--score-only", "--width", "4"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert float(printed) == pytest.approx(table.bleu["gbs"], abs=0.006)
    assert float(printed) > 0


@pytest.mark.parametrize(("system", "model"), [("gbs", "ar"), ("lexmap", "dat")])
def test_the_workflow_the_library_and_the_command_agree(finished, system, model):
    lists = read_run(finished.results / f"nbest/synthetic-terms/{system}.beam5.seed1.jsonl").lists
    sources = [nbest.example.source for nbest in lists]
    terms = [list(dict.fromkeys(t.target for t in nbest.example.terms)) for nbest in lists]
    expected = [[h.tokens for h in nbest.hypotheses] for nbest in lists]
    for nbest, required in zip(lists, terms, strict=True):
        assert len(nbest.hypotheses) == 5
        assert all(satisfies(h.text, required, ordered=True) for h in nbest.hypotheses)

    folder = finished.results / "models/en-de" / model
    constraints = [lexmap.Constraints(required, ordered=True) for required in terms]
    found = lexmap.Translator.load(folder).translate(
        sources, constraints, beam=5, nbest=5, verbatim=True
    )
    assert [[h.tokens for h in hypotheses] for hypotheses in found] == expected

    options = ["--model", folder, "--ordered", "--nbest", "5", "--output-format", "jsonl"]
    lines = "".join("\t".join([s, *t]) + "\n" for s, t in zip(sources, terms, strict=True))
    command = [BIN / "lexmap", "translate", "--verbatim", *options]
    printed = subprocess.run(command, input=lines.encode(), capture_output=True, check=True).stdout
    rows = map(json.loads, printed.splitlines())
    assert [[h["tokens"] for h in row["hypotheses"]] for row in rows] == expected


def test_every_figure_the_page_and_the_wandb_runs_are_there(finished):
    beyond = ("exact", "errors", "diversity")
    for name in ("reranking", "divergence_en-de", "mass", "speed", "training", *beyond):
        assert (finished.results / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (finished.results / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    assert "synthetic" in (finished.results / "report/index.html").read_text()
    assert len(list(finished.results.glob("wandb/**/*.wandb"))) == 4  # Data, two models, results.


def test_snakemakes_own_report_has_the_captions(finished, tmp_path):
    finished.project.run(finished.config, "--report", str(tmp_path / "report.zip"))
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        page = archive.read("report/report.html").decode()
        assert any(name.endswith("mass.png") for name in archive.namelist())
    assert "Probability held by the beam" in page and "synthetic" in page


def test_the_demo_leaks_into_no_other_study(finished):
    jobs = finished.project.plan("config/multi30k.yaml", "--cores", "2")
    assert "synthesize" not in {job.rule for job in jobs}
    assert {job.wildcards["beam"] for job in jobs if job.rule == "sweep"} == {
        "5",
        "10",
        "20",
        "30",
        "40",
        "50",
        "60",
        "70",
    }


def test_a_mistake_in_a_config_stops_the_workflow_at_once(finished):
    project = finished.project
    command = project.command(finished.config | {"bpe": {"merge": 10}}, "--cores", "1")
    done = subprocess.run(
        command, cwd=project.folder, env=project.environment, capture_output=True, text=True
    )
    assert done.returncode != 0
    assert "config: bpe.merge: unknown key; did you mean merges?" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_page_names_each_inputs_checksum_and_the_code_that_trained(finished):
    page = (finished.results / "report/index.html").read_text()
    corpus = finished.results / "data/synthetic/corpus.rows1500.seed1.tsv"
    assert hashlib.sha256(corpus.read_bytes()).hexdigest() in page
    table = pd.read_csv(finished.results / "tables/trained_by.csv")
    assert list(table.model) == ["ar", "dat"] and table[["same_code", "same_data"]].all(axis=None)
    assert all(f"revision {revision_of_trainer(model)}" in page for model in table.model)


def test_after_new_code_a_model_stays_and_is_said_to_be_older(finished, tmp_path):
    project = Project(tmp_path)
    shutil.copytree(finished.results, tmp_path / "results/tiny")
    (tmp_path / "results/tiny/tables/dropped.csv").touch()
    with project.own_source() as package:
        change_code(package / "training/loop.py")
        filters = package / "study/filtering.py"
        filters.write_text(filters.read_text().replace("(row[1:] for row", "(row[:0:-1] for row"))
        said = project.run(finished.config, "results/tiny/tables/trained_by.csv", "--cores", "1")
    assert "rule filter" in said and "rule train" not in said and "bleu" not in said
    for what in ("trains", "makes its data"):
        assert f"en-de/dat, seed 1, is from before a change to the code that {what}" in said
    assert [path.parent.parent.parent.name for path in tmp_path.rglob("dropped.csv")] == ["earlier"]
