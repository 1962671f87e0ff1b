"""`lexmap init`, on new folders, on folders with files, and after an upgrade."""

import hashlib
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from lexmap.cli import main
from lexmap.study.config.study import Study
from lexmap.study.folder import layout

ROOT = Path(__file__).parents[2]
RULES, PROFILE = "workflow/rules/train.smk", "profiles/slurm/config.yaml"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    kept = (path for path in files if "__pycache__" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in kept}


def names(folder):
    return {path.name for path in folder.iterdir()}


def add(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)


@pytest.fixture
def init(tmp_path, capsys):
    """The command on `tmp_path/study`: (status, all that it printed)."""
    return lambda: (main(["init", str(tmp_path / "study")]), "".join(capsys.readouterr()))


@pytest.fixture
def study(init, tmp_path):
    assert init()[0] == 0
    return tmp_path / "study"


@pytest.fixture
def release(study, tmp_path, monkeypatch):
    """The project's files as the next release has them. A test makes its changes."""
    folder = shutil.copytree(study, tmp_path / "release", symlinks=True)
    monkeypatch.setattr(layout, "project_root", lambda: folder)
    return folder


def test_a_study_gets_configs_and_the_profile_and_no_workflow(init, tmp_path):
    study, (_, said) = tmp_path / "study", init()
    assert names(study) == {"Snakefile", "config", "profiles", "slurm", ".lexmap.json"}
    assert contents(study / "profiles") == contents(ROOT / "profiles")
    assert (study / "config/paper.yaml").read_bytes() == (ROOT / "config/paper.yaml").read_bytes()
    assert (study / "slurm").readlink() == Path("profiles/slurm")
    assert Study.parse(yaml.safe_load((study / "config/config.yaml").read_text())).study == "first"
    assert f"The manual is in {ROOT / 'docs'}." in said


def test_snakemake_runs_the_installed_workflow_and_the_users_rules(study, tmp_path):
    add(
        tmp_path / "installed/Snakefile",
        'rule filter:\n    output: "a"\n    shell: "echo ours > a"\n'
        'rule all:\n    default_target: True\n    input: "a"\n',
    )
    add(
        study / "Snakefile",
        'rule extra:\n    output: "b"\n    shell: "touch b"\n'
        'rule my_filter:\n    output: "a"\n    shell: "echo mine > a"\n'
        "ruleorder: my_filter > filter\n",
    )
    program = (
        "import pathlib, lexmap.study.folder as folder, snakemake.cli;"
        "folder.project_root = lambda: pathlib.Path('../installed').resolve();"
        "snakemake.cli.main(['--cores=1'])"
    )
    subprocess.run([sys.executable, "-c", program], cwd=study, check=True)
    assert (study / "a").read_text() == "mine\n" and not (study / "b").exists()


def test_the_configs_commented_settings_are_valid(study):
    text = (study / "config/config.yaml").read_text()
    for key in ("whole:", "seeds:", "metrics:", "  comet:", "  perplexity:"):
        assert f"# {key}" in text
        text = text.replace(f"# {key}", key)
    parsed = Study.parse(yaml.safe_load(text))
    assert (parsed.test_sets, parsed.seeds) == (["terms", "whole"], [1, 2, 3])
    assert parsed.metrics.enabled == ["comet", "perplexity"]


def test_a_second_init_touches_nothing(study, init):
    add(study / "Snakefile", "# mine\n")
    before = contents(study)
    times = {name: (study / name).stat().st_mtime_ns for name in before.keys() - {".lexmap.json"}}
    assert "is up to date" in init()[1]
    assert contents(study) == before
    assert times == {name: (study / name).stat().st_mtime_ns for name in times}


def test_a_folders_own_files_are_kept(init, tmp_path):
    study = tmp_path / "study"
    own = ["data/corpus.tsv", "config/config.yaml", PROFILE, "slurm/job.out", "workflow/notes"]
    for name in own:
        add(study / name, "mine")
    status, said = init()
    assert status == 0
    assert [(study / name).read_text() for name in own] == ["mine"] * len(own)
    assert (study / f"{PROFILE}.new").read_bytes() == (ROOT / PROFILE).read_bytes()
    assert f"Kept your {PROFILE}" in said and "--profile profiles/slurm" in said


@pytest.mark.parametrize(
    ("own", "named"),
    [(".", "."), ("Snakefile", "Snakefile"), ("config", "config"), (f"{PROFILE}/x", PROFILE)],
)
def test_a_file_in_the_way_stops_it_before_it_writes(init, tmp_path, own, named):
    add(tmp_path / "study" / own, "mine")
    before = contents(tmp_path)
    status, said = init()
    assert (status, said.count("\n")) == (2, 1)
    assert said.startswith(f"lexmap: {tmp_path / 'study' / named} is in the way")
    assert contents(tmp_path) == before


def test_the_checkout_is_left_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("lexmap.study.folder.layout.project_root", tmp_path.resolve)
    assert main(["init", str(tmp_path)]) == 2
    assert "own checkout" in capsys.readouterr().err and not contents(tmp_path)


def changed(before, after):
    return {name for name in before | after if before.get(name) != after.get(name)}


def test_an_upgrade_changes_only_what_it_must(study, release, init):
    for name in ("config/config.yaml", "config/tatoeba.yaml", "Snakefile", "results/first/model"):
        add(study / name, "# mine\n")
    before = contents(study)
    for name in (PROFILE, "config/added.yaml"):
        add(release / name, "# newer\n")
    for name in ("tatoeba.yaml", "paper.yaml"):
        (release / "config" / name).unlink()
    assert init()[1].startswith("Updated 3 of the files")
    expected = {PROFILE, "config/added.yaml", "config/paper.yaml", ".lexmap.json"}
    assert changed(before, contents(study)) == expected
    assert (study / PROFILE).read_text().endswith("# newer\n")


def test_an_edited_profile_gets_the_newer_one_beside_it(study, release, init):
    add(study / PROFILE, "# mine\n")
    for number in "12":
        add(release / PROFILE, f"# release {number}\n")
        assert f"Kept your {PROFILE}" in init()[1]
        assert (study / PROFILE).read_text().endswith("# mine\n")
        assert (study / f"{PROFILE}.new").read_text().endswith(f"# release {number}\n")
    add(study / f"{PROFILE}.new", "# half merged\n")
    add(release / PROFILE, "# release 3\n")
    assert f"{PROFILE}.new is in the way" in init()[1]


ENVS = ["envs/comet.txt", "envs/comet.yaml"]
COPIES = [RULES, "workflow/scripts/page.py", "envs/fairseq.yaml", *ENVS, "config/README.md"]
COPIES += ["docs/studies.md", "docs/figures/a.png"]
OWN = ["config/config.yaml", "results/first/model", ".snakemake/metadata/a", "data/corpus.tsv"]


@pytest.fixture
def old(tmp_path):
    """A folder with its own copy of the workflow, and a record of version 1."""
    folder = tmp_path / "study"
    laid_out = ["Snakefile", *COPIES, PROFILE, "config/paper.yaml", "config/config.yaml"]
    for name in {*laid_out, *OWN}:
        add(folder / name, "study: old\n")
    files = dict.fromkeys(laid_out, hashlib.sha256(b"study: old\n").hexdigest())
    add(folder / ".lexmap.json", json.dumps({"version": 1, "files": files}))
    (folder / "slurm").symlink_to("profiles/slurm")
    return folder


@pytest.fixture(params=["init", "run"])
def migrate(request, old, monkeypatch, capsys):
    """Either command, with no Snakemake started: (status, all that it printed)."""
    monkeypatch.chdir(old)
    monkeypatch.setattr(os, "execv", lambda *_: sys.exit(0))
    monkeypatch.setattr("lexmap.cli.run.snakemake_arguments", lambda words: words)

    def command():
        try:
            status = main([request.param, str(old)])
        except SystemExit as started:
            status = started.code
        return status, "".join(capsys.readouterr())

    return command


@pytest.fixture
def migrated(tmp_path):
    """What `old` must become: a new folder, with the user's files."""
    assert main(["init", str(tmp_path / "new")]) == 0
    return contents(tmp_path / "new") | dict.fromkeys(OWN, b"study: old\n")


def test_an_old_folder_becomes_a_new_one_with_its_results(old, migrated, migrate):
    times = [(old / name).stat().st_mtime_ns for name in OWN]
    status, said = migrate()
    assert status == 0 and "now runs the installed workflow" in said
    assert contents(old) == migrated
    assert json.loads((old / ".lexmap.json").read_text())["version"] == 2
    assert not {"workflow", "envs", "docs"} & names(old)
    assert times == [(old / name).stat().st_mtime_ns for name in OWN]
    assert "now runs" not in migrate()[1]


def test_an_old_folder_keeps_what_the_user_wrote(old, migrate):
    mine = [PROFILE, "config/paper.yaml", ENVS[0], "docs/studies.md", "workflow/notes.md"]
    for name in mine:
        add(old / name, "# mine\n")
    before = contents(old)
    status, said = migrate()
    assert status == 0 and f"Kept your {PROFILE}" in said and f"Kept your {ENVS[0]}" in said
    assert not changed(before, contents(old)) & {*mine, *ENVS}
    assert not (old / "envs/fairseq.yaml").exists() and not (old / RULES).exists()


@pytest.mark.parametrize("name", ["Snakefile", RULES, "workflow/scripts/page.py", f"{RULES}.new"])
def test_an_edited_workflow_stops_it_and_the_advice_works(old, migrated, migrate, tmp_path, name):
    add(old / name, "# mine\n")
    before = contents(old)
    status, said = migrate()
    assert status == 2 and f"edited it: {name}. " in said and f"`lexmap init {old}`" in said
    assert contents(old) == before
    (old / name).rename(tmp_path / "mine")
    assert migrate()[0] == 0
    assert contents(old) == migrated


def test_nothing_is_removed_behind_a_link(old, init, tmp_path):
    (old / "workflow").rename(tmp_path / "shared")
    (old / "workflow").symlink_to(tmp_path / "shared")
    before = contents(tmp_path / "shared")
    assert init()[0] == 0
    assert contents(tmp_path / "shared") == before


def test_a_migration_that_is_interrupted_at_any_step_goes_on(old, migrated, tmp_path, monkeypatch):
    def failing(function):
        def call(*arguments, **options):
            if next(calls) == stop:
                raise KeyboardInterrupt
            return function(*arguments, **options)

        return call

    for stop in itertools.count():
        folder, calls = shutil.copytree(old, tmp_path / str(stop), symlinks=True), itertools.count()
        with monkeypatch.context() as patch:
            for name in ("replace", "unlink", "rmdir"):
                patch.setattr(Path, name, failing(getattr(Path, name)))
            try:
                layout.lay_out(folder)
                break
            except KeyboardInterrupt:
                pass
        layout.lay_out(folder)
        assert contents(folder) == migrated
        assert not (folder / "workflow").exists()
    assert stop > len(COPIES)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ("{", "not JSON"),
        (json.dumps({"version": 3}), "upgrade lexmap"),
        (json.dumps({"version": 1, "files": {"../other": ""}}), "damaged"),
    ],
)
def test_a_bad_record_gets_one_line(study, init, record, cause):
    (study / ".lexmap.json").write_text(record)
    status, said = init()
    assert (status, said.count("\n")) == (2, 1) and cause in said
