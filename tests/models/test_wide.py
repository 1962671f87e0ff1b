"""Plans, in fp32 and int8, against the PyTorch modules that they describe."""

import logging
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from models.random_networks import DEPTH, SHAPES, SOURCE, TOKENS, random_network
from toy import synthetic_pairs

import lexmap
from lexmap.models.dat.network import DAT
from lexmap.models.dat.settings import DatArchitecture
from lexmap.models.routes import gpu_routes
from lexmap.models.settings import Architecture, Compute
from lexmap.models.tensors import source_tensor
from lexmap.models.transformer.network import Transformer
from lexmap.models.wide import conversions, fp32, int8, networks
from lexmap.models.wide.ours import twin
from lexmap.text.vocabulary import BOS, Vocabulary

pytestmark = pytest.mark.usefixtures("own_cache")

VOCABULARY = Vocabulary(["<s>", "<pad>", "</s>", "<unk>", *(f"w{i}" for i in range(TOKENS - 4))])
TARGETS = [[4, 5, 6], [4, 5], [], [9], [4, 6, 6, 6, 8], [5, 4]]
# How far a log-probability may be off. Those of these networks spread over several nats.
ENGINES = pytest.mark.parametrize(("engine", "error"), [(fp32, 5e-5), (int8, 0.2)])


def transformer(shape=SHAPES[0]):
    return random_network(Transformer, Architecture(**shape, **DEPTH))


def int8_scores(network):
    return twin(network, int8.programs).logprobs_of(VOCABULARY, SOURCE, TARGETS)


@ENGINES
@pytest.mark.parametrize("shape", [*SHAPES, SHAPES[0] | {"start_token": "</s>"}])
@pytest.mark.parametrize("room", [2**27, 5000])
def test_a_tree_of_prefixes_grows_from_any_node(shape, engine, error, room, monkeypatch):
    monkeypatch.setattr(networks, "_TREE_NUMBERS", room)
    plain = transformer(shape)
    trees = [each.prefix_tree(None, SOURCE) for each in (plain, twin(plain, engine.programs))]
    random, nodes = np.random.default_rng(0), 0
    for turn in range(20):  # Enough for the store to grow.
        parents = [nodes - 1] if not turn else [*random.integers(nodes, size=8), nodes - 1]
        tokens = random.integers(4, TOKENS, len(parents)) if turn else [BOS]
        expected, found = (tree.extend(parents, tokens) for tree in trees)
        np.testing.assert_allclose(found, expected, atol=error)
        assert np.ptp(expected) > 10 * error
        nodes += len(parents)


@ENGINES
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("size", "copy_source"), [(3, True), (37, False)])
def test_a_graph(shape, size, copy_source, engine, error):
    plain = random_network(
        DAT, DatArchitecture(**shape, **DEPTH, link_heads=2, copy_source=copy_source)
    )
    states, links = plain(source_tensor([SOURCE], plain.device), torch.tensor([size]))
    found = twin(plain, engine.programs).lattices(VOCABULARY, [SOURCE], [size])[0]()
    np.testing.assert_allclose(found.word_logprobs, plain.word_logprobs(states[0]), atol=error)
    np.testing.assert_allclose(found.link_logprobs, links[0], atol=error)


@pytest.mark.parametrize("top", [0, 3, TOKENS - 2])
def test_steps_of_a_batch_whose_dropped_prefixes_give_their_places_to_others(top, monkeypatch):
    monkeypatch.setattr(networks, "_ROWS_AT_ONCE", 4)
    plain, sources = transformer(SHAPES[1]), [SOURCE, SOURCE[:2], SOURCE[::-1] * 3]
    steps = [each.stepper(sources) for each in (plain, twin(plain, fp32.programs))]
    random, parents, tokens = np.random.default_rng(0), np.arange(3), np.full(3, BOS)
    for _ in range(30):
        asked = np.array([[2, 7, 2]] * len(parents))
        expected, found = (step(parents, tokens, asked, top) for step in steps)
        np.testing.assert_allclose(found[1], expected[1], atol=5e-5)
        assert (found[0] == expected[0])[:, :6].all()
        parents = np.sort(random.integers(len(parents), size=random.integers(6, 12)))
        tokens = random.integers(4, TOKENS, len(parents))


@ENGINES
def test_whole_targets(engine, error):
    plain = transformer()
    found = twin(plain, engine.programs).logprobs_of(VOCABULARY, SOURCE, TARGETS)
    assert found == pytest.approx(plain.logprobs_of(VOCABULARY, SOURCE, TARGETS), abs=2 * error)


def test_in_int8_a_row_does_not_depend_on_its_neighbours():
    fast = twin(transformer(), int8.programs)
    alone = [fast.logprobs_of(VOCABULARY, SOURCE, [target])[0] for target in TARGETS]
    assert fast.logprobs_of(VOCABULARY, SOURCE, TARGETS) == pytest.approx(alone, abs=1e-5)


def test_the_exact_product_serves_where_the_quick_one_overflows(monkeypatch):
    quick, run = int8_scores(transformer()), int8._run
    monkeypatch.setattr(int8, "_run", lambda *given: np.minimum(run(*given), 50))
    assert int8._overflows.__wrapped__()
    monkeypatch.setattr(int8, "_run", run)
    monkeypatch.setattr(int8, "_overflows", lambda: True)
    assert int8_scores(transformer()) == pytest.approx(quick, abs=1e-4)


@pytest.fixture
def conversions_made(monkeypatch):
    made, convert = [], conversions._convert
    monkeypatch.setattr(conversions, "_convert", lambda *given: made.append(convert(*given)))
    return made


def test_jobs_that_start_together_convert_once(conversions_made, own_cache):
    network, barrier = transformer(), threading.Barrier(3)

    def job(_):
        barrier.wait()
        return int8_scores(network)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(job, range(3))) == [int8_scores(network)] * 3
    assert len(conversions_made) == len(list(own_cache.glob("*.zip"))) == 1


@pytest.mark.parametrize(
    "name", ["decoder.norm.bias", "encoder.layers.1.feed_forward.expand.weight"]
)
def test_other_weights_get_a_conversion_of_their_own(name, conversions_made):
    network = transformer()
    before = int8_scores(network)
    network.get_parameter(name)[0] += 1
    assert int8_scores(network) != before and len(conversions_made) == 2


@pytest.mark.parametrize("damage", [lambda data: data[:-99], lambda data: data.replace(b"a", b"b")])
def test_a_damaged_conversion_is_made_again(damage, own_cache):
    before = int8_scores(transformer())
    (path,) = own_cache.glob("*.zip")
    size = len(whole := path.read_bytes())
    path.write_bytes(whole[: size // 2] + damage(whole[size // 2 :]))
    assert int8_scores(transformer()) == before


def test_a_cache_that_cannot_be_written_costs_only_time(own_cache, tmp_path, monkeypatch, caplog):
    expected = int8_scores(transformer())
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with caplog.at_level(logging.WARNING):
        assert int8_scores(transformer()) == expected
    assert "cannot be kept" in caplog.text


def test_the_command_runs_in_int8_and_leaves_no_trace_for_telemetry(trained, own_cache, tmp_path):
    variables = {key: value for key, value in os.environ.items() if "TELEMETRY" not in key}
    program = "import os, sys, lexmap.cli; status = lexmap.cli.main(sys.argv[1:]); "
    program += "print(os.environ['ORT_DISABLE_TELEMETRY']); sys.exit(status)"
    options = ["--model", trained["ar"], "--precision", "int8", "--search", "lazy"]
    printed = subprocess.check_output(
        [sys.executable, "-c", program, "translate", *options],
        input="The dog sleeps.\tKatze\n",
        text=True,
        env=variables | {"HOME": str(tmp_path / "cache")},
    )
    assert "Katze" in printed and printed.endswith("\n1\n")
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["lexmap"]


@pytest.mark.parametrize("kind", ["ar", "dat"])
@pytest.mark.parametrize("precision", ["int8", "bf16", "fp16"])
def test_a_trained_model_gives_nearly_the_scores_of_fp32(trained, kind, precision, device):
    device = "cpu" if precision == "int8" else device
    sources = ["The dog sleeps.", "A man sees the cat.", *(p[0] for p in synthetic_pairs()[:38])]
    terms = [lexmap.Constraints(["Hund"])] * len(sources)
    exact = lexmap.Translator.load(trained[kind], "cpu").translate(sources, terms)
    with gpu_routes(precision != "int8"):
        translator = lexmap.Translator.load(trained[kind], device, precision=precision)
        found = translator.translate(sources, terms)
    # Each kind of processor trains other weights, so one sentence's gap is a matter of luck.
    gaps = [abs(ours.score - theirs.score) for (ours,), (theirs,) in zip(found, exact, strict=True)]
    assert 0 < np.mean(gaps) < 0.01 and np.quantile(gaps, 0.9) < 0.03


@pytest.mark.parametrize(
    ("device", "precision", "message"),
    [
        ("cpu", "bf16", "bf16 is for a GPU; on a CPU, use int8"),
        ("cuda", "int8", "int8 is for a CPU; on cuda, use bf16"),
        ("cpu", "int4", "fp32.*int8.*bf16.*fp16"),
    ],
)
def test_a_precision_must_suit_the_device(trained, device, precision, message):
    with pytest.raises(lexmap.LexmapError, match=message):
        lexmap.Translator.load(trained["ar"], device, precision=precision)
    with pytest.raises(lexmap.LexmapError, match=message):
        Compute.parse({"device": device, "decoding_precision": precision}, "compute")
