"""The launcher on one machine, which needs no Slurm. Small programs stand in for the trainer."""

import json
import sys

import pytest

from lexmap.errors import LexmapError
from lexmap.training.launch import Layout, launch

MEET = """
import json, os, pathlib, torch, torch.distributed as dist
dist.init_process_group("gloo")
total = torch.tensor(dist.get_rank() + 1)
dist.all_reduce(total)
port = f":{int(os.environ['MASTER_PORT']):04X}"
tables = [path.read_text() for path in pathlib.Path("/proc/net").glob("tcp*")]
rows = [line.split() for table in tables for line in table.splitlines()]
listening = [row[1].removesuffix(port) for row in rows if row[1].endswith(port) and row[3] == "0A"]
with open(os.environ["LOCAL_RANK"], "w") as file:
    json.dump([int(total), os.environ["OMP_NUM_THREADS"], listening], file)
dist.destroy_process_group()
"""
# Once both listen, the first one sends TERM to the launcher.
SAVE = """
import os, signal, sys, time
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
open("ready" + os.environ["RANK"], "w").close()
while not os.path.exists("ready1"):
    time.sleep(0.01)
if os.environ["RANK"] == "0":
    os.kill(os.getppid(), signal.SIGTERM)
signal.sigwait([signal.SIGUSR1])
time.sleep(0.5 * int(os.environ["RANK"]))
open("saved" + os.environ["RANK"], "w").close()
sys.exit(1)
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    layout = Layout(processes=2, threads=5)
    return lambda program, **options: launch([sys.executable, "-c", program], layout, **options)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc/net")
def test_processes_meet_on_loopback_and_share_the_threads(run, tmp_path):
    assert run(MEET) == 0
    for rank in "01":
        assert json.loads((tmp_path / rank).read_text()) == [3, "2", ["0100007F"]]


def test_a_signal_reaches_every_process_and_each_may_finish_saving(run, tmp_path):
    assert run(SAVE) == 1
    assert len(list(tmp_path.glob("saved*"))) == 2


def test_a_process_that_waits_for_a_dead_one_is_ended(run):
    assert (
        run("import os, signal; os.environ['RANK'] == '0' and signal.pause(); 1 / 0", grace=0) == 1
    )


def test_the_first_process_may_outlast_the_others(run, tmp_path):
    program = (
        "import os, time; time.sleep(os.environ['RANK'] == '0'); open(os.environ['RANK'], 'w')"
    )
    assert run(program, grace=0) == 0
    assert (tmp_path / "0").exists()


def test_several_nodes_need_slurm(monkeypatch):
    with pytest.raises(LexmapError, match="several nodes needs the Slurm profile"):
        Layout.parse({"nodes": 2})
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    with pytest.raises(LexmapError, match="only inside a Slurm job"):
        launch(["true"], Layout(launcher="srun", processes=2))
