"""Training on from another model, and by fuzzy alignment."""

import pytest
import torch
from toy import make_job, prepare, synthetic_pairs

from lexmap.io.files import read_jsonl
from lexmap.models.folder import Model
from lexmap.training.loop import train


@pytest.fixture
def data(tmp_path):
    pairs = synthetic_pairs()
    prepare(tmp_path, pairs[40:], pairs[:40], merges=1000)  # As for the fixture `trained`.
    return tmp_path


def from_dat(data, trained, name, **recipe):
    job = make_job(data, "dat", name, **recipe).model_copy(update={"start": trained["dat"]})
    train(job)
    return job


def test_a_model_starts_from_anothers_weights_and_names_it(data, trained):
    job = from_dat(data, trained, "same", learning_rate=1e-12)
    start, found = Model.load(trained["dat"]), Model.load(job.model)
    torch.testing.assert_close(found.network.state_dict(), start.network.state_dict())
    assert found.training["started_from"] == start.training["id"] != found.training["id"]
    others = (job.model_copy(update={"start": start}) for start in (None, trained["ar"]))
    assert len({each.state_folder() for each in (job, *others)}) == 3


def test_fuzzy_alignment_raises_the_precision(data, trained):
    recipe = {"updates": 60, "validate_every": 60, "tokens_per_update": 384, "glancing": (0, 0)}
    job = from_dat(data, trained, "fuzzy", fuzzy_alignment=1, learning_rate=0.003, **recipe)
    missed = [row["loss"] for _, row in read_jsonl(job.log)]
    assert 0 < sum(missed[-15:]) / 15 < sum(missed[:15]) / 15 - 0.02 < 1


@pytest.mark.parametrize("glancing", [0, 0.5])
def test_a_share_of_it_mixes_the_two_losses(trained, glancing):
    network = Model.load(trained["dat"]).network
    source, target = torch.tensor([[5, 6, 7, 2], [8, 2, 1, 1]]), torch.tensor([[0, 9, 5, 2]] * 2)

    def loss(share):
        torch.manual_seed(1)
        return network.loss(source, target, glancing, share)

    torch.testing.assert_close(loss(0.75), 0.25 * loss(0) + 0.75 * loss(1))
    assert (loss(1) <= 1).all() and (loss(0) > 1).all()
