import json
import shutil

import pytest
import safetensors.torch
import torch
from saving import zero_second_half
from toy import SIZE

from lexmap.errors import LexmapError
from lexmap.models.folder import Model
from lexmap.models.settings import Architecture
from lexmap.text.segmenter import Segmenter


@pytest.mark.parametrize("tie", ["none", "target", "all"])
def test_a_model_comes_back_whole(tmp_path, tie):
    segmenter = Segmenter.learn(lambda: ["a b ab ab"], merges=3)
    model = Model.new("ar", Architecture(**SIZE, tie=tie), segmenter, segmenter, "en-de")
    model.training = {"updates": 3}
    model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    torch.testing.assert_close(loaded.network.state_dict(), model.network.state_dict())
    assert (loaded.family, loaded.pair, loaded.training) == ("ar", "en-de", {"updates": 3})


def edit_description(**changes):
    def edit(folder):
        path = folder / "model.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return edit


def truncate(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:100])


def poison(folder):
    weights = {
        k: v.clone() for k, v in safetensors.torch.load_file(folder / "weights.safetensors").items()
    }
    weights["encoder.norm.bias"][0] = torch.nan
    safetensors.torch.save_file(weights, folder / "weights.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "is not a model folder"),
        (edit_description(version=99), "format version 99 is newer"),
        (edit_description(kind="rnn"), "kind must be an installed family"),
        (edit_description(architecture=SIZE | {"feed_forward": 8}), "does not fit this folder's"),
        (edit_description(architecture={"widht": 8}), "widht: unknown key"),
        (truncate("model.json"), r"model\.json, line \d+: not JSON"),
        (truncate("weights.safetensors"), "cannot read the weights"),
        (lambda folder: (folder / "target.bpe.json").unlink(), r"target\.bpe\.json: No such file"),
        (
            lambda folder: zero_second_half(folder / "weights.safetensors"),
            r"weights\.safetensors is damaged or missing: .* checksum in model\.json",
        ),
        (edit_description(sha256="abc"), "sha256 must give a checksum for each file"),
        (poison, "encoder.norm.bias holds values that are not finite"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused_with_its_cause(trained, tmp_path, damage, message):
    folder = shutil.copytree(trained["ar"], tmp_path / "model")
    damage(folder)
    with pytest.raises(LexmapError, match=message):
        Model.load(folder)
