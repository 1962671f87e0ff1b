"""Models that fairseq itself trained compute the same here."""

import io
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from sacremoses import MosesTokenizer
from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe
from systems import by_fairseq, system_of, transformer_logprobs
from toy import synthetic_pairs

import lexmap
from lexmap.cli import main
from lexmap.fairseq.convert import import_model
from lexmap.fairseq.environment import variables
from lexmap.io.files import write_lines
from lexmap.models.folder import Model
from lexmap.models.tensors import source_tensor, target_tensor
from lexmap.models.transformer.network import CachedDecoder
from lexmap.records import Example, Term
from lexmap.text.vocabulary import BOS, EOS

PRE = "--encoder-normalize-before --decoder-normalize-before"
VARIANTS = {
    "post-separate": ("separate", ""),
    "post-shared": ("joint", "--share-all-embeddings --encoder-learned-pos --decoder-learned-pos"),
    "pre-separate": ("separate", f"{PRE} --no-scale-embedding --encoder-ffn-embed-dim 96"),
    "pre-shared": ("separate", f"{PRE} --share-decoder-input-output-embed --activation-fn gelu"),
}
PAIRS = synthetic_pairs(400)
MARKED = [('AT&T\'s e-mail says "5 km/h".', 'Die E-Mail von AT&T sagt "5 km/h".')] * 8


@pytest.fixture(scope="module")
def folder(environment, tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("fairseq"), {}
    for split, pairs in (("train", PAIRS + MARKED), ("test", PAIRS[:5] + MARKED[:1])):
        for i, language in enumerate(("en", "de")):
            moses = MosesTokenizer(language)
            texts[f"{split}.{language}"] = [moses.tokenize(p[i], True, True) for p in pairs]
    with (folder / "codes").open("w+") as codes:
        learn_bpe(io.StringIO("\n".join(texts["train.en"] + texts["train.de"])), codes, 600)
        bpe = BPE(codes)
    for name, lines in texts.items():
        write_lines(folder / name, map(bpe.process_line, lines))
    script = Path(__file__).with_name("train_references.py")
    done = subprocess.run(
        [environment / "bin/python", script, json.dumps(VARIANTS)],
        cwd=folder,
        env=variables(),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return folder


def imported(folder, name, *flags):
    out, data = folder / name / "model", folder / VARIANTS[name][0]
    arguments = [folder / name / "checkpoint_last.pt", "--data-dir", data, "--out", out, *flags]
    assert main(["import", "fairseq", *map(str, arguments)]) == 0
    return out


def expected(folder, name):
    return json.loads((folder / name / "expected.json").read_text())


@pytest.mark.parametrize("name", VARIANTS)
@torch.no_grad()
def test_logprobs_and_greedy_output_are_fairseqs(folder, name):
    out = imported(folder, name)
    network, tokens = (model := Model.load(out)).network, model.target.vocabulary.tokens
    lines = (folder / "test.en").read_text().splitlines()
    found = lexmap.Translator.load(out, "cpu").translate(lines, search="greedy")
    same = 0
    for line, (best,), case in zip(lines, found, expected(folder, name), strict=True):
        assert model.source.encode(line) == case["source"]
        source = source_tensor([case["source"]], network.device)
        states = network(source, target_tensor([case["target"]], network.device))
        np.testing.assert_allclose(network.word_logprobs(states[0]), case["logprobs"], atol=1e-4)

        step, ids = CachedDecoder(network, source), [BOS]
        while ids[-1] != EOS and len(ids) <= 40:
            ids.append(int(step.logprobs(np.array([0]), np.array(ids[-1:])).argmax()))
        assert [i for i in ids[1:] if i != EOS] == case["greedy"]
        # Our search has another length limit, and does not end inside a word.
        theirs = [tokens[i] for i in case["greedy"]]
        if len(theirs) < min(40, 2 * len(case["source"]) + 10) and not theirs[-1].endswith("@@"):
            assert best.tokens == theirs
            same += 1
    assert same


def test_omegaconf_objects_in_the_old_format_are_read(folder):
    new, old = (
        import_model(folder / "pre-shared" / name, folder / "separate")
        for name in ("checkpoint_last.pt", "old.pt")
    )
    assert old.network.settings == new.network.settings
    torch.testing.assert_close(old.network.state_dict(), new.network.state_dict(), rtol=0, atol=0)


def test_raw_text_is_cut_as_the_corpus_was_and_terms_survive(folder):
    out = imported(folder, "post-shared", "--bpe-codes", folder / "codes")
    model = Model.load(out)
    assert any(token.startswith("madeupword") for token in model.target.vocabulary.tokens)
    for pair, case in zip(PAIRS[:5] + MARKED[:1], expected(folder, "post-shared"), strict=True):
        assert model.source.encode(pair[0]) == case["source"]
        assert model.target.encode(pair[1]) == case["target"]

    terms = lexmap.Constraints(["AT&T", "km/h", "E-Mail"], ["Die", "der"], ordered=True)
    (found,) = lexmap.Translator.load(out, "cpu").translate([PAIRS[0][0]], [terms], nbest=5)
    assert len(found) == 5
    for hypothesis in found:
        assert re.search(r"\bAT&T\b.*\bkm/h\b.*\bE-Mail\b", hypothesis.text)
        assert not re.search(r"\b(Die|der)\b|&\w+;|@|madeupword", hypothesis.text)


def test_an_imported_model_goes_back_to_fairseqs_decoder(folder, environment):
    model = Model.load(imported(folder, "post-shared", "--bpe-codes", folder / "codes"))
    example = Example(1, PAIRS[0][0], "", [Term(None, "AT&T"), Term(None, "E-Mail")])
    system = system_of(model="ar", search="dba", terms=True, decoder="fairseq", length_exponent=0.5)
    (nbest,) = by_fairseq(model, [example], system, environment, batch_size=1)
    assert re.search("AT&T.*E-Mail", nbest.text)
    logprobs = [found.logprob for found in nbest.hypotheses]
    assert logprobs == pytest.approx(transformer_logprobs(model, nbest)[0], abs=1e-3)
