import json
import math
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from tracking.logged import training_run
from tracking.wandb_files import read_runs

from lexmap.errors import LexmapError
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking.jobs import sync_runs
from lexmap.study.tracking.runs import run_folders
from lexmap.study.tracking.session import catch_up

OFFLINE, ONLINE = Tracking(), Tracking(mode="online")


def train(directory, first, last, settings=OFFLINE, config=None, crash=False, offset=0):
    config = config or {"betas": (0.9, 0.98)}
    run = training_run(settings, "study", "en-de/dat", config, directory, first_update=first)
    with suppress(MemoryError), run as log:
        for update in range(first, last + 1):
            log({"update": update, "loss": offset + update})
        if crash:
            raise MemoryError


def test_an_offline_run_holds_its_config_and_curves(tmp_path, server, logged_in, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "online")
    monkeypatch.setenv("WANDB_RUN_ID", "foreign")
    settings = Tracking(project="terms", tags=["baseline"])
    with training_run(settings, "demo", "en-de/ar", {"width": 8}, tmp_path, synthetic=True) as log:
        log({"update": 10, "loss": np.float32(2.5)})
        log({"update": 20, "loss": math.inf})
        log({"update": 20, "valid_bleu": 31.0})

    [run] = read_runs(tmp_path)
    info = run.info
    assert (info.project, info.run_group, info.job_type) == ("terms", "demo", "train")
    assert (info.display_name, list(info.tags)) == ("en-de/ar", ["baseline", "synthetic"])
    assert "Synthetic" in info.notes
    assert info.run_id != "foreign"
    assert run.config["width"] == 8
    assert run.curve("update", "loss") == {10: 2.5, 20: math.inf}
    assert run.curve("update", "valid_bleu") == {20: 31.0}
    assert run.axes["*"] == "update"
    assert run.exit_code == 0
    assert server.requests == []


KILLED_JOB = """
import os, signal, sys
sys.path.insert(0, sys.argv.pop())
from lexmap.study.config.tracking import Tracking
from tracking.logged import training_run
with training_run(Tracking(), "study", "en-de/dat", {"betas": (0.9, 0.98)}, sys.argv[1]) as log:
    for update in range(1, 7):
        log({"update": update, "loss": update})
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_killed_and_resumed_training_logs_each_update_once(tmp_path):
    job = subprocess.run(
        [sys.executable, "-c", KILLED_JOB, tmp_path, Path(__file__).parents[1]], check=False
    )
    assert job.returncode == -signal.SIGKILL
    # The recorder outlives the job, until it has written what it was sent.
    deadline = time.monotonic() + 60
    while not run_folders(tmp_path)[0].state.closed and time.monotonic() < deadline:
        time.sleep(0.1)
    train(tmp_path, 5, 8, offset=100)

    before, after = read_runs(tmp_path)
    assert before.info.run_id == after.info.run_id
    assert before.column("update") + after.column("update") == [1, 2, 3, 4, 5, 6, 7, 8]
    assert after.column("loss") == [107, 108]


def test_another_recipe_is_another_run(tmp_path):
    train(tmp_path, 1, 3, config={"learning_rate": 1}, crash=True)
    train(tmp_path, 1, 2, config={"learning_rate": 2})
    runs = read_runs(tmp_path)
    assert [(run.column("update"), run.exit_code) for run in runs] == [([1, 2, 3], 1), ([1, 2], 0)]


def test_a_training_resumed_after_a_sync_logs_each_update_once(tmp_path, server, logged_in):
    moved = Tracking(project="renamed", entity="team")
    train(tmp_path, 1, 4, crash=True)
    assert sync_runs(moved, tmp_path) == ["en-de/dat"]
    train(tmp_path, 3, 6, moved)
    assert sync_runs(moved, tmp_path) == ["en-de/dat"]
    assert sync_runs(moved, tmp_path) == []

    assert list(server.updates().values()) == [[1, 2, 3, 4, 5, 6]]
    assert {(run["project"], run["groupName"]) for run in server.runs.values()} == {
        ("renamed", "study")
    }


def test_online_a_resumed_training_goes_on_from_what_the_server_has(tmp_path, server, logged_in):
    train(tmp_path, 1, 5, ONLINE, crash=True)
    # As if the machine had died before the last two rows were sent.
    [state] = tmp_path.glob("runs/*/state.json")
    state.write_text(json.dumps(json.loads(state.read_text()) | {"closed": False}))
    [history] = server.history.values()
    del history[3:]

    train(tmp_path, 5, 7, ONLINE)
    assert list(server.updates().values()) == [[1, 2, 3, 5, 6, 7]]

    # The row that lay before the checkpoint comes from the training's log, with the results.
    [run] = run_folders(tmp_path)
    rows = [run.state.last | {"update": update} for update in range(1, 8)]
    catch_up(run.plan, tmp_path, rows)
    assert list(server.updates().values())[-1] == [1, 2, 3, 4, 5, 6, 7]

    train(tmp_path, 1, 2, ONLINE)
    assert list(server.updates().values())[1:] == [[1, 2, 3, 4, 5, 6, 7], [1, 2]]


def test_without_a_login_nothing_prompts_and_the_run_stays_offline(tmp_path, server, caplog):
    train(tmp_path, 1, 2, ONLINE)
    [run] = read_runs(tmp_path)
    assert run.column("update") == [1, 2]
    [warning] = caplog.messages
    assert "kept offline" in warning
    assert "wandb login" in warning
    with pytest.raises(LexmapError, match="wandb login"):
        sync_runs(ONLINE, tmp_path)
    assert server.requests == []


def test_a_server_that_is_down_leaves_the_run_offline(tmp_path, server, logged_in, caplog):
    server.status = 503
    train(tmp_path, 1, 2, Tracking(mode="online", timeout=12))
    [run] = read_runs(tmp_path)
    assert run.column("update") == [1, 2]
    assert "kept offline" in caplog.text

    server.status = 401
    with pytest.raises(LexmapError, match="could not upload en-de/dat"):
        sync_runs(ONLINE, tmp_path)


@pytest.mark.parametrize(("mode", "variable"), [("disabled", "online"), ("online", "disabled")])
def test_disabled_tracking_writes_nothing(tmp_path, monkeypatch, mode, variable):
    monkeypatch.setenv("WANDB_MODE", variable)
    train(tmp_path / "wandb", 1, 2, Tracking(mode=mode))
    assert not (tmp_path / "wandb").exists()


def test_a_project_name_that_wandb_would_refuse_is_a_config_error():
    with pytest.raises(LexmapError, match="config: project: "):
        Tracking.parse({"project": "team/terms"})
