"""Whatever wandb does, the job goes on, and says once what went wrong."""

import os
import shutil
import subprocess
import sys
import time

import pytest
from tracking.logged import training_run

from lexmap.study.config.tracking import Tracking

FAULTY_WANDB = """
import os, signal, time

def fail(): raise RuntimeError("boom")
def hang(): time.sleep(60)
def dawdle(): time.sleep(0.2)
def die(): os.kill(os.getpid(), signal.SIGKILL)

def reach(place):
    if place == {place!r}:
        {fault}()

class Run:
    id, dir = "1", "part/files"
    summary = {{}}
    def define_metric(self, *arguments, **options): pass
    def log(self, row, step): reach("log"), print(step)
    def finish(self, exit_code): reach("finish")

def init(**options):
    reach("init")
    return Run()

def teardown(): pass

reach("import")
"""


@pytest.fixture
def break_wandb(tmp_path, monkeypatch):
    def install(place, fault):
        (tmp_path / "wandb.py").write_text(FAULTY_WANDB.format(place=place, fault=fault))
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    return install


def train(directory, timeout=30.0, updates=3):
    with training_run(Tracking(timeout=timeout), "study", "en-de/ar", {}, directory) as log:
        for update in range(1, updates + 1):
            log({"update": update, "loss": 1.0})


@pytest.mark.parametrize(
    ("place", "fault", "cause"),
    [
        ("import", "fail", "RuntimeError: boom"),
        ("init", "fail", "RuntimeError: boom"),
        ("log", "fail", "RuntimeError: boom"),
        ("finish", "fail", "RuntimeError: boom"),
        ("log", "die", "status -9"),
    ],
)
def test_the_tracker_fails(tmp_path, break_wandb, caplog, place, fault, cause):
    break_wandb(place, fault)
    train(tmp_path / "logs")
    [warning] = caplog.messages
    assert "en-de/ar" in warning
    assert cause in warning


def test_the_tracker_hangs_while_more_is_logged_than_a_pipe_holds(tmp_path, break_wandb, caplog):
    break_wandb("init", "hang")
    start = time.monotonic()
    train(tmp_path / "logs", timeout=0.5, updates=3000)
    assert time.monotonic() - start < 30
    [warning] = caplog.messages
    assert "no answer within 0.5 s (wandb.timeout)" in warning


def test_no_row_is_lost_while_the_tracker_is_slow(tmp_path, break_wandb):
    break_wandb("init", "dawdle")
    train(tmp_path / "logs", updates=5000)
    [log] = tmp_path.glob("logs/runs/*/recorder.log")
    assert log.read_text().split() == [str(update) for update in range(1, 5001)]


def test_the_folder_cannot_be_written(tmp_path, caplog):
    (tmp_path / "file").touch()
    train(tmp_path / "file" / "wandb")
    [warning] = caplog.messages
    assert "en-de/ar is not logged: NotADirectoryError" in warning


def test_the_folder_vanishes_during_training(tmp_path, break_wandb, caplog):
    break_wandb("nowhere", "fail")
    with training_run(Tracking(), "study", "en-de/ar", {}, tmp_path / "logs") as log:
        shutil.rmtree(tmp_path / "logs")
        log({"update": 1, "loss": 1.0})
        log({"update": 2, "loss": 1.0})
    assert sum("not fully logged" in message for message in caplog.messages) == 1


def test_the_jobs_own_error_passes_through(tmp_path, break_wandb):
    break_wandb("finish", "fail")
    run = training_run(Tracking(), "study", "en-de/ar", {}, tmp_path / "logs")
    with pytest.raises(ZeroDivisionError), run:
        raise ZeroDivisionError


def test_a_job_never_imports_wandb_itself():
    modules = ", ".join(f"lexmap.study.tracking.{name}" for name in ("session", "jobs", "sync"))
    code = f"import sys, {modules}; sys.exit('wandb' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
