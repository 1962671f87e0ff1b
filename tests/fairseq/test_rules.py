"""A study that has fairseq train and decode."""

import pytest
from workflow.project import Project, counted, tiny_study

from lexmap.io.files import read_json, write_lines
from lexmap.records import read_run

LISTS = "results/tiny/nbest/synthetic-terms/fairseq-dba.beam5.seed1.jsonl"


@pytest.fixture
def study():
    study = tiny_study()
    study["models"]["ar"]["trainer"] = "fairseq"
    study["models"]["ar"]["training"] |= {"optimizer": "adam", "validate_every": 80}
    system = {"model": "ar", "search": "dba", "terms": True, "decoder": "fairseq"}
    return study | {"systems": {"fairseq-dba": system}}


def test_only_the_chosen_jobs_go_to_fairseq(tmp_path, study):
    jobs = counted(Project(tmp_path).plan(study, "--cores", "1"))
    rules = ("fairseq_environment", "train_fairseq", "train", "decode_fairseq", "decode")
    assert [jobs[rule] for rule in rules] == [1, 1, 1, 1, 4]


def test_fairseq_trains_and_decodes_in_a_study(tmp_path, study, environment):
    copy = Project(tmp_path)
    write_lines(tmp_path / "results/environments/fairseq-own/prefix.txt", [str(environment)])
    copy.run(study, LISTS, "--cores", "1")
    assert (
        read_json(tmp_path / "results/tiny/models/en-de/ar/model.json")["training"]["updates"] == 80
    )
    assert list(
        tmp_path.glob("results/tiny/checkpoints/en-de/ar-seed1/*/fairseq/checkpoint_last.pt")
    )
    lists = read_run(tmp_path / LISTS).lists
    assert len(lists) == 12
    assert all(term.target in nbest.text for nbest in lists for term in nbest.example.terms)
