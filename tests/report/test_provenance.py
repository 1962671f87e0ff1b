import subprocess

import yaml
from report.saved import config, pair_config

from lexmap.revision import commit
from lexmap.study.config.study import Study
from lexmap.study.report.provenance import config_text, shown_config


def test_the_shown_config_runs_the_same_study():
    systems = {"free": {"model": "ar", "search": "beam"}}
    study = Study.parse(config(decoding={"beam": 9}, systems=systems))
    shown = yaml.safe_load(config_text(shown_config(study)))
    assert shown["systems"]["free"]["beam"] == 9
    assert Study.parse(shown).all_systems == study.all_systems
    assert Study.parse(shown).pairs == study.pairs


def test_how_a_study_is_run_does_not_change_its_page():
    other = Study.parse(config(compute={"batch_size": 1}))
    assert shown_config(other) == shown_config(Study.parse(config()))


def test_passwords_in_urls_are_hidden():
    file = {"url": "https://me:SECRET@example.org/a.tsv?token=SECRET", "sha256": "0" * 64}
    study = Study.parse(config(pairs={"en-de": pair_config("terms", file=file)}))
    text = config_text(shown_config(study))
    assert "SECRET" not in text
    assert "example.org/a.tsv" in text


def test_the_commit_is_that_of_the_checkout_that_tracks_the_code(tmp_path):
    def git(*arguments):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True)

    (tmp_path / "installed").mkdir()
    (tmp_path / "code.py").write_text("1")
    assert commit(tmp_path).startswith("unknown")
    git("init"), git("add", "code.py"), git("commit", "--no-gpg-sign", "--no-verify", "-m", "One")
    head = git("rev-parse", "HEAD").stdout.strip()
    assert commit(tmp_path) == head
    assert commit(tmp_path / "installed").startswith("unknown")
    (tmp_path / "code.py").write_text("2")
    assert commit(tmp_path) == f"{head}, with uncommitted changes"
