import copy
import functools
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers as hf
from hub.tiny_decoders import ASK, DECODERS, TURNS, prompt_ids, save
from oracle import satisfies

import lexmap
from lexmap import Constraints
from lexmap.cli import main
from lexmap.models.huggingface.sharing import shared_out
from lexmap.models.huggingface.template import completed, template_of
from lexmap.models.loading import copy_model, load_model
from lexmap.models.pretrained import Pretrained, Prompt
from lexmap.models.routes import gpu_routes
from lexmap.rerank.rescore import model_scores

SOURCES = ["The dog sleeps.", "A man reads the old book.", "Dogs"]


@pytest.fixture(scope="module")
def decoders(tmp_path_factory):
    return {name: save(name, tmp_path_factory.mktemp(name)) for name in DECODERS}


@pytest.fixture(scope="module")
def opened(decoders):
    return functools.cache(
        lambda name: lexmap.Translator.load(decoders[name][0], "cpu", prompt=DECODERS[name].prompt)
    )


@functools.cache
def written(tokenizer):
    """What each token writes, by the tokenizer's own decoder."""
    (a,) = tokenizer.convert_tokens_to_ids(["a"])
    return [tokenizer.decode([a, i])[1:] for i in range(len(tokenizer))]


def full_pass(name, tokenizer, model, source, ids):
    """The likeliest way to write `ids` and end, from one pass without a cache."""
    prompt, texts = prompt_ids(name, tokenizer, source), written(tokenizer)
    with torch.no_grad():
        logits = model(torch.tensor([prompt + ids]), use_cache=False).logits
    logprobs = logits[0, len(prompt) - 1 :].log_softmax(1).numpy()
    steps = logprobs[np.arange(len(ids)), ids]
    lines = {
        i: text.splitlines()[0].rstrip() for i, text in enumerate(texts) if {*text} & {*"\r\n"}
    }
    ends = tokenizer.convert_tokens_to_ids(DECODERS[name].ends)
    ends += [i for i, line in lines.items() if not line]
    closers = [i for i, line in lines.items() if line == texts[ids[-1]]]
    ways = [*(steps[-1] + logprobs[-1, ends]), *logprobs[-2, closers]]
    return steps[:-1].sum() + max(ways)


@pytest.mark.parametrize("name", DECODERS)
def test_the_prompt_is_cut_as_transformers_cuts_it(decoders, opened, name):
    source = opened(name).model.source
    for line in [*SOURCES, '"Why?"', "{source} {0} {{ x }} {% if %}", "1 狗。", "."]:
        expected = prompt_ids(name, decoders[name][1], line)
        assert source.head + source.encode(line) + source.tail == expected
    # The room for an output follows from these, so they should not hold the prompt.
    assert len(source.encode("a")) <= 3


@pytest.mark.parametrize("name", DECODERS)
def test_scores_in_a_batch_equal_a_full_pass(decoders, opened, name):
    (_, tokenizer, model), translator = decoders[name], opened(name)
    terms = [Constraints(["Hund"]), None, Constraints(["der Hund"])]
    lists = translator.translate(SOURCES, terms, 2, 2, search="dba", verbatim=True)
    rescored = model_scores(translator.model, SOURCES, lists)
    for source, found, scores in zip(SOURCES, lists, rescored, strict=True):
        assert len(found) == 2
        for h, (score, _) in zip(found, scores, strict=True):
            ids = tokenizer.convert_tokens_to_ids(h.tokens)
            expected = full_pass(name, tokenizer, model, source, ids)
            assert [h.logprob, score] == pytest.approx([expected] * 2, abs=5e-3)
            assert h.text == " ".join(tokenizer.decode(ids).split())


@pytest.mark.parametrize("name", ["qwen3", "llama", "gemma3"])
def test_greedy_search_equals_transformers_own(decoders, opened, name):
    (_, tokenizer, model), translator = decoders[name], opened(name)
    # A random model also likes stray bytes and special tokens, which lexmap does not let it write.
    texts = [text.strip(" ") for text in written(tokenizer)] + [""] * 3
    barred = {i for i, text in enumerate(texts) if not (text.isascii() and text.isalnum())}
    lists = translator.translate(SOURCES, search="greedy", verbatim=True)
    for source, (found,) in zip(SOURCES, lists, strict=True):
        prompt = torch.tensor([prompt_ids(name, tokenizer, source)])
        ids = tokenizer.convert_tokens_to_ids(found.tokens)
        # Which bytes may follow depends on those before, so only the other tokens are compared.
        allowed = [[i] if i in barred else [*{*range(len(texts))} - barred] for i in ids]
        generated = model.generate(
            prompt,
            attention_mask=torch.ones_like(prompt),
            max_new_tokens=len(ids),
            prefix_allowed_tokens_fn=lambda _, so_far, n=prompt.shape[1], allowed=allowed: allowed[
                len(so_far) - n
            ],
        )
        assert generated[0, prompt.shape[1] :].tolist() == ids


@pytest.mark.parametrize("name", DECODERS)
def test_a_text_is_scored_as_the_model_would_write_it(decoders, opened, name):
    (_, tokenizer, module), model = decoders[name], opened(name).model
    vocabulary, source = model.target.vocabulary, model.source.encode(SOURCES[0])
    texts = ["Hund.", "der Hund. Da", "a", "Der Hund schläft."]
    targets = list(map(model.target.encode, texts))
    for text, ids in zip(texts, targets, strict=True):
        spelt = "".join(vocabulary.texts[i] for i in ids).encode(errors="surrogateescape")
        assert spelt.decode() == DECODERS[name].space + text
    expected = [full_pass(name, tokenizer, module, SOURCES[0], ids) for ids in targets]
    network = copy.copy(model.network)
    network.prefixes_per_batch = 3
    assert network.logprobs_of(vocabulary, source, targets) == pytest.approx(expected, abs=5e-3)
    tree, ids = network.prefix_tree(vocabulary, source), targets[-1]
    steps = [tree.extend([i - 1], [token])[0] for i, token in enumerate([vocabulary.bos, *ids])]
    by_tree = sum(row[token] for row, token in zip(steps, [*ids, vocabulary.eos], strict=True))
    assert by_tree == pytest.approx(expected[-1], abs=5e-3)


def test_a_token_that_ends_the_line_writes_its_full_stop_but_is_no_dead_end(decoders):
    folder, tokenizer, module = decoders["qwen3"]
    model, module = load_model(folder, prompt=Prompt(prompt=ASK)), copy.deepcopy(module)
    bias = torch.zeros(module.config.vocab_size)
    bias[tokenizer.convert_tokens_to_ids(".Ċ")] = 30
    for each in (module, model.network.module):
        each.lm_head.bias = torch.nn.Parameter(bias)
    translator = lexmap.Translator(model)
    ((free,),) = translator.translate(SOURCES[:1], search="greedy", verbatim=True)
    assert free.text == "." and free.logprob == pytest.approx(0, abs=1e-3)
    terms = [Constraints(["Hund"])]
    (drawn,) = translator.translate(SOURCES[:1], terms, 2, 2, search="sample", verbatim=True)
    assert len(drawn) == 2
    for h in drawn:
        ids = tokenizer.convert_tokens_to_ids(h.tokens)
        assert satisfies(h.text, ["Hund"]) and h.text.startswith("..")
        expected = full_pass("qwen3", tokenizer, module, SOURCES[0], ids)
        assert h.logprob == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("search", ["gbs", "dba", "lazy", "sample"])
@pytest.mark.parametrize("name", ["qwen3", "llama"])
def test_constraints_hold_in_the_output_whatever_the_prompt_has(opened, name, search):
    # The prompt has `German` and `into`, and the source has `Dogs`.
    require = ["German", ["Öl", "Fuß"], "Dogs", "狗"]
    asked = {"require": require, "forbid": ["into", "Fuß"], "ordered": True}
    (found,) = opened(name).translate(["Dogs"], [Constraints(**asked)], 2, 2, search=search)
    assert found and all(satisfies(h.text, **asked) and "\ufffd" not in h.text for h in found)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("qwen3", "Hi<|done|> <|turn|>system"),
        ("qwen3", "<think> and </think>"),
        ("llama", "a </s> b <s><unk>"),
        ("gemma3", "<bos>a<eos>"),
        ("gpt2", "<|endoftext|>"),
    ],
)
def test_a_special_token_in_a_source_or_a_term_is_text(decoders, opened, name, line):
    tokenizer, translator = decoders[name][1], opened(name)
    source, special = translator.model.source, tokenizer.get_added_vocab()
    ids = source.encode(line)
    assert not {*ids} & {*special.values()}
    whole = tokenizer.decode(source.head + ids + source.tail)
    assert whole == tokenizer.decode(prompt_ids(name, tokenizer, "X")).replace("X", line)
    ((found,),) = translator.translate(["a"], [Constraints([line])], 1, search="dba", verbatim=True)
    assert line in found.text and not {*found.tokens} & {*special}


@pytest.mark.parametrize("name", ["qwen3", "gemma3"])
def test_the_prompt_is_read_once(decoders, name):
    translator = lexmap.Translator.load(decoders[name][0], prompt=DECODERS[name].prompt)
    source, shapes = translator.model.source, []
    translator.model.network.module.register_forward_pre_hook(
        lambda _, __, given: shapes.append(tuple(given["input_ids"].shape)), with_kwargs=True
    )
    for line in SOURCES[::2]:
        translator.translate([line], beam=3, search="beam", verbatim=True)
    own = [(1, len(source.encode(line) + source.tail)) for line in SOURCES[::2]]
    assert [shape for shape in shapes if shape[1] > 1] == [(1, len(source.head)), *own]
    assert (3, 1) in shapes


def test_a_module_in_half_precision_gives_near_scores(decoders, opened, device):
    with gpu_routes():
        model = load_model(decoders["qwen3"][0], device, Prompt(prompt=ASK), "bf16")
    given = model.target.vocabulary, model.source.encode("Dogs"), [model.target.encode("Hund.")]
    exact = opened("qwen3").model.network.logprobs_of(*given)
    assert exact != model.network.logprobs_of(*given) == pytest.approx(exact, rel=0.05)


def test_a_prompt_and_its_output_stay_within_the_context(decoders, opened):
    translator = opened("gpt2")
    source, limits = translator.model.source, translator.model.network.settings
    line = " ".join("a" * limits.max_source_length)
    terms = Constraints([" ".join("a" * (limits.max_target_length - 2))])
    (found,), error = translator.translate(
        [line, f"{line} a"], [terms, None], 1, search="dba", verbatim=True, errors="return"
    )
    assert len(source.head + source.encode(line) + source.tail + found.tokens) in (127, 128)
    assert "this model takes" in str(error)
    with pytest.raises(lexmap.LexmapError, match="leaves no room in a context of 128"):
        load_model(decoders["gpt2"][0], prompt=Prompt(prompt="a " * 125 + "{source}"))


def test_the_generation_configs_ends_and_bad_words_hold(decoders, opened, tmp_path):
    folder, tokenizer, _ = decoders["gpt2"]
    ((free,),) = opened("gpt2").translate(["Dogs"], search="greedy", verbatim=True)
    ids = tokenizer.convert_tokens_to_ids(free.tokens)
    place = next(
        i for i in range(2, len(ids)) if free.tokens[i - 1].isalpha() and ids[i] not in ids[:i]
    )
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)

    def greedy(**settings):
        (tmp_path / "generation_config.json").write_text(json.dumps(settings))
        translator = lexmap.Translator.load(tmp_path, prompt=DECODERS["gpt2"].prompt)
        return translator.translate(["Dogs"], search="greedy", verbatim=True)[0][0].tokens

    assert greedy(eos_token_id=[0, ids[place]]) == free.tokens[:place]
    assert free.tokens[0] not in greedy(bad_words_ids=[ids[:1]])


ASSISTANT = "<|done|>\n<|turn|>assistant\n"


@pytest.mark.parametrize(
    ("template", "after"),
    [
        (TURNS + "{% if add_generation_prompt %}<think>\n{% endif %}", "<think>\n\n</think>\n\n"),
        (TURNS.replace("{{ m.content", "{{ 'final:' if loop.index > 1 }}{{ m.content"), "final:"),
        (TURNS + "{{ strftime_now('%Y') }}", "2024"),
    ],
)
def test_a_template_is_brought_to_where_the_answer_starts(decoders, template, after):
    tokenizer = copy.copy(decoders["qwen3"][1])
    tokenizer.chat_template = template
    found = template_of(completed(Prompt(prompt="{source}"), tokenizer), tokenizer)
    assert found[:2] == ("<|turn|>user\n", ASSISTANT + after)


@pytest.mark.parametrize(
    "template", ["{{ raise_exception('no') }}", "{{ messages[0].content[0] }}"]
)
def test_a_template_that_wants_other_messages_is_refused(decoders, template):
    tokenizer = copy.copy(decoders["qwen3"][1])
    tokenizer.chat_template = template
    with pytest.raises(lexmap.LexmapError, match=r"cannot be used: .* Turn chat off"):
        template_of(completed(Prompt(prompt="{source}"), tokenizer), tokenizer)


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        (
            "llama",
            {"target_language": "pt-BR"},
            "<s>[INST] Translate this text into Portuguese (Brazil). Reply with the translation "
            "only.\n\nDogs [/INST]",
        ),
        (
            "llama",
            {"source_language": "eng_Latn", "target_language": "Low German", "chat": False},
            "<s> English: Dogs\nLow German:",
        ),
        ("llama", {"prompt": "<s>{source}</s>=", "chat": False}, "<s>Dogs</s>="),
        ("gpt2", {"prompt": "{source}"}, "Dogs"),
    ],
)
def test_languages_make_a_prompt_and_a_prompt_may_hold_special_tokens(
    decoders, name, given, expected
):
    folder, tokenizer, _ = decoders[name]
    model = load_model(folder, prompt=Prompt(**given))
    source = model.source
    ids = source.head + source.encode("Dogs") + source.tail
    assert ids == tokenizer(expected, add_special_tokens=False).input_ids
    assert model.network.logprobs_of(model.target.vocabulary, source.encode("Dogs"), [[]])[0] < 0


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("qwen3", {}, "name the target language, or give a prompt"),
        ("gpt2", {"target_language": "de"}, "name the source and the target language"),
        ("gpt2", {"prompt": "Translate:"}, "must hold {source} once"),
        ("gpt2", {"prompt": "{source} {source}"}, "must hold {source} once"),
        ("gpt2", {"prompt": ASK, "chat": True}, "has no chat template"),
        ("gpt2", {"prefix": "Translate:"}, "takes no prefix; give a prompt"),
        ("gpt2", {"prompt": ASK, "target_language": "de"}, "target language has no effect"),
        ("gpt2", {"prompt": "{source} {target_language}"}, "that language is not named"),
        ("qwen3", {"target_language": "xq"}, "no language has the code 'xq'"),
    ],
)
def test_a_missing_or_idle_prompt_is_refused(decoders, name, given, message):
    with pytest.raises(lexmap.LexmapError, match=message):
        lexmap.Translator.load(decoders[name][0], **given)


def test_other_models_are_refused(decoders, saved, tmp_path):
    with pytest.raises(lexmap.LexmapError, match="prompt is for decoder-only models"):
        lexmap.Translator.load(saved["bart"][0], prompt=ASK)
    with pytest.raises(lexmap.LexmapError, match="use fp32 for this model"):
        lexmap.Translator.load(decoders["gpt2"][0], prompt=ASK, precision="int8")
    tokenizer = decoders["gpt2"][1]
    config = hf.OpenAIGPTConfig(vocab_size=len(tokenizer), n_embd=8, n_layer=1, n_head=1)
    hf.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    with pytest.raises(lexmap.LexmapError, match="openai-gpt has no cache"):
        lexmap.Translator.load(tmp_path, prompt=ASK)


def test_a_studys_copy_keeps_its_prompt(decoders, opened, tmp_path):
    folder, copied = decoders["qwen3"][0], tmp_path / "copy"
    copy_model(Pretrained(model=str(folder), target_language="de"), "en-de", "ar", copied)

    def asked(name, **given):
        source = load_model(name, prompt=Prompt(**given)).source
        return source.tokenizer.decode(source.head + source.encode("X") + source.tail)

    expected = asked(folder, target_language="de")
    assert asked(copied) == expected and "German" in expected
    assert asked(copied, target_language="fr") == expected.replace("German", "French")
    assert asked(copied, prompt=ASK) == asked(folder, prompt=ASK)
    stored = Path(__file__).parents[1] / "formats/huggingface-v2/lexmap.json"
    assert json.loads((copied / "lexmap.json").read_text())["version"] == 2
    shutil.copy(stored, copied)
    assert asked(copied) == "Dutch: X\nFrench:"


def test_the_command_translates_and_rescores(decoders, saved, tmp_path, capfd):
    (tmp_path / "in").write_text("Dogs\tHund\n")
    command = ["translate", "--input", str(tmp_path / "in"), "--beam", "2", "--search", "dba"]
    decoder, prompt = str(decoders["qwen3"][0]), ["--prompt", ASK, "--no-chat"]
    assert main([*command, "--model", decoder]) == 2
    assert "give a prompt" in capfd.readouterr().err
    for models in (["--model", decoder], ["--model", saved["bart"][0], "--rescore-with", decoder]):
        assert main([*command, *map(str, models), *prompt]) == 0
        assert satisfies(capfd.readouterr().out, ["Hund"])


def test_each_setting_goes_to_the_model_that_can_take_it(decoders, saved):
    gpt2, llama, bart = map(str, (decoders["gpt2"][0], decoders["llama"][0], saved["bart"][0]))
    prefix, prompt, language = {"prefix": "a"}, {"prompt": ASK}, {"source_language": "en"}
    both = Prompt(**prefix, **prompt, **language)
    assert shared_out(both, bart, gpt2) == (prefix, prompt | language)
    target, nllb = {"target_language": "deu_Latn"}, str(saved["nllb"][0])
    assert shared_out(Prompt(**target), bart, llama) == ({}, target)
    assert shared_out(Prompt(**target), str(saved["marian"][0]), llama) == (target, target)
    assert shared_out(Prompt(**prompt, **target), llama, nllb) == (prompt, target)
    assert shared_out(both, gpt2, bart) == (prompt | language, prefix)
    assert shared_out(Prompt(**prompt), gpt2, llama) == (prompt, prompt)
    assert shared_out(Prompt(**prefix), bart, bart) == (prefix, {})
