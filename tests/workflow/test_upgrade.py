"""A study that an earlier release finished trains nothing again.

released_jobs.json has what Snakemake recorded when release c640213 ran tiny.yaml and quality.yaml,
for each file that training makes or depends on.
"""

import ast
import base64
import json
import os
import shutil

import pytest
import yaml
from workflow.project import ROOT, Project, counted, tiny_study

RECORDS = json.loads((ROOT / "tests/workflow/released_jobs.json").read_text())
QUALITY = yaml.safe_load((ROOT / "tests/workflow/quality.yaml").read_text())


def save_model(folder, record):
    """A folder of that release, which says that it has the recipe that the job was given."""
    kind = folder.name.replace("distilled", "dat")
    shutil.copytree(ROOT / "tests/formats/v1" / kind, folder)
    if record["rule"] == "train":
        recipe = json.loads(ast.literal_eval(record["params"][1]))[kind]
        stored = json.loads((folder / "model.json").read_text())
        stored["architecture"], stored["training"]["recipe"] = recipe.values()
        (folder / "model.json").write_text(json.dumps(stored))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The files are empty or stand-ins, and there are no checkpoints, logs or benchmarks."""
    project = Project(tmp_path_factory.mktemp("upgrade"))
    metadata = project.folder / ".snakemake/metadata"
    metadata.mkdir(parents=True)
    for name, record in RECORDS.items():
        path = project.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.parent.parent.name == "models":
            save_model(path, record)
        if path.is_dir() or path.name == "encoded":
            path.mkdir(exist_ok=True)
            path /= ".snakemake_timestamp"
        path.touch()
        (metadata / base64.urlsafe_b64encode(name.encode()).decode()).write_text(json.dumps(record))
    for path in (project.folder / "results").rglob("*"):
        os.utime(path, (1e9, 1e9))
    return project


@pytest.mark.parametrize("config", [tiny_study(), QUALITY], ids=["tiny", "quality"])
def test_no_model_is_trained_again(project, config):
    planned = counted(project.plan(config))
    assert "decode" in planned
    assert "filter" in planned and "train" not in planned


def test_a_model_of_other_settings_is(project):
    config = tiny_study()
    config["models"]["dat"]["training"]["updates"] += 1
    jobs = project.plan(config, "models")
    assert [job.wildcards["model"] for job in jobs if job.rule == "train"] == ["dat"]


def test_a_further_model_and_seed_train_only_what_is_new(project):
    config = tiny_study() | {"seeds": [1, 2]}
    config["models"]["wide"] = {"family": "dat"}
    trained = {job.wildcards["model"] for job in project.plan(config) if job.rule == "train"}
    assert trained == {"ar-seed2", "dat-seed2", "wide", "wide-seed2"}
