"""`lexmap import fairseq` on variants of a DA-Transformer checkpoint. This needs no fairseq."""

import argparse
import os
import shutil
import tarfile
from pathlib import Path

import pytest
import torch

from lexmap.cli import main
from lexmap.errors import LexmapError
from lexmap.fairseq.convert import import_model
from lexmap.fairseq.dictionary import read_dictionary
from lexmap.fairseq.environment import build_environment
from lexmap.models.folder import Model
from lexmap.models.transformer.settings import ArModel
from lexmap.text.vocabulary import BOS, UNK

VECTORS = Path(__file__).parents[1] / "vectors/da-transformer"


def variant(folder, weights=dict, extra=None, zipped=True, **options):
    with torch.serialization.safe_globals([argparse.Namespace]):
        state = torch.load(VECTORS / "checkpoint.pt")
    vars(state["cfg"]["model"]).update(options)
    state["cfg"]["task"].update({k: v for k, v in options.items() if k in state["cfg"]["task"]})
    state |= {"model": weights(state["model"]), "extra": extra}
    torch.save(state, folder / "checkpoint.pt", _use_new_zipfile_serialization=zipped)
    return folder / "checkpoint.pt"


def command(checkpoint, out, *flags, data=VECTORS):
    arguments = [checkpoint, "--data-dir", data, "--out", out, *flags]
    return main(["import", "fairseq", *map(str, arguments)])


@pytest.mark.parametrize("zipped", [True, False])
def test_no_code_of_the_pickle_runs(tmp_path, zipped):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    path = variant(tmp_path, extra=MakesFolder(), zipped=zipped)
    assert command(path, tmp_path / "out") == 0
    assert not (tmp_path / "made").exists()
    torch.load(path, weights_only=False)
    assert (tmp_path / "made").exists()


def test_other_names_and_layouts_give_the_same_weights(tmp_path):
    def older(weights):
        for name in [name for name in weights if ".q_proj." in name]:
            parts = [weights.pop(name.replace("q_proj", f"{part}_proj")) for part in "qkv"]
            weights[name.replace("q_proj.", "in_proj_")] = torch.cat(parts)
        for name in list(weights):
            new = name.replace("self_attn_layer_norm", "layer_norms.0")
            if name.startswith("encoder"):
                new = new.replace("final_layer_norm", "layer_norms.1")
            if "_linear." in name or "link_positional" in name:
                new = name.replace("decoder.", "decoder.link_predictor.")
            weights[new] = weights.pop(name)
        return weights

    paths = VECTORS / "checkpoint.pt", variant(tmp_path, older)
    usual, other = (import_model(path, VECTORS).network.state_dict() for path in paths)
    torch.testing.assert_close(other, usual, rtol=0, atol=0)


VERSION_1 = dict.fromkeys(
    ["decode_upsample_scale", "upsample_scale", "upsample_base", "prepend_bos"]
)


@pytest.mark.parametrize(
    ("options", "vertices", "starts"),
    [
        ({}, 4 * (3 + 1), False),
        ({"upsample_base": "source"}, 4 * 3 + 1, False),
        (VERSION_1 | {"src_upsample_scale": 8.0}, 8 * (3 + 2), True),
    ],
)
def test_each_rule_for_the_graphs_size(tmp_path, options, vertices, starts):
    assert command(variant(tmp_path, **options), tmp_path / "out") == 0
    model = Model.load(tmp_path / "out")
    ids = model.source.encode("the dog <pad>")
    assert (ids[0] == BOS, ids[-1]) == (starts, UNK)
    assert model.network.graph_sizes(torch.tensor([len(ids)])) == vertices


def adding(name):
    return lambda weights: weights | {name: torch.zeros(3)}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"arch": "ls_glat_decomposed_link_base", "weights": adding("encoder.layers.0.para")},
            "LightSeq's layers; convert it with DA-Transformer's convert_ls_to_fs.py",
        ),
        ({"arch": "lightconv_iwslt_de_en"}, "architecture lightconv_iwslt_de_en is not supported"),
        ({"arch": "cmlm_transformer"}, "architecture cmlm_transformer is not supported"),
        ({"arch": "mbart_large"}, "Hugging Face"),
        ({"layernorm_embedding": True}, "--layernorm-embedding is not supported"),
        ({"activation_fn": "tanh"}, "--activation-fn tanh"),
        ({"decoder_normalize_before": True}, "differs from --decoder-normalize-before"),
        ({"links_feature": "feature:sinposition"}, "--links-feature"),
        ({"max_transition_length": 5}, "--max-transition-length 5"),
        ({"upsample_base": "predict"}, "--upsample-base predict"),
        ({"decode_upsample_scale": None, "upsample_scale": "4~8"}, "4~8; choose a whole one"),
        ({"weights": adding("decoder.adapter.weight")}, "decoder.adapter.weight belongs to"),
        ({"weights": lambda w: {k: v * torch.nan for k, v in w.items()}}, "not finite"),
        ({"target_lang": "fr"}, "dict.fr.txt"),
        ({"source_lang": None}, "give --pair"),
    ],
)
def test_what_we_cannot_run_is_refused_by_name(tmp_path, capsys, changes, message):
    assert command(variant(tmp_path, **changes), tmp_path / "out") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


def test_wrong_files_are_refused(tmp_path, capsys):
    def refusal(*arguments, **keywords):
        assert command(*arguments, **keywords) == 2
        return capsys.readouterr().err

    good, bad, out = VECTORS / "checkpoint.pt", tmp_path / "bad", tmp_path / "out"
    assert "No such file" in refusal(bad, out)
    for content in (b"", b"text\n", good.read_bytes()[:5000]):
        bad.write_bytes(content)
        assert "cannot read it as a checkpoint" in refusal(bad, out)
    torch.save({"weight": torch.zeros(1)}, bad)
    assert "not a fairseq checkpoint" in refusal(bad, out)
    with tarfile.open(bad, "w:gz") as archive:
        archive.add(good, "model.pt")
    assert "unpack it" in refusal(bad, out)
    bad.write_text("a b\nc\n")
    assert "line 2: not a BPE merge" in refusal(good, out, "--bpe-codes", bad)
    assert "--escape needs --bpe-codes" in refusal(good, out, "--escape")

    shutil.copy(VECTORS / "dict.en.txt", tmp_path)
    (tmp_path / "dict.de.txt").write_text("der 1\n")
    assert "makes 5 tokens and the decoder has 24" in refusal(good, out, data=tmp_path)
    assert "holds more than a model" in refusal(good, tmp_path)
    assert bad.exists()


def test_a_dictionary_keeps_its_ids_when_a_token_is_listed_again(tmp_path):
    (tmp_path / "dict").write_text("<unk> 0 #fairseq:overwrite\na 3\nb 2\na 1 #fairseq:overwrite\n")
    tokens = read_dictionary(tmp_path / "dict")
    assert (len(set(tokens)), tokens.index("b"), tokens.index("a")) == (8, 6, 7)


def test_settings_that_fairseq_lacks_are_refused_by_key():
    with pytest.raises(LexmapError, match=r"training\.optimizer: fairseq has no muon"):
        ArModel.parse({"trainer": "fairseq", "training": {"optimizer": "muon"}})
    with pytest.raises(LexmapError, match=r"architecture\.source_dropout"):
        ArModel.parse({"trainer": "fairseq", "architecture": {"source_dropout": 0.3}})
    assert ArModel(trainer="fairseq").plain()["trainer"] == "fairseq"
    assert "trainer" not in ArModel().plain()


def test_a_missing_conda_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(LexmapError, match="none of micromamba, mamba, conda is on PATH"):
        build_environment("envs/fairseq.yaml", tmp_path / "environment")
