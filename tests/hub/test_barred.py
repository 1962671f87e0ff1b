"""A model's generation settings for the tokens that it must not write, and for its end."""

import copy
import itertools

import numpy as np
import pytest
import torch
from hub.tiny_models import TASK
from oracle import satisfies

import lexmap
from lexmap import Constraints
from lexmap.constraints.automaton import build
from lexmap.models.huggingface.model import HubModel
from lexmap.models.huggingface.network import HubNetwork
from lexmap.models.huggingface.tokenizer import read_tokenizer
from lexmap.models.pretrained import Prompt
from lexmap.search.barring import barring

SOURCE = "The dog sleeps."


@pytest.fixture
def configured(t5, monkeypatch):
    """t5-small with these generation settings. By itself it writes `Der Hund schläft.`"""
    (tokenizer, module), vocabulary = t5, t5[0].get_vocab()

    def configure(**settings):
        def ids(names):
            return [*map(ids, names)] if isinstance(names, list) else vocabulary[names]

        generation = copy.deepcopy(module.generation_config)
        generation.update(**{key: ids(names) for key, names in settings.items()})
        monkeypatch.setattr(module, "generation_config", generation)
        source, target = read_tokenizer(tokenizer, module, Prompt(prefix=TASK))
        return lexmap.Translator(HubModel(HubNetwork(module, target, 0), source, target, {}))

    return configure


@pytest.mark.parametrize(
    "settings",
    [
        {"bad_words_ids": [["▁Der", "▁Hund"], ["</s>"]]},
        {"suppress_tokens": ["▁Hund", "<unk>"], "begin_suppress_tokens": ["▁Der", "</s>"]},
        {"eos_token_id": ["</s>", "."]},
    ],
)
def test_greedy_search_obeys_them_as_generate_does(t5, configured, settings):
    (tokenizer, module), translator = t5, configured(**settings)
    ((found,),) = translator.translate([SOURCE], search="greedy")
    inputs = tokenizer(TASK + SOURCE, return_tensors="pt")
    _, *expected, _ = module.generate(**inputs, max_new_tokens=len(found.tokens) + 1)[0].tolist()
    assert found.tokens == tokenizer.convert_ids_to_tokens(expected)
    assert found.text != "Der Hund schläft."


def test_every_search_obeys_them_except_inside_a_term(configured):
    translator = configured(suppress_tokens=["▁Hunde"], bad_words_ids=[["▁Der", "▁Mann"]])
    asked = [Constraints(["Tier"]), Constraints(["Hundekorb"]), Constraints(["Der Mann"])]
    for search in ("gbs", "dba", "sample"):
        lists = translator.translate(["The dogs sleep."] * 3, asked, 2, 2, search=search)
        for terms, count, found in zip(asked, [0, 1, 0], lists, strict=True):
            assert {each.tokens.count("▁Hunde") for each in found} == {count}
            assert all(satisfies(each.text, terms.require) for each in found)


@torch.inference_mode()
def test_exact_search_is_given_the_same_probabilities_for_all_other_tokens(configured):
    bad = [["<pad>", "▁Der", "▁Hund"], ["▁Ein", "</s>"]]
    model = configured(bad_words_ids=bad, begin_suppress_tokens=["▁Die"]).model
    vocabulary, source = model.target.vocabulary, model.source.encode(SOURCE)
    plain, tree = (model.network.prefix_tree(vocabulary, source) for _ in range(2))
    automaton = build(Constraints(), vocabulary)
    extend = barring(tree.extend, model.network.barred, automaton, vocabulary.eos)
    steps = [([-1], ["<pad>"], [["▁Die"]]), ([0, 0], ["▁Der", "▁Ein"], [["▁Hund"], ["</s>"]])]
    for parents, names, closed in steps:
        given = np.array(parents), np.array([vocabulary.ids[name] for name in names])
        differs = extend(*given) != plain.extend(*given)
        assert [list(itertools.compress(vocabulary.tokens, row)) for row in differs] == closed
