"""Perplexity under the real DistilGPT-2, and its edge cases on a stand-in."""

import math
import re

import pytest
import torch
import transformers
from metrics.neural_standins import language_model
from metrics.neural_support import recipe, run_of, unavailable

from lexmap.errors import LexmapError
from lexmap.metrics.neural.candidates import Output
from lexmap.metrics.neural.perplexity import windows
from lexmap.metrics.neural.scorer import prepare
from lexmap.metrics.neural.scoring import score_set

END = 256


def nats(model, ids):
    """By transformers' own loss, on one unpadded text."""
    batch = torch.tensor([ids])
    with torch.no_grad():
        return model(batch, labels=batch).loss.item() * (len(ids) - 1)


def measure(checkpoint, *texts):
    with prepare(recipe("perplexity", checkpoint=checkpoint)).open("cpu") as model:
        return model.measure([Output(text) for text in texts], batch_size=3)


def test_distilgpt2_agrees_with_its_own_loss(tmp_path):
    try:
        scorer = prepare(recipe("perplexity", checkpoint="distilbert/distilgpt2"))
    except LexmapError as error:
        if "offline:" not in str(error):
            raise
        unavailable("downloading distilbert/distilgpt2 needs the network")
    fluent, jumbled, short = "The dog ran into the house.", "house. the into dog The ran", "Yes."
    runs = [run_of([fluent], [short]), run_of([jumbled], [])]
    scores = score_set(scorer, "news", runs, [], cache=tmp_path, device="cpu", batch_size=4)

    folder = scorer.folders["checkpoint"]
    model = transformers.GPT2LMHeadModel.from_pretrained(folder)
    encode = transformers.AutoTokenizer.from_pretrained(folder).encode
    first, second = (nats(model, [50256, *encode(text)]) for text in (fluent, short))
    assert (len(encode(fluent)), len(encode(short))) == (7, 2)
    assert scores.of(3, fluent) == pytest.approx(math.exp(first / 7), rel=1e-4)
    together = scores.corpus([(3, fluent), (7, short)])
    assert together == pytest.approx(math.exp((first + second) / 9), rel=1e-4)
    assert scores.of(7, "") == pytest.approx(math.exp(nats(model, [50256, 50256])), rel=1e-4)
    assert scores.of(3, jumbled) > 5 * scores.of(3, fluent)
    assert re.fullmatch("[0-9a-f]{40}", scores.info["revision"])
    assert scores.info["package_version"] == transformers.__version__


def test_windows_by_hand():
    assert list(windows(list(range(8)), 4)) == [
        ([0, 1, 2, 3], 1),
        ([2, 3, 4, 5], 2),
        ([4, 5, 6, 7], 2),
    ]


@pytest.mark.parametrize("context", [2, 3, 4, 7])
def test_windows_score_every_token_but_the_first_once(context):
    for length in range(2, 20):
        parts = list(windows(list(range(length)), context))
        assert [i for window, first in parts for i in window[first:]] == list(range(1, length))
        assert all(len(window) <= context and first >= 1 for window, first in parts)


def test_a_text_longer_than_the_context_is_scored_whole(tmp_path):
    folder = language_model(tmp_path, context=8)
    model = transformers.GPT2LMHeadModel.from_pretrained(folder)
    ids = [END, *transformers.AutoTokenizer.from_pretrained(folder).encode("abcdefghijk")]
    total = nats(model, ids[:8]) + nats(model, ids[4:]) - nats(model, ids[4:8])
    result, _ = measure(folder, "abcdefghijk", "ab")
    assert (result.total, result.weight) == (pytest.approx(total, rel=1e-5), 11)


def test_a_special_token_in_the_text_is_only_text(tmp_path):
    assert measure(language_model(tmp_path), "<end>")[0].weight == len("<end>")


def test_a_start_token_that_the_model_lacks_gives_way_to_the_end_token(tmp_path):
    marks = {"bos_token": "<unknown>", "eos_token": "<end>"}
    odd, plain = language_model(tmp_path / "odd", marks=marks), language_model(tmp_path / "plain")
    assert measure(odd, "Hund") == measure(plain, "Hund")


def test_a_model_with_no_token_to_start_from_is_refused(tmp_path):
    with pytest.raises(LexmapError, match="neither a start nor an end token"):
        measure(language_model(tmp_path, marks={}), "Hund")


def test_a_masked_model_is_refused(tmp_path):
    folder = language_model(tmp_path)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=257, **sizes, initializer_range=0.5)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    with pytest.raises(LexmapError, match="not a causal model"):
        measure(folder, "Hund")


def test_another_architecture_works(tmp_path):
    folder = language_model(tmp_path)
    sizes = {"hidden_size": 8, "intermediate_size": 16, "num_hidden_layers": 1}
    config = transformers.LlamaConfig(vocab_size=257, **sizes, num_attention_heads=2)
    model = transformers.LlamaForCausalLM(config).eval()
    model.save_pretrained(folder)
    ids = [END, *transformers.AutoTokenizer.from_pretrained(folder).encode("Hund")]
    assert measure(folder, "Hund", "a longer text")[0].total == pytest.approx(nats(model, ids))


def test_damaged_weights_give_one_line(tmp_path):
    folder = language_model(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(LexmapError, match=r"\Ametrics.perplexity: cannot load [^\n]+\Z"):
        measure(folder, "Hund")
