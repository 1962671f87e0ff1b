"""The metrics' rules under real Snakemake, on hand-made n-best files."""

import re
from pathlib import Path

import pytest
from metrics.neural_standins import comet_standins, language_model
from metrics.neural_support import (
    COMMIT,
    comet_project,
    dead_end,
    files_of,
    hub_variables,
    new_project,
    run_of,
    serving,
    snakemake,
)

from lexmap.metrics.neural.scores import read_scores
from lexmap.records import write_run

NEWS = "results/trial/scores/comet_qe/news.jsonl"
TALKS = "results/trial/scores/perplexity/talks.jsonl"


def write_lists(project, folder, test_set, systems, name, *texts):
    for system in systems:
        path = project / "results/trial" / folder / test_set / f"{system}.{name}.jsonl"
        write_run(path, run_of(*texts, test_set=test_set, system=system))


def write_sweep(project, beam, *texts):
    write_lists(project, "sweep", "news", ["gbs", "lexmap"], f"beam{beam}", *texts)


def write_study(project):
    systems = ["transformer", "gbs", "dat", "lexmap"]
    for name in ("news", "talks"):
        write_lists(project, "nbest", name, systems, "beam5.seed1", ["Ein Hund läuft.", "Nie"], [])
    write_sweep(project, 2, ["Ein Hund läuft.", "Der Hund\u2028rennt."], ["Zwei Katzen schlafen."])


def succeeds(result):
    assert result.returncode == 0, result.stdout
    return result.stdout


def test_the_reranker_from_the_hub_to_its_scores(tmp_path_factory, tmp_path):
    project, _ = comet_project(tmp_path_factory.getbasetemp())
    standins, expected = comet_standins(tmp_path_factory.getbasetemp())
    metrics = {"comet_qe": {"checkpoint": "lab/qe"}}
    models = {"lab/qe": files_of(standins / "published"), "lab/enc": files_of(standins / "encoder")}
    with serving(models) as hub:
        succeeds(snakemake(project, metrics, "checks", **hub_variables(hub.url, tmp_path)))

    write_study(project)
    log = project / "results/trial/logs/scores/comet_qe/news.jsonl.log"
    with dead_end() as url:
        offline = hub_variables(url, tmp_path)
        succeeds(snakemake(project, metrics, NEWS, **offline))
        assert "4 distinct candidates, 4 of them new" in log.read_text()

        smaller = {"comet_qe": metrics["comet_qe"] | {"batch_size": 1}}
        again = snakemake(project, smaller, NEWS, device="auto", **offline)
        assert "Nothing to be done" in succeeds(again)

        write_sweep(project, 3, ["Ein Hund läuft."], ["Zwei Katzen schlafen.", "Katzen im Haus"])
        succeeds(snakemake(project, smaller, NEWS, beams=[2, 3], **offline))
        assert "5 distinct candidates, 1 of them new" in log.read_text()

    scores = read_scores(project / NEWS)
    wanted = {key: score for key, score in expected["referenceless"].items() if len(key[1]) < 99}
    assert {key: scores.of(*key) for key in scores.entries} == pytest.approx(wanted, abs=1e-4)
    assert scores.info == {
        "checkpoint": "lab/qe",
        "revision": COMMIT,
        "package": "unbabel-comet",
        "package_version": "2.2.7",
        "encoder": "lab/enc",
        "encoder_revision": COMMIT,
        "truncated": 0,
    }


def test_each_target_language_gets_its_own_model(tmp_path):
    project = new_project(tmp_path)
    write_study(project)
    models = {"de": language_model(tmp_path / "de", 1), "en": language_model(tmp_path / "en", 2)}
    metrics = {"perplexity": {"checkpoint": models}}
    succeeds(snakemake(project, metrics, TALKS))
    scores = read_scores(project / TALKS)
    assert scores.info["checkpoint"] == models["en"]
    assert set(scores.entries) == {(3, "Ein Hund läuft."), (7, "")}

    def planned():
        plan = succeeds(snakemake(project, metrics, "scores", "--dry-run"))
        return {Path(path).name for path in re.findall(r"^ +output: (.+)", plan, re.MULTILINE)}

    assert planned() == {"perplexity-de.json", "news.jsonl"}
    language_model(tmp_path / "en", 3)
    assert planned() == {"perplexity-de.json", "news.jsonl", "perplexity-en.json", "talks.jsonl"}


def test_a_check_that_fails_names_the_cause_without_a_traceback(tmp_path):
    project = new_project(tmp_path)
    with serving({}) as hub:
        result = snakemake(project, {"metricx": {}}, "checks", **hub_variables(hub.url, tmp_path))
    assert result.returncode == 1
    assert "metrics.metricx.tokenizer: google/mt5-xl is neither a folder nor" in result.stdout
    assert "Traceback" not in result.stdout
    assert not (project / "results/trial/scorers/metricx.json").exists()


def test_without_metrics_nothing_is_fetched_or_built(tmp_path):
    succeeds(snakemake(new_project(tmp_path), {}, "checks", "scores"))
    assert not (tmp_path / "results").exists()


def test_under_conda_snakemake_supplies_the_environment(tmp_path):
    project = new_project(tmp_path)
    plan = succeeds(snakemake(project, {"comet": {}}, "checks", "--sdm", "conda", "--rulegraph"))
    assert '"comet_conda_environment"' in plan and '"comet_environment"' not in plan
