"""What runs again after a change: each test reads a dry run that follows one real run."""

import os
import shutil
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from workflow.project import Project, change_code, counted, tiny_study

REPORT = {"figures", "page", "wandb_results"}
TABLES = {
    *("score_table", "significance", "system_outputs", "sweep_quality", "divergence", "mass"),
    *("speed", "findings", "graph_tables", "overview", "format_tables"),
    *("diversity", "exact_mass", "search_errors", "cost", "provenance", "add_references"),
}
# This logs the config, so it follows any change to it.
LOGGING = {"wandb_data"}


@pytest.fixture
def project(finished):
    return finished.project


@pytest.fixture
def config():
    return tiny_study()


def plan(project, config, *arguments):
    return project.plan(config, *(arguments or ("--cores", "2")))


def work(jobs):
    """The jobs that come before the tables."""
    return [job for job in jobs if job.rule not in TABLES | REPORT | LOGGING]


@contextmanager
def restored(paths):
    before = {path: (path.read_bytes(), path.stat()) for path in paths}
    try:
        yield
    finally:
        for path, (content, stat) in before.items():
            path.write_bytes(content)
            os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def test_nothing(project, config):
    assert plan(project, config) == []


def test_slurm_settings(project, config):
    project.describe_cluster(account="other", train_nodes=2, max_cores=3, max_minutes=90)
    assert plan(project, config, "--profile", "slurm") == []


def test_a_training_on_gpus_is_tried_first_and_a_finished_one_is_left_alone(project, config):
    config["models"]["dat"]["training"]["updates"] += 1
    sizes = ["train:gres='gpu:2'", "train:processes=2", "train:nodes=3", "train:runtime=999"]
    jobs = plan(project, config, "--cores", "2", "--set-resources", *sizes)
    trial, training = (job for job in jobs if job.rule in ("gpu_trial", "train"))
    assert (trial.rule, training.wildcards["model"]) == ("gpu_trial", "dat")
    asked = [trial.resources.get(key) for key in ("gres", "processes", "nodes", "runtime")]
    assert asked == ["gpu:2", "2", None, "30"]


def test_compute_settings(project, config):
    config["compute"] = {"device": "cpu", "precision": "bf16", "batch_tokens": 99, "batch_size": 3}
    assert plan(project, config) == []


def test_a_wandb_setting(project, config):
    config["wandb"] = {"project": "another", "tags": ["new"]}
    assert counted(plan(project, config)) == {"wandb_data": 1, "wandb_results": 1}


def test_every_file_touched_and_commented_on(finished, config, tmp_path):
    project = Project(tmp_path)
    shutil.copytree(finished.results, tmp_path / "results/tiny")
    folders = ("workflow", "src", "config", "envs", "profiles")
    with project.own_source():
        project.run(config, "--cores", "2")  # The page's templates now have other paths.
        files = [path for name in folders for path in (tmp_path / name).rglob("*")]
        for path in filter(Path.is_file, [*files, tmp_path / "Snakefile"]):
            os.utime(path, (time.time() + 5,) * 2)
            if path.suffix == ".py":
                path.write_text(f"# A comment.\n{path.read_text()}")
        assert plan(project, config) == []


def test_a_plot_setting(project, config):
    config["plots"]["font"] = "serif"
    assert set(counted(plan(project, config))) == REPORT | LOGGING


def test_a_beam_size(project, config):
    config["sweep"]["beams"].insert(1, 3)
    jobs = plan(project, config)
    # All beams are timed in one job, as times from different machines cannot be compared.
    assert Counter((job.rule, job.wildcards.get("beam")) for job in work(jobs)) == {
        ("sweep", "3"): 2,
        ("rescore", "3"): 2,
        ("sum_paths", None): 1,
        ("time_decoding", None): 1,
    }
    assert set(counted(jobs)) >= {"sweep_quality", "mass", "speed"} | REPORT


def test_a_test_set(project, config):
    sets = config["pairs"]["en-de"]["test_sets"]
    sets["more"] = sets["synthetic-terms"] | {"sentences": 5}
    jobs = plan(project, config)
    assert {job.wildcards.get("set") for job in work(jobs)} == {"more", None}
    per_set = {"build_set": 1, "hide_references": 1, "check_lengths": 1}
    per_set |= {"time_decoding": 1, "example_graph": 1, "exact_answers": 1, "sum_paths": 1}
    assert counted(work(jobs)) == per_set | {"decode": 4, "sweep": 4, "rescore": 4}
    assert set(counted(jobs)) >= TABLES - {"provenance"} | REPORT


def test_a_metric(project, config):
    config["metrics"] = {"perplexity": {}}
    jobs = plan(project, config)
    assert counted(work(jobs)) == {"prepare_metric": 1, "score_neural": 1}
    assert set(counted(jobs)) >= {"score_table", "significance", "format_tables", "page"}


@pytest.mark.parametrize("module", ["search/beams.py", "constraints/automaton.py"])
def test_search_code(project, config, module):
    with project.own_source() as package:
        change_code(package / module)
        jobs = plan(project, config)
    per_set = {"time_decoding": 1, "example_graph": 1, "exact_answers": 1, "sum_paths": 1}
    assert counted(work(jobs)) == per_set | {"decode": 4, "sweep": 4, "rescore": 4}
    assert set(counted(jobs)) >= TABLES - {"overview", "provenance"} | REPORT


def test_the_dats_learning_rate(project, config):
    config["models"]["dat"]["training"]["learning_rate"] /= 2
    jobs = plan(project, config)
    done = Counter(
        (job.rule, job.wildcards.get("model") or job.wildcards.get("system")) for job in work(jobs)
    )
    assert done == {
        ("train", "dat"): 1,
        ("decode", "dat"): 1,
        ("decode", "lexmap"): 1,
        ("sweep", "lexmap"): 2,
        ("rescore", "lexmap"): 2,
        ("time_decoding", None): 1,
        ("example_graph", None): 1,
        ("exact_answers", None): 1,
        ("sum_paths", "lexmap"): 1,
    }
    assert set(counted(jobs)) >= TABLES | REPORT


def test_an_option_of_lexmap_alone(project, config):
    config["decoding"] = {"top_words": 3}
    jobs = [job for job in plan(project, config) if job.rule in ("decode", "sweep")]
    assert {job.wildcards["system"] for job in jobs} == {"dat", "lexmap"}


@pytest.mark.parametrize("module", ["data/filters.py", "training/loop.py"])
def test_the_code_before_a_model_decodes_and_trains_nothing(project, config, module):
    with project.own_source() as package:
        change_code(package / module)
        rules = counted(plan(project, config))
    assert ("filter" in rules) == ("filters" in module)
    assert "provenance" in rules and "train" not in rules


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("models/en-de/dat/weights.safetensors", "train"),
        ("nbest/synthetic-terms/gbs.beam5.seed1.jsonl", "add_references"),
        ("outputs/synthetic-terms/gbs.seed1.txt", "system_outputs"),
    ],
)
def test_a_deleted_result(project, config, name, rule):
    path = project.folder / "results/tiny" / name
    with restored([path]):
        path.unlink()
        assert counted(plan(project, config))[rule] == 1


def test_a_pairs_filters(project, config):
    config["pairs"]["en-de"]["filters"] = {"max_ratio": 1.5}
    rules = counted(plan(project, config))
    assert [rules[rule] for rule in ("filter", "learn_bpe", "encode", "train")] == [1, 1, 1, 2]


def test_one_rule_alone(project, config):
    jobs = plan(project, config, "--cores", "2", "--forcerun", "mass", "--until", "mass")
    assert counted(jobs) == {"mass": 1}


def test_timing_takes_every_core_of_a_machine(project, config):
    jobs = plan(project, config, "--cores", "6", "--forcerun", "time_decoding")
    assert [job.threads for job in jobs if job.rule == "time_decoding"] == [6]
