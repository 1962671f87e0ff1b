"""Fetching checkpoints with the real client, from a hub on loopback and from folders."""

import errno
from pathlib import Path

import pytest
from huggingface_hub import constants, file_download
from metrics.neural_support import COMMIT, dead_end, files_of, recipe, serving

from lexmap.errors import LexmapError
from lexmap.metrics.neural.checkpoints import LANGUAGE_MODEL, fetch
from lexmap.metrics.neural.scorer import prepare

NEEDED = {"config.json": b"{}", "tokenizer.json": b"[]", "model.safetensors": b"weights"}
SPARE = {"pytorch_model.bin": b"the same", "onnx/config.json": b"{ }", "README.md": b"A model"}
CAUSES = ["is gated", "offline", "check the spelling", "is full"]


@pytest.fixture
def use_hub(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)

    def use_hub(url):
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)

    return use_hub


@pytest.fixture
def hub(use_hub):
    comet = {"hparams.yaml": b"pretrained_model: lab/encoder", "checkpoints/model.ckpt": b"comet"}
    with serving({"lab/model": NEEDED | SPARE, "lab/comet": comet}) as hub:
        use_hub(hub.url)
        yield hub


def failure(metric="perplexity", checkpoint="lab/model"):
    with pytest.raises(LexmapError) as caught:
        prepare(recipe(metric, checkpoint=checkpoint), "python")
    message = str(caught.value)
    assert message.startswith(f"metrics.{metric}.") and "\n" not in message
    return message


def causes(message):
    return [cause for cause in CAUSES if cause in message]


def test_a_download_takes_one_format_of_the_weights_and_records_the_commit(hub):
    fetched = fetch("lab/model", LANGUAGE_MODEL)
    assert files_of(Path(fetched.folder)) == NEEDED
    assert fetched.revision == COMMIT


def test_a_revision_can_be_pinned(hub):
    assert fetch("lab/model@v1", LANGUAGE_MODEL).revision == COMMIT
    assert failure(checkpoint="lab/model@v2").endswith("lab/model has no revision v2")


def test_gated(hub):
    hub.gated.add("lab/comet")
    message = failure("comet_qe", "lab/comet")
    assert causes(message) == ["is gated"]
    assert f"{hub.url}/lab/comet" in message


@pytest.mark.parametrize("name", ["lab/modle", "lab/my model"])
def test_misspelt(hub, name):
    assert causes(failure(checkpoint=name)) == ["check the spelling"]


def test_offline(use_hub):
    with dead_end() as url:
        use_hub(url)
        assert causes(failure()) == ["offline"]


def test_told_to_stay_offline(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "offline: HF_HUB_OFFLINE is set" in failure()


def test_a_disk_too_small_is_found_before_the_download(hub, tmp_path):
    hub.sizes["model.safetensors"] = 10**18
    message = failure()
    assert causes(message) == ["is full"]
    assert "needs 1,000,000,000.0 GB" in message
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    "error", [OSError(errno.EDQUOT, "quota"), RuntimeError("I/O error: No space left on device")]
)
def test_a_disk_that_fills_during_the_download(hub, monkeypatch, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(file_download, "http_get", fail)
    assert causes(failure()) == ["is full"]


def test_any_other_refusal_is_not_mistaken_for_those_four(hub):
    hub.statuses["lab/model"] = 403
    message = failure()
    assert "would not serve lab/model" in message and "403" in message
    assert not causes(message)


def test_a_missing_encoder_is_blamed_and_not_the_checkpoint(hub):
    assert failure("comet", "lab/comet").startswith("metrics.comet.encoder: lab/encoder is neither")


def test_a_model_of_the_wrong_kind_is_refused_before_the_download(hub, tmp_path):
    assert failure("comet").endswith("lab/model is not a COMET checkpoint: it has no hparams.yaml")
    assert not (tmp_path / "cache").exists()


def test_an_earlier_download_serves_offline_unless_it_is_partial(hub, use_hub):
    online = fetch("lab/model", LANGUAGE_MODEL)
    with dead_end() as url:
        use_hub(url)
        assert fetch("lab/model", LANGUAGE_MODEL) == online
        assert fetch(f"lab/model@{COMMIT}", LANGUAGE_MODEL) == online
        Path(online.folder, "model.safetensors").unlink()
        assert causes(failure()) == ["offline"]


def test_a_folders_revision_follows_its_weights_and_nothing_else(tmp_path):
    for name, data in NEEDED.items():
        (tmp_path / name).write_bytes(data)
    first = fetch(str(tmp_path), LANGUAGE_MODEL).revision
    (tmp_path / "README.md").write_text("notes")
    assert fetch(str(tmp_path), LANGUAGE_MODEL).revision == first
    (tmp_path / "model.safetensors").write_bytes(b"Weights")
    assert fetch(str(tmp_path), LANGUAGE_MODEL).revision != first


def test_paths_that_are_no_checkpoint(hub, tmp_path):
    (tmp_path / "model.ckpt").touch()
    assert "there is no folder ./missing" in failure(checkpoint="./missing")
    assert "is a file; give the folder" in failure("comet", str(tmp_path / "model.ckpt"))
    assert "it has no config.json" in failure(checkpoint=str(tmp_path))
