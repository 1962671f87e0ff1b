"""The tiny study through a real Slurm, which these tests start and stop."""

import copy
import csv
import json
import os
import re
import shutil
import subprocess
import time
from itertools import combinations

import pytest
from workflow.project import ROOT, Project, tiny_study

PATIENCE = 900
UPDATES = 240
QUICK = ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "1"]
QUICK += ["--seconds-between-status-checks", "1"]
# Sums the ranks of all processes, and writes down what each one was told.
PROBE = """
import json, os, torch, torch.distributed as dist
dist.init_process_group("gloo")
total = torch.tensor(dist.get_rank())
dist.all_reduce(total)
json.dump(dict(os.environ, total=int(total)), open(f"rank{dist.get_rank()}.json", "w"))
dist.destroy_process_group()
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


@pytest.fixture(scope="module")
def one_node(tmp_path_factory):
    yield from running_slurm(tmp_path_factory.mktemp("slurm"), nodes=1)


@pytest.fixture
def two_nodes(tmp_path_factory):
    yield from running_slurm(tmp_path_factory.mktemp("slurm"), nodes=2)


def until(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def study(one_node, tmp_path_factory):
    """Each model trains in two processes. The Transformer's first job gets pre-emption's TERM."""
    project = Project(tmp_path_factory.mktemp("project"))
    project.environment["PATH"] = one_node.path
    project.describe_cluster(gpu_partition="gpus", max_cores=2, train_processes=2, train_cores=1)
    config = tiny_study() | {"wandb": {"mode": "disabled"}}
    config["sweep"]["beams"] = [2]
    config["models"]["ar"]["training"]["updates"] = UPDATES
    checkpoints = project.folder / "results/tiny/checkpoints/en-de/ar-seed1"
    log = project.folder / "snakemake.log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            project.command(config, "--profile", "slurm", *QUICK),
            cwd=project.folder,
            env=project.environment,
            stdout=output,
            stderr=output,
        ) as snakemake,
    ):
        try:
            until(lambda: any(checkpoints.glob("*/last.pt")), snakemake)
            (job,) = jobs_of(one_node, "rule_train_wildcards_en-de_ar")
            # Jobs that start from now on must not see this.
            (project.folder / "study.yaml").write_text("study: [edited")
            one_node.ask("scancel", "--signal=TERM", job["JobId"])
            assert snakemake.wait(PATIENCE) == 0
        finally:
            snakemake.kill()
            print(log.read_text()[-8000:])
    return project, config


def jobs_of(cluster, start):
    return [job for job in cluster.jobs() if job["Comment"].startswith(start)]


def test_the_study_runs_to_its_report(study):
    project, config = study
    results = project.folder / "results/tiny"
    with (results / "tables/main.csv").open() as file:
        coverage = {row["system"]: float(row["coverage"]) for row in csv.DictReader(file)}
    assert coverage["gbs"] == coverage["lexmap"] == 100
    assert (results / "report/index.html").exists()
    assert project.plan(config, "--profile", "slurm") == []
    assert project.plan(config, "--cores", "1") == []


def test_a_signalled_training_saves_and_its_retry_goes_on_with_more_memory(study, one_node):
    project, _ = study
    first, second = jobs_of(one_node, "rule_train_wildcards_en-de_ar")
    assert (first["JobState"], second["JobState"]) == ("FAILED", "COMPLETED")
    logs = [(project.folder / job["StdOut"]).read_text() for job in (first, second)]
    (saved,) = set(re.findall(r"saved after update (\d+)", logs[0]))
    assert f"resuming after update {saved}\n" in logs[1]
    rows = (project.folder / "results/tiny/training/en-de/ar.jsonl").read_text().splitlines()
    assert [json.loads(row)["update"] for row in rows] == list(range(1, UPDATES + 1))
    assert (first["MinMemoryNode"], second["MinMemoryNode"]) == ("24000M", "48000M")
    assert first["NumTasks"] == "2"


def test_only_jobs_that_run_a_model_get_a_gpu_and_small_ones_are_grouped(study, one_node):
    asked = {}
    for job in one_node.jobs():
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
        "rule_train": ("gpus", "gres:gpu:2", "2"),
        "rule_decode": ("gpus", "gres:gpu:1", "2"),
        "group_sweep": ("gpus", "gres:gpu:1", "2"),
        "rule_time_decoding": ("gpus", "gres:gpu:1", "8"),
        "rule_exact_answers": ("gpus", "gres:gpu:1", "1"),
        "rule_sweep_quality": ("main", "", "1"),
        "group_report": ("main", "", "2"),
    }
    assert len(jobs_of(one_node, "rule_report")) == 1


def test_other_jobs_share_the_node_but_none_runs_beside_the_timing(study, one_node):
    def overlap(a, b):
        return int(a["StartTime"]) < int(b["EndTime"]) and int(b["StartTime"]) < int(a["EndTime"])

    shared = {
        job["Comment"]
        for pair in combinations(one_node.jobs(), 2)
        if overlap(*pair)
        for job in pair
    }
    (timing,) = jobs_of(one_node, "rule_time_decoding")
    assert shared and timing["Comment"] not in shared


def test_a_mistake_in_the_input_is_submitted_once_and_shown(study, one_node):
    project, config = study
    (project.folder / "a.en").write_text("one\ntwo\n")
    (project.folder / "a.de").write_text("eins\n")
    config = copy.deepcopy(config)
    config["pairs"]["en-de"]["test_sets"]["short"] = {
        "corpus": {"source": "a.en", "target": "a.de"}
    }
    command = project.command(config, "results/tiny/sets/short.jsonl", "--profile", "slurm", *QUICK)
    done = subprocess.run(
        command, cwd=project.folder, env=project.environment, capture_output=True, text=True
    )
    assert done.returncode == 1 and "a.de has 1 lines but" in done.stderr
    assert len(jobs_of(one_node, "rule_build_set_wildcards_short")) == 1


def test_processes_on_two_nodes_meet_and_know_the_time_limit(two_nodes, tmp_path):
    """The profile submits the real rule. Only the trainer is replaced, by the probe."""
    project = Project(tmp_path)
    # Both nodes are this machine, so they can meet on loopback.
    project.environment |= {"PATH": two_nodes.path, "MASTER_ADDR": "127.0.0.1"}
    project.describe_cluster(train_nodes=2, train_processes=2, train_cores=1, max_minutes=30)
    outputs = "results/tiny/models/en-de/ar", "results/tiny/training/en-de/ar.jsonl"
    finish = "os.makedirs({!r}, exist_ok=True); open({!r}, 'w')".format(*outputs)
    (tmp_path / "workflow/scripts/train.py").write_text(PROBE + finish)
    data = tmp_path / "results/tiny/data/en-de"
    (data / "encoded").mkdir(parents=True)
    for name in ("source.bpe.json", "target.bpe.json", "valid.tsv", "longest.json"):
        (data / name).touch()
    project.run(
        tiny_study(),
        *(outputs[0], "--profile", "slurm", "--allowed-rules", "train"),
        *("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "1"),
        *("--preemptible-retries", "0"),
    )
    (job,) = two_nodes.jobs()
    ranks = [json.loads((tmp_path / f"rank{rank}.json").read_text()) for rank in range(4)]
    places = [(rank["SLURMD_NODENAME"], rank["LOCAL_RANK"]) for rank in ranks]
    assert places == [("node1", "0"), ("node1", "1"), ("node2", "0"), ("node2", "1")]
    for rank in ranks:
        assert rank["total"] == 0 + 1 + 2 + 3
        assert rank["CUDA_VISIBLE_DEVICES"] == "0,1"
        assert int(rank["SLURM_JOB_END_TIME"]) == int(job["StartTime"]) + 30 * 60
