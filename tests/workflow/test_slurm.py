"""The tiny study through a real Slurm, which these tests start and stop."""

import copy
import csv
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import combinations

import pytest
from workflow.project import ROOT, Project, tiny_study

from lexmap.devices import expects_gpu

PATIENCE = 900
QUICK = ["--profile", "slurm", "--slurm-init-seconds-before-status-checks", "1"]
QUICK += ["--seconds-between-status-checks", "1"]
# Goes before the real script. At update 50, each process writes down what it was told and where it
# listens. The Transformer's then wait for the test to signal them.
PROBE = """
import json, os, pathlib, sys, time, psutil
from lexmap.training.learner import Learner

def update(self, number, *rest, original=Learner.update):
    if number == 50 and sys.argv[3].endswith("/ar"):
        sockets = psutil.Process().net_connections()
        ports = [each.laddr.ip for each in sockets if each.status == "LISTEN"]
        place = pathlib.Path(os.environ["LEXMAP_MEETING"])
        modes = [path.stat().st_mode & 0o777 for path in (place, *place.iterdir())]
        told = json.dumps(dict(os.environ, listens=ports, modes=modes))
        pathlib.Path(f"rank{self.world.rank}.json").write_text(told)
        while not os.path.exists("signalled"):
            time.sleep(0.05)
    return original(self, number, *rest)

Learner.update = update
"""
# A job that outgrows its memory is killed, one in `urgent` pre-empts, and a requeue is quick.
HARSH = """
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
JobAcctGatherFrequency=task=2
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
PartitionName=urgent Nodes=ALL PriorityTier=2 MaxTime=INFINITE State=UP
AuthInfo=socket={folder}/munge.socket,cred_expire=20
"""


class Cluster:
    def __init__(self, folder):
        self.path = f"{folder}/bin{os.pathsep}{os.environ['PATH']}"

    def ask(self, *command):
        environment = os.environ | {"PATH": self.path, "SLURM_TIME_FORMAT": "%s"}
        return subprocess.check_output(command, env=environment, text=True)

    def jobs(self):
        """Every job so far, with the fields of `scontrol show job`."""
        lines = self.ask("scontrol", "--oneliner", "show", "job").splitlines()
        jobs = [dict(re.findall(r"(?:^| )(\w+)=(\S*)", line)) for line in lines if "=" in line]
        return sorted(jobs, key=lambda job: int(job["JobId"]))


@contextmanager
def running_slurm(folder, nodes):
    path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    programs = ("slurmctld", "slurmd", "munged")
    missing = [name for name in programs if not shutil.which(name, path=path)]
    if missing or os.geteuid() != 0:
        reason = f"no {', '.join(missing)} (apt: slurm-wlm munge)" if missing else "it needs root"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no Slurm: {reason}")
    subprocess.run([ROOT / ".ci/slurm", "start", folder, str(nodes)], check=True)
    try:
        yield Cluster(folder)
    finally:
        subprocess.run([ROOT / ".ci/slurm", "stop", folder], check=True)


@contextmanager
def running_snakemake(project, command):
    log = project.folder / "snakemake.log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            command, cwd=project.folder, env=project.environment, stdout=output, stderr=output
        ) as snakemake,
    ):
        try:
            yield snakemake
        finally:
            snakemake.kill()
            print(log.read_text()[-8000:])


def until(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def two_nodes(tmp_path_factory):
    with running_slurm(tmp_path_factory.mktemp("slurm"), nodes=2) as cluster:
        yield cluster


@pytest.fixture(scope="module", autouse=True)
def fated(tmp_path_factory):
    """fates.smk mostly waits for Slurm, so it runs beside the study, on a cluster of its own."""
    folder, project = tmp_path_factory.mktemp("slurm"), Project(tmp_path_factory.mktemp("fates"))
    (folder / "more.conf").write_text(HARSH.format(folder=folder))
    for name in ("fates.smk", "fates.sh"):
        shutil.copy(ROOT / "tests/workflow" / name, project.folder)
    project.describe_cluster(max_minutes=300, max_cores=8, train_processes=1, train_cores=1)
    with running_slurm(folder, nodes=4) as cluster:
        (folder / "bin/sacct").write_text("#!/bin/sh\necho of_the_last_job\n")
        (folder / "bin/sacctmgr").write_text("#!/bin/sh\necho of_the_last_job\n")
        project.environment["PATH"] = cluster.path
        command = project.command({"unused": 0}, "--snakefile", "fates.smk", *QUICK)
        with running_snakemake(project, command) as snakemake:
            yield project, cluster, snakemake


@pytest.fixture(scope="module")
def study(two_nodes, tmp_path_factory):
    """Each model trains in four processes. The Transformer's first job gets pre-emption's TERM."""
    project = Project(tmp_path_factory.mktemp("project"))
    # Both nodes are this machine, so they can talk on loopback.
    project.environment |= {"PATH": two_nodes.path, "GLOO_SOCKET_IFNAME": "lo"}
    sizes = {"max_cores": 2, "train_nodes": 2, "train_processes": 2, "train_cores": 1}
    project.describe_cluster(gpu_partition="gpus", **sizes)
    config = tiny_study() | {"wandb": {"mode": "disabled"}}
    config["sweep"]["beams"] = [2]
    config["compute"]["device"] = "cpu"  # The cluster's GPUs are not real.
    script = project.folder / "workflow/scripts/train.py"
    script.write_text(PROBE + script.read_text())
    with running_snakemake(project, project.command(config, *QUICK)) as snakemake:
        until(lambda: len(list(project.folder.glob("rank?.json"))) == 4, snakemake)
        (job,) = jobs_of(two_nodes, "rule_train_wildcards_en-de_ar")
        # Jobs that start from now on must not see this.
        (project.folder / "study.yaml").write_text("study: [edited")
        two_nodes.ask("scancel", "--signal=TERM", job["JobId"])
        (project.folder / "signalled").touch()
        assert snakemake.wait(PATIENCE) == 0
    return project, config


def jobs_of(cluster, start):
    return [job for job in cluster.jobs() if job["Comment"].startswith(start)]


def size_of(job):
    return job["TimeLimit"], job["MinMemoryNode"]


def test_the_study_runs_to_its_report(study):
    project, config = study
    results = project.folder / "results/tiny"
    with (results / "tables/main.csv").open() as file:
        coverage = {row["system"]: float(row["coverage"]) for row in csv.DictReader(file)}
    assert coverage["gbs"] == coverage["lexmap"] == 100
    assert (results / "report/index.html").exists()
    assert project.plan(config, "--profile", "slurm") == []
    assert project.plan(config, "--cores", "1") == []


def test_a_signalled_training_saves_and_its_retry_goes_on_at_the_same_size(study, two_nodes):
    project, _ = study
    first, second = jobs_of(two_nodes, "rule_train_wildcards_en-de_ar")
    assert (first["JobState"], second["JobState"]) == ("FAILED", "COMPLETED")
    logs = [(project.folder / job["StdOut"]).read_text() for job in (first, second)]
    (saved,) = re.findall(r"saved after update (\d+)", logs[0])
    assert f"resuming after update {saved}\n" in logs[1]
    rows = (project.folder / "results/tiny/training/en-de/ar.jsonl").read_text().splitlines()
    assert [json.loads(row)["update"] for row in rows] == list(range(1, 81))
    assert size_of(first) == size_of(second) == ("1-00:00:00", "24000M")
    assert first["NumTasks"] == "4"


def test_only_jobs_that_run_a_model_get_a_gpu_and_small_ones_are_grouped(study, two_nodes):
    asked = {}
    for job in two_nodes.jobs():
        folder = job["StdOut"].partition("slurm_logs/")[2]
        name = re.match(r"rule_\w+|group_[a-z]+", folder)[0]
        asked[name] = (
            job["Partition"],
            job.get("TresPerNode", "").replace("/", ":"),
            job["NumCPUs"],
        )
    assert asked == {
        "rule_filter": ("main", "", "2"),
        "rule_learn_bpe": ("main", "", "2"),
        "rule_encode": ("main", "", "2"),
        "rule_build_set": ("main", "", "2"),
        "rule_train": ("gpus", "gres:gpu:2", "4"),
        "rule_decode": ("gpus", "gres:gpu:1", "2"),
        "group_sweep": ("gpus", "gres:gpu:1", "2"),
        "rule_time_decoding": ("gpus", "gres:gpu:1", "8"),
        "rule_exact_answers": ("gpus", "gres:gpu:1", "1"),
        "rule_sum_paths": ("gpus", "gres:gpu:1", "2"),
        "rule_sweep_quality": ("main", "", "1"),
        "group_report": ("main", "", "2"),
    }
    assert len(jobs_of(two_nodes, "rule_report")) == 1


def test_other_jobs_share_the_node_but_none_runs_beside_the_timing(study, two_nodes):
    def overlap(a, b):
        at_once = max(a["StartTime"], b["StartTime"]) < min(a["EndTime"], b["EndTime"])
        return at_once and a["NodeList"] == b["NodeList"]

    shared = {
        job["Comment"]
        for pair in combinations(two_nodes.jobs(), 2)
        if overlap(*pair)
        for job in pair
    }
    (timing,) = jobs_of(two_nodes, "rule_time_decoding")
    assert shared and timing["Comment"] not in shared


def test_a_mistake_in_the_input_is_submitted_once_and_shown(study, two_nodes):
    project, config = study
    (project.folder / "a.en").write_text("one\ntwo\n")
    (project.folder / "a.de").write_text("eins\n")
    config = copy.deepcopy(config)
    config["pairs"]["en-de"]["test_sets"]["short"] = {
        "corpus": {"source": "a.en", "target": "a.de"}
    }
    command = project.command(config, "results/tiny/sets/short.jsonl", *QUICK)
    done = subprocess.run(
        command, cwd=project.folder, env=project.environment, capture_output=True, text=True
    )
    assert done.returncode == 1 and "a.de has 1 lines but" in done.stderr
    assert len(jobs_of(two_nodes, "rule_build_set_wildcards_short")) == 1


@pytest.mark.skipif(expects_gpu("auto"), reason="a real GPU would answer for the pretend one")
def test_a_gpu_that_cannot_be_used_fails_the_trial_once_and_nothing_trains(study, two_nodes):
    project, config = study
    config = copy.deepcopy(config)
    config["compute"]["device"] = "auto"
    config["seeds"], trainings = [1, 2], len(jobs_of(two_nodes, "rule_train"))
    command = project.command(config, "results/tiny/models/en-de/dat-seed2", *QUICK)
    done = subprocess.run(
        command, cwd=project.folder, env=project.environment, capture_output=True, text=True
    )
    assert done.returncode == 1 and "this job was given a GPU on" in done.stderr
    assert len(jobs_of(two_nodes, "rule_gpu_trial")) == 1
    assert len(jobs_of(two_nodes, "rule_train")) == trainings


def test_processes_on_two_nodes_meet_in_private_and_know_the_time_limit(study, two_nodes):
    project, _ = study
    job = jobs_of(two_nodes, "rule_train_wildcards_en-de_ar")[0]
    ranks = [json.loads((project.folder / f"rank{rank}.json").read_text()) for rank in range(4)]
    places = [(rank["SLURMD_NODENAME"], rank["LOCAL_RANK"]) for rank in ranks]
    assert places == [("node1", "0"), ("node1", "1"), ("node2", "0"), ("node2", "1")]
    for rank in ranks:
        assert rank["CUDA_VISIBLE_DEVICES"] == "0,1"
        assert int(rank["SLURM_JOB_END_TIME"]) == int(job["StartTime"]) + 1440 * 60
        assert rank["modes"] == [0o700, 0o600] and set(rank["listens"]) == {"127.0.0.1"}
    assert not list(project.folder.glob("results/**/.*meeting*"))


@pytest.fixture(scope="module")
def attempts(fated):
    """The Slurm jobs of a fate, once Snakemake has ended by itself."""
    _, cluster, snakemake = fated
    assert snakemake.wait(PATIENCE) == 1  # For the training that is stuck.
    jobs = [job for job in cluster.jobs() if job["Partition"] != "urgent"]
    return lambda fate: [job for job in jobs if re.search(f"_{fate}$", job["Comment"])]


@pytest.mark.parametrize(
    ("fate", "state", "size"),
    [
        ("late", "TIMEOUT", ("02:00:00", "12000M")),
        ("rescore_sweep", "TIMEOUT", ("05:00:00", "16000M")),  # Not 7 hours, but the maximum.
        ("hungry", "CANCELLED|FAILED|OUT_OF_MEMORY", ("00:10:00", "120M")),
        ("gpu_full", "FAILED", ("01:00:00", "12000M")),
        ("lost", "NODE_FAIL", ("00:10:00", "4000M")),
        ("held", "CANCELLED", ("01:00:00", "12000M")),
    ],
)
def test_a_retry_asks_for_more_of_what_ran_out_and_of_nothing_else(attempts, fate, state, size):
    first, second = attempts(fate)
    assert re.fullmatch(state, first["JobState"]) and second["JobState"] == "COMPLETED"
    assert size_of(second) == size


def test_a_job_that_slurm_requeues_is_not_also_submitted_again(attempts):
    assert [(job["JobState"], job["Restarts"]) for job in attempts("requeued")] == [
        ("COMPLETED", "1")
    ]


def test_pre_emptions_use_up_no_retries(attempts):
    jobs = attempts("preempted")
    assert [job["JobState"] for job in jobs] == ["PREEMPTED"] * 3 + ["COMPLETED"]
    assert set(map(size_of, jobs)) == {("00:10:00", "4000M")}


def test_a_training_is_tried_again_for_as_long_as_it_saves_progress(attempts):
    assert [job["JobState"] for job in attempts("saves")] == ["FAILED"] * 4 + ["COMPLETED"]
    assert [job["JobState"] for job in attempts("stuck")] == ["FAILED"] * 3


def test_a_single_trainer_is_the_task_that_slurm_signals(attempts, fated):
    assert len(attempts("train_fairseq")) == 1
    assert (fated[0].folder / "alone").read_text() == "slurmstepd\n"


def test_no_account_is_guessed(attempts):
    assert {job["Account"] for job in attempts("late")} == {"(null)"}
