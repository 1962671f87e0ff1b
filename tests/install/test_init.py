"""`lexmap init`, on new folders, on folders with files, and after an upgrade."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from lexmap.cli import main
from lexmap.errors import LexmapError
from lexmap.study.config.study import Study
from lexmap.study.folder import shipped
from lexmap.study.folder.folder import check_current

ROOT = Path(__file__).parents[2]
RULES, PROFILE = "workflow/rules/train.smk", "profiles/slurm/config.yaml"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    kept = (path for path in files if "__pycache__" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in kept}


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
    monkeypatch.setattr(shipped, "project_root", lambda: folder)
    return folder


def test_a_study_gets_the_workflow_a_config_and_the_profile(study):
    for name in ("workflow", "envs", "profiles"):
        assert contents(study / name) == contents(ROOT / name)
    assert (study / "Snakefile").read_bytes() == (ROOT / "Snakefile").read_bytes()
    assert (study / "slurm").readlink() == Path("profiles/slurm")
    assert Study.parse(yaml.safe_load((study / "config/config.yaml").read_text())).study == "first"


def test_the_configs_commented_settings_are_valid(study):
    text = (study / "config/config.yaml").read_text()
    for key in ("whole:", "seeds:", "metrics:", "  comet:", "  perplexity:"):
        assert f"# {key}" in text
        text = text.replace(f"# {key}", key)
    parsed = Study.parse(yaml.safe_load(text))
    assert (parsed.test_sets, parsed.seeds) == (["terms", "whole"], [1, 2, 3])
    assert parsed.metrics.enabled == ["comet", "perplexity"]


def test_a_second_init_touches_nothing(study, init):
    add(study / RULES, "# mine\n")
    times = {name: (study / name).stat().st_mtime_ns for name in shipped.shipped_files()}
    before = contents(study)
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
    check_current(study)


@pytest.mark.parametrize(
    ("own", "named"),
    [(".", "."), ("Snakefile", "Snakefile"), ("docs", "docs"), (f"{RULES}/x", RULES)],
)
def test_a_file_in_the_way_stops_it_before_it_writes(init, tmp_path, own, named):
    add(tmp_path / "study" / own, "mine")
    before = contents(tmp_path)
    status, said = init()
    assert (status, said.count("\n")) == (2, 1)
    assert said.startswith(f"lexmap: {tmp_path / 'study' / named} is in the way")
    assert contents(tmp_path) == before


def test_the_checkout_is_left_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("lexmap.study.folder.folder.project_root", tmp_path.resolve)
    assert main(["init", str(tmp_path)]) == 2
    assert "own checkout" in capsys.readouterr().err and not contents(tmp_path)


def test_an_upgrade_is_noticed_and_changes_only_what_it_must(study, release, init):
    add(study / "config/config.yaml", "# mine\n")
    add(study / PROFILE, "# mine\n")
    add(study / "workflow/scripts/page.py", "# mine\n")
    add(study / "results/first/model", "days of work")
    before, untouched = contents(study), (study / "Snakefile").stat().st_mtime_ns
    add(release / RULES, "# newer\n")
    add(release / "workflow/rules/added.smk", "# newer\n")
    for name in ("mass.py", "page.py"):
        (release / "workflow/scripts" / name).unlink()

    with pytest.raises(LexmapError, match=f"`lexmap init {study}` updates it"):
        check_current(study)
    assert init()[1].startswith("Updated 3 of the files")
    check_current(study)
    after = contents(study)
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    assert changed == {
        RULES,
        "workflow/rules/added.smk",
        "workflow/scripts/mass.py",
        ".lexmap.json",
    }
    assert after[RULES].endswith(b"# newer\n")
    assert (study / "Snakefile").stat().st_mtime_ns == untouched


def test_a_new_manual_or_profile_stops_no_run(study, release):
    add(release / "docs/studies.md", "More.\n")
    add(release / PROFILE, "# newer\n")
    check_current(study)


def test_an_edited_rule_must_be_merged_before_it_runs(study, release, init):
    add(study / RULES, "# mine\n")
    for number in "12":
        add(release / RULES, f"# release {number}\n")
        assert f"Kept your {RULES}" in init()[1]
        assert (study / RULES).read_text().endswith("# mine\n")
        assert (study / f"{RULES}.new").read_text().endswith(f"# release {number}\n")
        with pytest.raises(LexmapError, match="merge them"):
            check_current(study)

    add(study / f"{RULES}.new", "# half merged\n")
    add(release / RULES, "# release 3\n")
    assert f"{RULES}.new is in the way" in init()[1]
    (study / f"{RULES}.new").replace(study / RULES)
    assert init()[0] == 0
    (study / f"{RULES}.new").unlink()
    check_current(study)
    assert (study / RULES).read_text().endswith("# half merged\n")


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ("{", "not JSON"),
        (json.dumps({"version": 2}), "upgrade lexmap"),
        (json.dumps({"version": 1, "files": {"../other": ""}}), "damaged"),
    ],
)
def test_a_bad_record_gets_one_line(study, init, record, cause):
    (study / ".lexmap.json").write_text(record)
    status, said = init()
    assert (status, said.count("\n")) == (2, 1) and cause in said
