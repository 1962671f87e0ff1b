"""`lexmap run`. The command becomes Snakemake, so it gets a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from snakemake.cli import parse_args

from lexmap.cli import main


@pytest.fixture
def study(tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("SNAKEMAKE_PROFILE", raising=False)
    monkeypatch.setenv("SLURM_CONF", os.devnull)
    assert main(["init", str(tmp_path / "my study")]) == 0
    capsys.readouterr()
    monkeypatch.chdir(tmp_path / "my study")
    return tmp_path / "my study"


@pytest.fixture
def understood(study, monkeypatch):
    """What Snakemake's own parser makes of the command line that it would be given."""

    def leave(_, command):
        raise SystemExit(command[3:])

    def understood(words):
        with pytest.raises(SystemExit) as left:
            main(["run", *words.split()])
        return parse_args(left.value.code)[1]

    monkeypatch.setattr(os, "execv", leave)
    return understood


def names(configs):
    return [yaml.safe_load(Path(config).read_text())["study"] for config in configs]


def test_it_takes_all_cores_unless_told_otherwise(understood, monkeypatch):
    assert understood("").cores == understood("--cores all").cores
    assert [understood(words).cores for words in ("--cores 77", "-nc77")] == [77, 77]
    assert (understood("-j 77").cores, understood("--profile slurm").cores) == (None, 16)
    monkeypatch.setenv("SNAKEMAKE_PROFILE", "slurm")
    assert understood("").cores == 16


@pytest.mark.parametrize(
    "words",
    [
        "models -n --configfile config/paper.yaml",
        "-n --configfile=config/paper.yaml models",
        "--configfile config/paper.yaml models -n",
        ". -n --configfile config/paper.yaml --forcerun train -- models",
    ],
)
def test_a_target_may_stand_anywhere(understood, words):
    given = understood(words)
    assert (list(given.targets), given.dryrun) == (["models"], True)
    assert names(given.configfile) == ["paper"]


def test_configs_keep_their_order_and_a_result_is_no_config(understood):
    given = understood("--configfile config/paper.yaml config/multi30k.yaml results/a/b.json")
    assert names(given.configfile) == ["paper", "multi30k"]
    assert list(given.targets) == ["results/a/b.json"]


def test_a_waiting_job_does_not_see_a_later_edit(understood, study):
    first = understood("--config seeds=[2]")
    (study / "config/config.yaml").write_text("study: second")
    assert names([*first.configfile, *understood("").configfile]) == ["first", "second"]


def test_a_config_from_notepad_is_planned_for_the_cluster(study, tmp_path):
    config = study / "config/config.yaml"
    text = config.read_text().replace("study: first", "study: second")
    config.write_text(text, encoding="utf-16", newline="\r\n")
    command = [sys.executable, "-m", "lexmap", "run", "my study", "--profile", "slurm", "-n"]
    done = subprocess.run([*command, "models"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "results/second/models/en-de/dat" in done.stdout and "gres=gpu:4" in done.stdout
    assert "rule decode" not in done.stdout


def test_a_missing_corpus_is_named_without_a_traceback(study):
    config = study / "config/config.yaml"
    config.write_text(config.read_text().replace("{synthetic: dictionary}", "data/terms.csv"))
    done = subprocess.run([sys.executable, "-m", "lexmap", "run"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "there is no file data/terms.csv" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("file", "text", "words", "cause"),
    [
        ("config/config.yaml", "study: a\n  b: [", [], "config/config.yaml, line 2"),
        ("config/config.yaml", "", ["--configfile", "none.yaml"], "none.yaml: No such file"),
        (".lexmap.json", '{"version": 3, "files": {}}', [], "upgrade lexmap"),
        ("Snakefile", None, [], "there is no study here"),
    ],
)
def test_what_cannot_start_gets_one_line(understood, study, capsys, file, text, words, cause):
    (study / file).unlink()
    if text is not None:
        (study / file).write_text(text)
    assert main(["run", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_other_commands_still_refuse_unknown_options(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["init", str(tmp_path), "--force"])
    assert "unrecognized arguments: --force" in capsys.readouterr().err
