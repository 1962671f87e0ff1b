"""A study that an earlier release finished trains nothing again.

released_jobs.json has what Snakemake recorded when release c640213 ran tiny.yaml and quality.yaml,
for each file that training makes or depends on.
"""

import base64
import json
import os
import shutil

import pytest
import yaml
from workflow.project import ROOT, Project, counted, tiny_study

RECORDS = json.loads((ROOT / "tests/workflow/released_jobs.json").read_text())
QUALITY = yaml.safe_load((ROOT / "tests/workflow/quality.yaml").read_text())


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
            shutil.copytree(ROOT / "tests/formats/v1" / path.name.replace("distilled", "dat"), path)
        if path.is_dir() or path.name == "encoded":
            path.mkdir(exist_ok=True)
            path /= ".snakemake_timestamp"
        path.touch()
        (metadata / base64.urlsafe_b64encode(name.encode()).decode()).write_text(json.dumps(record))
    for path in (project.folder / "results").rglob("*"):
        os.utime(path, (1e9, 1e9))
    return project


@pytest.mark.parametrize("config", [tiny_study(), QUALITY], ids=["tiny", "quality"])
def test_only_what_follows_training_runs_again(project, config):
    planned = counted(project.plan(config))
    assert "decode" in planned
    assert planned.keys().isdisjoint(record["rule"] for record in RECORDS.values())


def test_the_records_are_heeded(project):
    config = tiny_study()
    config["models"]["dat"]["training"]["updates"] += 1
    assert [job.wildcards["model"] for job in project.plan(config, "models")[:1]] == ["dat"]


def test_a_further_model_and_seed_train_only_what_is_new(project):
    config = tiny_study() | {"seeds": [1, 2]}
    config["models"]["wide"] = {"family": "dat"}
    trained = {job.wildcards["model"] for job in project.plan(config) if job.rule == "train"}
    assert trained == {"ar-seed2", "dat-seed2", "wide", "wide-seed2"}
