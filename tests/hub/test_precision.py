"""Each family's plan, in fp32 and in int8, against its own module in `transformers`."""

import numpy as np
import pytest
import torch
import transformers as hf
from hub.tiny_models import FAMILIES, T5, T5_SIZE, TASK
from oracle import satisfies

import lexmap
from lexmap.models.loading import load_model, sped_up
from lexmap.models.pretrained import Prompt
from lexmap.models.routes import gpu_routes
from lexmap.models.wide.networks import WideTransformer

pytestmark = pytest.mark.usefixtures("own_cache")

UNPLANNED = ["nllb-moe", "seamless", "t5gemma"]
SOURCE, TARGET = "A man reads the old book today.", "Ein Mann liest heute das alte Buch."


def distributions(model, source=SOURCE, target=TARGET):
    """The log-probabilities of all tokens, after each prefix of the target."""
    vocabulary = model.target.vocabulary
    tree = model.network.prefix_tree(vocabulary, model.source.encode(source))
    tokens = [vocabulary.bos, *model.target.encode(target)]
    with torch.no_grad():
        return np.concatenate([tree.extend([i - 1], [token]) for i, token in enumerate(tokens)])


def divergence(p, q):
    return (np.exp(p) * (p - q)).sum(1).mean()


def check(model, most):
    """Int8 may lose so many nats a token. Another source shows what a wrong answer would lose."""
    expected, fp32 = distributions(model), sped_up(model)
    assert isinstance(fp32.network, WideTransformer)
    np.testing.assert_allclose(distributions(fp32), expected, atol=2e-3)
    lost = divergence(expected, distributions(sped_up(model, "int8")))
    assert 0 < lost < min(most, divergence(expected, distributions(fp32, "Dogs sleep.")) / 10)


@pytest.mark.parametrize("name", [each for each in FAMILIES if each not in UNPLANNED])
def test_a_family(saved, name):
    check(load_model(saved[name][0], prompt=Prompt(**FAMILIES[name].prompt)), 0.02)


@pytest.mark.parametrize(
    "config",
    [
        hf.T5Config(feed_forward_proj="gated-gelu", tie_word_embeddings=False, **T5_SIZE),
        hf.MT5Config(**T5_SIZE | {"d_kv": 20}, relative_attention_max_distance=18),
        hf.T5Config(feed_forward_proj="gated-silu", num_decoder_layers=1, **T5_SIZE),
    ],
)
def test_the_later_kinds_of_t5(config, tmp_path):
    torch.manual_seed(0)
    config.update({"vocab_size": 384, "decoder_start_token_id": 0})
    hf.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(tmp_path)
    hf.ByT5Tokenizer().save_pretrained(tmp_path)
    check(load_model(tmp_path), 0.02)


def test_a_real_model_loses_little_and_meets_its_terms(t5):
    model = load_model(T5, prompt=Prompt(prefix=TASK))
    fast = sped_up(model, "int8")
    assert 0 < divergence(distributions(model), distributions(fast)) < 0.005
    terms = [lexmap.Constraints(["Herr", "Werk"])]
    ((found,),) = lexmap.Translator(fast).translate([SOURCE], terms, search="lazy")
    assert satisfies(found.text, ["Herr", "Werk", "liest"])


@pytest.mark.parametrize("name", UNPLANNED)
def test_int8_is_refused_where_there_is_no_plan(saved, name):
    with pytest.raises(lexmap.LexmapError, match="use fp32 for this model"):
        lexmap.Translator.load(saved[name][0], precision="int8", **FAMILIES[name].prompt)


@pytest.mark.parametrize("name", ["t5", "marian"])
@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_half_precision_on_a_gpus_route(saved, name, precision, device):
    folder, prompt = saved[name][0], Prompt(**FAMILIES[name].prompt)
    with gpu_routes():
        found = distributions(sped_up(load_model(folder, device, prompt, precision), precision))
    assert 0 < abs(divergence(distributions(load_model(folder, "cpu", prompt)), found)) < 0.02


def test_a_layer_with_an_adapter_is_not_passed_over(saved):
    class Adapted(torch.nn.Linear):
        def forward(self, x):
            return super().forward(x) + x

    model = load_model(saved["bart"][0])
    plain = distributions(model)
    model.network.module.get_decoder().layers[0].self_attn.v_proj.__class__ = Adapted
    expected = distributions(model)
    assert divergence(expected, plain) > 0.001
    np.testing.assert_allclose(distributions(sped_up(model)), expected, atol=2e-3)
