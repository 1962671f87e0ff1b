"""A small study's files, logged by real offline runs and read back."""

import math
import shutil

import pandas as pd
import pytest
from analysis.cases import saved
from PIL import Image
from report.saved import config
from tracking.wandb_files import read_runs

from lexmap.errors import LexmapError
from lexmap.io.files import read_json, write_json, write_jsonl, write_lines
from lexmap.records import Example, Hypothesis, NBest, Run, RunKey, Term, write_run
from lexmap.study.config.study import Study
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking.content import beam_rows, translations
from lexmap.study.tracking.jobs import build_report, log_data, log_results
from lexmap.study.tracking.runs import Plan, RunFolder, State
from lexmap.study.tracking.sync import sync_runs

OFFLINE = Tracking()
CONFIG = {"study": "toy", "description": "A toy.", "bpe": {"merges": 7}}
PLANS = Study.parse(config()).plans
CURVES = [curve for plan in PLANS.values() for curve in plan.curves]
SECTIONS = {"Scores": ["tables/main"]}
CURVE = [{"update": 10, "loss": 3.0}, {"update": 20, "loss": 2.0, "valid_bleu": 9.0}]
TABLES = {
    "main": [
        "test_set,system,beam,coverage,bleu",
        "2016,dat,5,,30",
        "2016,lexmap,5,100,34",
        "2016,greedy,1,60,20",
    ],
    "sweep": [
        "test_set,system,beam,selection,bleu,chrf,coverage",
        "2016,gbs,10,top1,32,52,100",
        "2016,gbs,5,top1,31,51,100",
        "2016,lexmap,5,top1,33,53,100",
        "2016,lexmap,5,oracle,40,60,100",
    ],
}


def decoded(system, text, seed=1):
    example = Example(7, "A dog.", "Ein Hund.", [Term("dog", "Hund")])
    failed = NBest(Example(9, "Null.", "null", []), [], [], "too long")
    lists = [NBest(example, [Hypothesis(text, [text], -1.0, -0.5)], []), failed]
    return Run(RunKey("2016", "en-de", system, 5, seed), lists)


def study_of(**settings):
    named = {"study": "toy", "synthetic": True}
    return Plan(settings=Tracking(**settings), config=CONFIG, **named)


def log(root, files, **settings):
    """Log the results, and return whether that went well."""
    state = root / "wandb/results.json"
    log_results(
        study_of(**settings), **files, curves=CURVES, sections=SECTIONS, receipts=[], state=state
    )
    return read_json(state)["complete"]


def write_results(root):
    for name, lines in TABLES.items():
        write_lines(root / f"tables/{name}.csv", lines)
    write_run(root / "nbest/dat.jsonl", decoded("dat", "Ein Köter."))
    write_run(root / "nbest/lexmap.jsonl", decoded("lexmap", "Ein Hund."))
    write_run(root / "sweep/gbs.jsonl", decoded("gbs", "Der Hund."))
    write_json(root / "models/dat/model.json", {"training": {"id": "dat1"}})
    write_lines(root / "models/dat/weights.safetensors", ["weights"])
    write_lines(root / "report/index.html", ["<p>Übersicht</p>"])
    write_lines(root / "figures/mass.pdf", ["%PDF"])
    Image.new("RGB", (4, 3), "red").save(root / "figures/mass.png")
    write_jsonl(root / "training.jsonl", CURVE)
    return {
        "trained": {"en-de/dat": ({"seed": 1}, root / "models/dat", root / "training.jsonl")},
        "lists": [root / "nbest/dat.jsonl", root / "nbest/lexmap.jsonl"],
        "sweep": [root / "sweep/gbs.jsonl"],
        "tables": [root / f"tables/{name}.csv" for name in TABLES],
        "figures": [root / "figures/mass.png", root / "figures/mass.pdf"],
        "page": root / "report/index.html",
    }


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    write_json(root / "filter.json", {"read": 10, "kept": 7, "dropped": {"empty": 3}})
    write_json(root / "2016.json", {"pair": "en-de", "sentences": 2})
    filters = ["pair,step,sentences", "en-de,read,10", "en-de,empty,3", "en-de,kept,7"]
    write_lines(root / "filters.csv", filters)
    write_lines(root / "sets.csv", ["test_set,pair,sentences,terms", "2016,en-de,2,1"])
    tables, counts = (
        [root / "filters.csv", root / "sets.csv"],
        [root / "filter.json", root / "2016.json"],
    )
    log_data(study_of(), tables, counts, root / "wandb/data.json")
    assert read_json(root / "wandb/data.json")["complete"]
    assert log(root, write_results(root))
    build_report(OFFLINE, root / "wandb", SECTIONS, [])
    return root


@pytest.fixture(scope="module")
def runs(root):
    return {run.info.job_type: run for run in read_runs(root / "wandb")}


def test_every_stage_is_in_the_studys_group_and_marked_synthetic(runs):
    assert list(runs) == ["data", "train", "results"]
    for run in runs.values():
        assert (run.info.run_group, list(run.info.tags), run.exit_code) == ("toy", ["synthetic"], 0)
    assert runs["data"].config["bpe"] == runs["results"].config["bpe"] == {"merges": 7}


def test_the_data_run(runs):
    data = runs["data"]
    assert (data.summary["filters/en-de/empty"], data.summary["sets/2016/terms"]) == (3, 1)
    assert [row["sentences"] for row in data.table("data/filters")] == [10, 3, 7]
    assert set(data.files("toy-data")) == {"filter.json", "2016.json", "filters.csv", "sets.csv"}


def test_scores_are_curves_against_beam_size(runs):
    results = runs["results"]
    assert results.axes["*"] == "beam"
    assert results.curve("beam", "sweep/2016/bleu/gbs") == {5: 31, 10: 32}
    assert results.curve("beam", "sweep/2016/bleu/lexmap") == {5: 33}
    assert results.curve("beam", "sweep/2016/bleu_oracle/lexmap") == {5: 40}
    assert results.curve("beam", "main/2016/bleu/lexmap") == {5: 34}
    assert results.curve("beam", "main/2016/coverage/greedy") == {1: 60}
    assert results.column("main/2016/coverage/dat") == []


def test_tables_translations_figures_and_the_page(root, runs):
    results = runs["results"]
    first = {"test_set": "2016", "system": "dat", "beam": 5, "coverage": None, "bleu": 30}
    assert results.table("tables/main")[0] == first
    assert [list(row.values()) for row in results.table("translations/2016")] == [
        [7, "A dog.", "Hund", "Ein Hund.", "Ein Köter.", "Ein Hund."],
        [9, "Null.", "", "null", "", ""],
    ]
    assert results.media("figures/mass") == (root / "figures/mass.png").read_bytes()
    assert results.media("report").decode() == "<p>Übersicht</p>\n"


def test_artifacts_keep_their_files_when_the_study_overwrites_them(root, runs):
    results, logged = runs["results"], (root / "sweep/gbs.jsonl").read_bytes()
    (root / "sweep/gbs.jsonl").write_text("changed")
    assert results.files("toy-nbest")["sweep/gbs.jsonl"] == logged
    assert len(results.files("toy-nbest")) == 3
    assert {"figures/mass.pdf", "report/index.html"} < set(results.files("toy-report"))
    assert set(results.files("toy-en-de-dat")) == {"model.json"}


def test_translations_are_the_first_seeds_and_limited(tmp_path):
    seeds = saved(tmp_path, decoded("dat", "eins", seed=1), decoded("dat", "zwei", seed=2))
    [table] = translations(seeds, sentences=1).values()
    assert table.to_numpy().tolist() == [[7, "A dog.", "Hund", "Ein Hund.", "eins"]]
    assert translations(seeds, sentences=0) == {}


def test_mass_and_speed_join_the_sweep():
    key = {"test_set": "t", "system": "gbs", "beam": 1}
    mass = key | {"mass": 0.5, "top1_per_token": -0.2, "rest_per_token": math.nan}
    speed = key | {"seconds_per_sentence": 0.1}
    assert beam_rows({"mass": pd.DataFrame([mass]), "speed": pd.DataFrame([speed])}, CURVES) == [
        {
            "beam": 1,
            "sweep/t/mass/gbs": 0.5,
            "sweep/t/top1_per_token/gbs": -0.2,
            "sweep/t/seconds_per_sentence/gbs": 0.1,
        }
    ]


def report_of(directory):
    """The Report's spec, and its grids of panels by their titles."""
    report = read_json(directory / "report.json")
    grids = [b["metadata"] for b in report["spec"]["blocks"] if b["type"] == "panel-grid"]
    return report, {grid["runSets"][0]["name"]: grid for grid in grids}


def filters_of(grid):
    return {each["key"]["name"]: each["value"] for each in grid["runSets"][0]["filters"]["filters"]}


def copy_of(root, tmp_path):
    return shutil.copytree(root, tmp_path / "copy", symlinks=True)


def test_the_report_follows_the_current_trainings_and_each_is_logged_once(
    root, runs, tmp_path, server, logged_in
):
    copy = copy_of(root, tmp_path)
    files, directory = write_results(copy), copy / "wandb"
    for name, training in {"en-de/dat-seed2": "dropped", "en-de/ar": "earlier"}.items():
        plan = Plan(**dict(study_of()) | {"name": name, "stage": "train", "training": training})
        RunFolder.create(directory, plan).save(State(run_id=training, complete=True))
    write_json(copy / "models/ar/model.json", {"training": {"id": "anew"}})
    files["trained"]["en-de/ar"] = {}, copy / "models/ar", copy / "training.jsonl"
    assert log(copy, files, model_weights=True)

    _, kept, anew, results = read_runs(directory)
    assert kept.folder.name == runs["train"].folder.name
    assert anew.curve("update", "loss") == {10: 3.0, 20: 2.0}
    assert set(results.files("toy-en-de-dat")) == {"model.json", "weights.safetensors"}
    assert filters_of(report_of(directory)[1]["Training"])["name"] == ["dat1", "anew"]
    assert server.requests == []


def test_no_table_is_cut_and_a_rejected_file_costs_only_itself(tmp_path, caplog):
    files = write_results(tmp_path) | {"trained": {}}
    for name, rows in {"long": 10_001, "huge": 200_001}.items():
        files["tables"].append(tmp_path / f"tables/{name}.csv")
        write_lines(files["tables"][-1], ["n", *map(str, range(rows))])
    (tmp_path / "figures/mass.png").write_text("not an image")
    assert not log(tmp_path, files)
    huge, figure = caplog.messages
    assert "tables/huge has 200,001 rows" in huge
    assert "figures/mass not logged" in figure
    [run] = read_runs(tmp_path / "wandb")
    assert run.table("tables/long") == [{"n": n} for n in range(10_001)]
    assert run.column("tables/huge") == []
    assert run.files("toy-report")["tables/huge.csv"] == files["tables"][-1].read_bytes()
    assert run.curve("beam", "main/2016/bleu/dat") == {5: 30}


def test_a_file_that_cannot_be_read_fails_no_job_but_the_sync(tmp_path, caplog):
    log_data(study_of(), [tmp_path / "missing.csv"], [], tmp_path / "wandb/data.json")
    assert not read_json(tmp_path / "wandb/data.json")["complete"]
    assert "not logged" in caplog.text
    with pytest.raises(LexmapError, match=r"data is not fully logged.*--forcerun"):
        sync_runs(OFFLINE, tmp_path / "wandb")


def assert_whole(server, root):
    for artifact, name in {"nbest": "nbest/dat.jsonl", "report": "figures/mass.pdf"}.items():
        assert server.artifacts[f"toy-{artifact}"][name] == (root / name).read_bytes()
    assert sum(name.startswith("run-") for name in server.artifacts) >= 3  # Those of the tables.
    assert (root / "figures/mass.png").read_bytes() in server.files.values()
    beams = [row["beam"] for rows in server.history.values() for row in rows if "beam" in row]
    assert beams == [1, 5, 10]


def test_a_failed_upload_is_an_error_and_is_tried_again(tmp_path, server, logged_in, caplog):
    server.faults = {"/artifacts/toy-nbest": 403}
    assert not log(tmp_path, write_results(tmp_path) | {"trained": {}}, mode="online")
    assert "results is not fully logged" in caplog.text
    server.faults = {"CommitArtifact": 403}
    with pytest.raises(LexmapError, match=r"could not upload results.*403"):
        sync_runs(OFFLINE, tmp_path / "wandb")
    assert "toy-nbest" not in server.artifacts
    server.faults = {}
    assert sync_runs(OFFLINE, tmp_path / "wandb") == ["results"]
    assert_whole(server, tmp_path)


def test_an_artifact_whose_file_is_gone_is_an_error(root, runs, tmp_path, server, logged_in):
    """The copy is taken for one of release 0.1, which has no files to record it again from."""
    copy = shutil.copytree(runs["data"].folder.parents[1], tmp_path / "runs/000001-a", True)
    shutil.rmtree(copy / "files")
    away = root.rename(tmp_path / "away")
    try:
        with pytest.raises(LexmapError, match=r"could not upload data.*no such file"):
            sync_runs(OFFLINE, tmp_path)
    finally:
        away.rename(root)
    assert RunFolder(copy).waiting


def test_offline_the_report_is_a_spec(root, runs):
    report, grids = report_of(root / "wandb")
    assert "synthetic" in report["displayName"]
    assert report["description"].startswith("Synthetic data")
    stages = dict.fromkeys(["Scores", "Against beam size", "Figures", "Translations"], "results")
    stages |= {"Training": "train", "Data": "data"}
    assert list(grids) == list(stages)
    for title, stage in stages.items():
        assert filters_of(grids[title]) == {"group": "toy", "name": [runs[stage].info.run_id]}
    plots = [p["config"] for p in grids["Against beam size"]["panelBankSectionConfig"]["panels"]]
    assert plots[0]["xAxis"] == "beam"
    assert plots[0]["metrics"] == ["sweep/2016/bleu/gbs", "sweep/2016/bleu/lexmap"]
    assert all(runs["results"].column(key) for plot in plots for key in plot["metrics"])


def test_a_moved_study_is_synced_and_its_report_saved_and_updated(
    root, tmp_path, server, logged_in, capsys
):
    directory, away = copy_of(root, tmp_path) / "wandb", root.rename(tmp_path / "away")
    try:
        assert sync_runs(OFFLINE, directory) == ["data", "en-de/dat", "results"]
    finally:
        away.rename(root)
    assert {"toy-data", "toy-en-de-dat"} < set(server.artifacts)
    assert_whole(server, root)
    for _ in range(2):
        build_report(Tracking(mode="online"), directory, SECTIONS, [])
        assert capsys.readouterr().out.endswith("--report1\n")
    saved = [
        (report["id"], report["entityName"], report["projectName"]) for report in server.reports
    ]
    assert saved == [(None, "team", "lexmap"), ("report1", "team", "lexmap")]


def test_a_report_needs_logged_results(tmp_path):
    with pytest.raises(LexmapError, match="no run of results"):
        build_report(Tracking(), tmp_path, SECTIONS, [])
