"""What the encoder is given: a task, and text that stays text."""

import json
import shutil

import pytest
from hub.tiny_models import FAMILIES, TASK

import lexmap
from lexmap.models.huggingface.tokenizer import read_tokenizer
from lexmap.models.loading import copy_model, load_model
from lexmap.models.pretrained import Pretrained, Prompt


def sides(saved, name, **prompt):
    _, tokenizer, model = saved[name]
    return read_tokenizer(tokenizer, model, Prompt(**prompt))


@pytest.mark.parametrize("name", FAMILIES)
def test_no_special_token_is_made_from_text(saved, name):
    tokenizer, (source, target) = saved[name][1], sides(saved, name, **FAMILIES[name].prompt)
    special = {*tokenizer.all_special_ids} - {tokenizer.unk_token_id}
    special |= {i for token, i in tokenizer.get_vocab().items() if token[:2] in (">>", "__")}
    names = [
        *tokenizer.all_special_tokens[:9],
        "<s>",
        "</s>",
        "\uff1c/s\uff1e",
        ">>nld<<",
        "__de__",
    ]
    frame = [i for i in source.encode("Old.") if i in special]
    for text in [f"Use {name}old{name} prices {name}" for name in names] + ["</s>", "<pad> x"]:
        assert [i for i in source.encode(text) if i in special] == frame
        written = {i for i in target.encode(text) if target.vocabulary.tokens[i][:3] != "<un"}
        assert not written & {*target.vocabulary.special}


@pytest.mark.parametrize("name", ["bart", "byt5"])
def test_such_text_is_spelt_out_with_its_spaces(saved, name):
    text, (source, target) = "Use <s>old</s> <unk> prices <pad>.", sides(saved, name)
    assert target.vocabulary.text(source.encode(text)) == text
    assert target.vocabulary.text(target.encode(text)) == text


def test_a_unigram_models_own_pieces_for_special_tokens_are_spelt_out(saved):
    tokenizer, (source, _) = saved["t5"][1], sides(saved, "t5")
    for name in ("</s>", "<unk>"):
        spelt = tokenizer.convert_tokens_to_ids(list(name))
        assert source.encode(f"a{name}")[-len(name) - 1 : -1] == spelt


def test_a_prefix_keeps_its_special_tokens(saved):
    tokenizer, (source, _) = saved["t5"][1], sides(saved, "t5", prefix="<extra_id_0> ")
    assert source.encode("Dogs.") == tokenizer("<extra_id_0> Dogs.").input_ids
    assert source.encode("A <extra_id_0>.").count(tokenizer.get_vocab()["<extra_id_0>"]) == 1


@pytest.mark.parametrize("name", ["marian", "marian-two"])
@pytest.mark.parametrize(
    ("prompt", "line", "task"),
    [
        ({"target_language": "deu"}, "Dogs sleep.", ""),
        ({"target_language": ">>deu<<"}, "Dogs sleep.", ""),
        ({"prefix": ">>deu<<"}, "Dogs sleep.", ""),
        ({"prefix": " >>deu<< ", "target_language": "deu"}, "Dogs sleep.", ""),
        ({}, ">>deu<< Dogs sleep.", ">>deu<< "),
        ({"prefix": ""}, ">>deu<<Dogs sleep.", ">>deu<<"),
        ({"target_language": "nld"}, ">>deu<< Dogs sleep.", ">>deu<< "),
        ({"prefix": ">>nld<< "}, " >>deu<<  Dogs sleep.", " >>deu<<  "),
    ],
)
def test_marians_language_is_one_token_wherever_it_is_given(saved, name, prompt, line, task):
    source, _ = sides(saved, name, **prompt)
    assert source.task_of(line) == (task, "Dogs sleep.")
    assert source.encode(line) == saved[name][1](">>deu<< Dogs sleep.").input_ids


def test_marian_reads_other_text_in_such_brackets(saved):
    source, _ = sides(saved, "marian", target_language="deu")
    line = ">> The dog sleeps <<"
    assert source.task_of(line) == ("", line)
    assert saved["marian"][1].convert_tokens_to_ids("▁dog") in source.encode(line)
    assert source.encode(">>nld<< ") == []


def test_marian_refuses_a_line_without_a_language_that_it_has(saved, tmp_path):
    lines = ["Dogs.", ">>fra<< Dogs.", ">>deu<< Dogs."]
    translator = lexmap.Translator.load(saved["marian"][0])
    without, unknown, (found,) = translator.translate(lines, search="greedy", errors="return")
    assert "name the target language; its codes include deu, nld" in str(without)
    assert "no target language 'fra'" in str(unknown) and found.text
    with pytest.raises(lexmap.LexmapError, match="name the target language"):
        copy_model(Pretrained(model=str(saved["marian"][0])), "en-de", "hub", tmp_path / "copy")


def test_t5_needs_a_prefix(t5):
    listed = "'summarize: ', 'translate English to German: ', 'translate English to French: '"
    with pytest.raises(lexmap.LexmapError, match=f"give a prefix .*{listed}.* Give ''"):
        read_tokenizer(*t5, Prompt())


def test_with_an_empty_prefix_a_line_may_bring_its_own(t5):
    tokenizer, line = t5[0], f"{TASK}Dogs sleep."
    source, _ = read_tokenizer(*t5, Prompt(prefix=""))
    assert source.task_of(line) == (TASK, "Dogs sleep.")
    assert source.task_of("Dogs sleep.") == ("", "Dogs sleep.")
    assert source.encode(line) == tokenizer(line).input_ids
    source, _ = read_tokenizer(*t5, Prompt(prefix=TASK))
    assert source.task_of("summarize: a verb") == ("", "summarize: a verb")
    assert source.encode("summarize: a verb") == tokenizer(f"{TASK}summarize: a verb").input_ids


def test_a_copy_that_was_saved_without_a_prefix_still_opens(saved, tmp_path):
    folder = shutil.copytree(saved["byt5"][0], tmp_path / "tuned")
    config = json.loads((folder / "config.json").read_text())
    config["task_specific_params"] = {"summarization": {"prefix": "summarize: "}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(lexmap.LexmapError, match="give a prefix"):
        load_model(folder)
    (folder / "lexmap.json").write_text('{"version": 1, "prompt": {}, "revision": null}')
    assert load_model(folder).source.encode("a") == saved["byt5"][1]("a").input_ids
