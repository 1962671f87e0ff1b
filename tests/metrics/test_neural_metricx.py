"""MetricX's loading and scoring, on a stand-in, against SentencePiece and T5's equations."""

import numpy as np
import pytest
import sentencepiece
from metrics.neural_standins import language_model, mt5_state, mt5_tokenizer, mt5_weights, save_mt5
from metrics.neural_support import recipe, run_of

from lexmap.errors import LexmapError
from lexmap.metrics.neural.candidates import Referenced, Translation
from lexmap.metrics.neural.metricx import fitted
from lexmap.metrics.neural.scorer import prepare
from lexmap.metrics.neural.scoring import score_set
from lexmap.records import Example

FULL = Referenced("A dog runs.", "Ein Hund läuft.", "Ein Hund rennt.")
BARE = Translation("A dog runs.", "Ein Hund läuft.")
PROMPT = "source: A dog runs. candidate: Ein Hund läuft. reference: Ein Hund rennt."


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    return mt5_tokenizer(tmp_path_factory.mktemp("tokenizer"))


@pytest.fixture(scope="module")
def pieces(tokenizer):
    return sentencepiece.SentencePieceProcessor(f"{tokenizer}/spiece.model").encode


def scoring_12(ids):
    """Weights under which `ids` score 12, far from both ends of the scale."""
    weights = mt5_weights()
    state = mt5_state(weights, ids)
    weights["lm_head"][250089] = 12 * state / (state @ state)
    return weights


@pytest.fixture(scope="module")
def weights(pieces):
    return scoring_12(pieces(PROMPT))


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory, weights):
    return save_mt5(tmp_path_factory.mktemp("standin"), weights)


@pytest.fixture
def measure(checkpoint, tokenizer):
    def measure(candidates, batch_size=2, **settings):
        settings = {"checkpoint": checkpoint, "tokenizer": tokenizer, "version": 24} | settings
        with prepare(recipe("metricx", **settings)).open("cpu") as model:
            return model.measure(candidates, batch_size)

    return measure


def expected(weights, ids):
    score = mt5_state(weights, ids) @ weights["lm_head"][250089]
    assert 0 < score < 25, "a clamped score would agree with any other"
    return pytest.approx(score, abs=1e-4)


@pytest.mark.parametrize(
    ("version", "candidate", "prompt"),
    [
        (24, FULL, PROMPT),
        (24, BARE, "source: A dog runs. candidate: Ein Hund läuft."),
        (23, FULL, "candidate: Ein Hund läuft. reference: Ein Hund rennt."),
        (23, BARE, "candidate: Ein Hund läuft. source: A dog runs."),
        (24, Referenced("", "", ""), "source:  candidate:  reference: "),
    ],
)
def test_each_input_format(measure, weights, pieces, version, candidate, prompt):
    [result] = measure([candidate], version=version, reference=candidate is not BARE)
    assert result.total == expected(weights, pieces(prompt))
    assert not result.truncated


def test_batch_sizes_1_and_3_agree(measure):
    texts = ["Hund", "Zwei Katzen schlafen im alten Haus.", "", "Ein Hund rennt."]
    candidates = [Referenced(FULL.source, text, FULL.reference) for text in texts]
    alone = [measure([candidate], batch_size=1)[0].total for candidate in candidates]
    assert np.diff(sorted(alone)).min() > 1e-3
    assert [m.total for m in measure(candidates, batch_size=3)] == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize(("version", "limit"), [(23, 1024), (24, 1536)])
def test_a_long_input_is_cut_to_the_limit_less_its_end_token_and_keeps_its_reference(
    measure, pieces, tmp_path, version, limit
):
    text = "Hund " * 100 + "Katzen schlafen " * 900
    start = pieces(("source: A dog runs. " if version == 24 else "") + f"candidate: {text}")
    reference = pieces(f"reference: {FULL.reference}")
    ids = start[: limit - 1 - len(reference)] + reference
    weights = scoring_12(ids)
    candidate = Referenced(FULL.source, text, FULL.reference)
    [result] = measure([candidate], version=version, checkpoint=save_mt5(tmp_path, weights))
    assert result.truncated
    assert result.total == expected(weights, ids)
    assert result.total != expected(weights, start[: limit - len(reference)] + reference)


@pytest.mark.parametrize(
    ("lengths", "kept"), [((9, 9, 9), (3, 3, 4)), ((1, 20, 2), (1, 7, 2)), ((9, 1, 5), (5, 1, 4))]
)
def test_the_longest_parts_are_cut_first(lengths, kept):
    parts = [[(part, i) for i in range(length)] for part, length in enumerate(lengths)]
    assert fitted(parts, 10) == [(part, i) for part, count in enumerate(kept) for i in range(count)]


@pytest.mark.parametrize(("factor", "score"), [(-1, 0), (3, 25)])
def test_scores_are_clamped(measure, weights, tmp_path, factor, score):
    scaled = save_mt5(tmp_path, weights | {"lm_head": factor * weights["lm_head"]})
    assert measure([FULL], checkpoint=scaled)[0].total == score


def test_a_tied_checkpoint_scores_with_its_rescaled_embedding(measure, weights, tmp_path):
    tied = {name: array.copy() for name, array in weights.items() if name != "lm_head"}
    tied["shared"][250089] = weights["lm_head"][250089]
    [result] = measure([FULL], checkpoint=save_mt5(tmp_path, tied, tied=True))
    assert result.total == pytest.approx(12 / np.sqrt(8), abs=1e-4)


def test_an_untied_checkpoint_without_its_output_matrix_is_refused(measure, weights, tmp_path):
    headless = save_mt5(tmp_path, {k: v for k, v in weights.items() if k != "lm_head"})
    with pytest.raises(LexmapError, match=r"metrics.metricx: cannot load .* as lm_head.weight"):
        measure([FULL], checkpoint=headless)


def test_a_score_that_is_not_a_number_is_refused(measure, weights, tmp_path):
    broken = save_mt5(tmp_path, weights | {"lm_head": np.nan * weights["lm_head"]})
    with pytest.raises(LexmapError, match="it gives nan"):
        measure([FULL], checkpoint=broken)


def test_another_kind_of_model_or_tokenizer_is_refused(measure, tmp_path):
    other = language_model(tmp_path)
    with pytest.raises(LexmapError, match="not an mT5"):
        measure([FULL], checkpoint=other)
    with pytest.raises(LexmapError, match="tokenizer is not mT5's"):
        measure([FULL], tokenizer=other)


def test_half_precision_is_close_to_full(measure):
    [result] = measure([FULL], precision="bf16")
    assert 1e-4 < abs(result.total - 12) < 0.5


def test_several_references_give_the_mean_of_their_scores(
    checkpoint, tokenizer, weights, pieces, tmp_path
):
    example = Example(1, FULL.source, FULL.reference, [], ["", "Ein Hund"])
    scorer = prepare(recipe("metricx", checkpoint=checkpoint, tokenizer=tokenizer, version=24))
    scores = score_set(
        scorer, "news", [run_of([FULL.text], examples=[example])], [], cache=tmp_path
    )
    other = expected(weights, pieces(PROMPT.removesuffix(" rennt."))).expected
    assert abs(other - 12) > 1e-2
    assert scores.of(1, FULL.text) == pytest.approx((12 + other) / 2, abs=1e-4)
    assert scores.counts([1], [[FULL.text]]).signature.endswith("|nrefs:2")
