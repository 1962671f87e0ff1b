"""Dialect scores, on cases worked out by hand, and the settings that ask for them."""

import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from metrics.neural_support import recipe

from lexmap.errors import LexmapError
from lexmap.metrics.neural.scores import Scores, read_scores, write_scores
from lexmap.metrics.settings import Metrics

COMET = Scores(
    "comet", "news", {"checkpoint": "lab/x"}, {(1, "a\u2028b\r"): (0.25, 1), (2, ""): (0.75, 1)}
)
# One token of probability 1/16, and three of probability 1/256 together.
PERPLEXITY = Scores(
    "perplexity", "news", {}, {(1, "a"): (math.log(16), 1), (2, "b c d"): (math.log(256), 3)}
)


def test_comet_is_a_mean():
    assert COMET.of(2, "") == 0.75
    assert COMET.corpus(list(COMET.entries)) == 0.5


def test_perplexity_pools_the_tokens():
    assert PERPLEXITY.of(1, "a") == pytest.approx(16)
    assert PERPLEXITY.corpus(list(PERPLEXITY.entries)) == pytest.approx(8)


def test_resamples_need_only_the_statistics():
    statistics = PERPLEXITY.statistics(list(PERPLEXITY.entries))
    counts = np.array([[2, 0], [1, 1], [0, 2]])
    found = PERPLEXITY.from_statistics(counts @ statistics)
    assert found == pytest.approx([16, 8, 256 ** (1 / 3)])


def test_a_candidate_that_was_not_scored_is_an_error():
    with pytest.raises(LexmapError, match="no score for 'a' at line 2"):
        PERPLEXITY.of(2, "a")
    with pytest.raises(LexmapError, match="no outputs"):
        PERPLEXITY.corpus([])


def test_scores_survive_a_file(tmp_path):
    for scores in (COMET, replace(COMET, truncated=frozenset({(2, "")}))):
        write_scores(tmp_path / "scores.jsonl", scores)
        assert read_scores(tmp_path / "scores.jsonl") == scores


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "no format version"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "upgrade lexmap"),
        (lambda text: text.replace('"comet"', '"bleurt"'), "unknown metric bleurt"),
        (lambda text: text.replace("0.75", "NaN"), "line 3: not a finite score"),
        (lambda text: text.replace('"total"', '"sum"'), "line 2: not a file of scores"),
        (lambda text: "".join(text.splitlines(True)[:2]), "holds 1 of its 2 scores"),
    ],
)
def test_damaged_files_are_refused(tmp_path, change, message):
    path = tmp_path / "scores.jsonl"
    write_scores(path, COMET)
    path.write_text(change(path.read_text()))
    with pytest.raises(LexmapError, match=message):
        read_scores(path)


def test_planning_a_workflow_and_reading_scores_load_no_models():
    check = (
        "import sys, lexmap.metrics.neural.scoring;"
        "sys.exit(bool({'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_only_an_empty_or_filled_section_enables_a_metric():
    assert Metrics().enabled == []
    metrics = Metrics.parse({"perplexity": {}, "comet": None, "comet_qe": {"batch_size": 2}})
    assert metrics.enabled == ["comet_qe", "perplexity"]


def test_the_language_model_follows_the_target_language():
    def model(language, **settings):
        return recipe("perplexity", language, **settings)["checkpoint"]

    assert model("en") == model("en", checkpoint={"de": "lab/de"}) == "openai-community/gpt2"
    assert model("de") == "benjamin/gerpt2"
    assert model("de", checkpoint={"de": "lab/de"}) == "lab/de"
    assert model("fr", checkpoint="lab/all") == "lab/all"
    with pytest.raises(LexmapError, match="no default model for the target language fr"):
        model("fr")


@pytest.mark.parametrize(
    ("settings", "version", "reference"),
    [
        ({}, 24, True),
        ({"reference": False}, 24, False),
        ({"checkpoint": "google/metricx-23-xl-v2p0"}, 23, True),
        ({"checkpoint": "google/metricx-23-qe-large-v2p0"}, 23, False),
        ({"checkpoint": "models/mine", "version": 23, "reference": False}, 23, False),
    ],
)
def test_metricx_input_follows_the_checkpoints_name(settings, version, reference):
    found = recipe("metricx", **settings)
    assert (found["version"], found["reference"]) == (version, reference)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"checkpoint": "models/mine"}, "does not tell the version"),
        ({"version": 23}, "is MetricX-24, not version 23"),
        ({"checkpoint": "google/metricx-23-xl-v2p0", "reference": False}, "reads a reference"),
        ({"checkpoint": "google/metricx-23-qe-xl-v2p0", "reference": True}, "reads no reference"),
    ],
)
def test_metricx_settings_that_contradict_the_checkpoint(settings, message):
    with pytest.raises(LexmapError, match=f"config: metricx: .*{message}"):
        recipe("metricx", **settings)
