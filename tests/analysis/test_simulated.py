"""Each verdict on simulated models, with its effect planted and without."""

import heapq
import math

import numpy as np
import pytest
from analysis.cases import BOOTSTRAP, row, run, saved, sentence

from lexmap.study.analyses.divergence.table import divergence_tables
from lexmap.study.analyses.findings.table import findings_table
from lexmap.study.analyses.mass.table import mass_tables
from lexmap.study.analyses.sweep.table import sweep_tables

SEEDS = range(3)


def best_outputs(costs, count, pieces):
    """The exact list of a model with independent positions. `costs[i, w]` is -log P(word w at i).

    Each word but the best is written in so many `pieces`.
    """
    costs = np.sort(costs, 1)
    first = (0,) * len(costs)
    waiting, seen, found = [(costs[:, 0].sum(), first)], {first}, []
    while len(found) < count:
        cost, ranks = heapq.heappop(waiting)
        words = (f"w{i}.{r}.{n}" for i, r in enumerate(ranks) for n in range(pieces if r else 1))
        found.append((" ".join([*words, "."]), math.exp(-cost)))
        for i, rank in enumerate(ranks):
            other = (*ranks[:i], rank + 1, *ranks[i + 1 :])
            if rank + 1 < costs.shape[1] and other not in seen:
                seen.add(other)
                heapq.heappush(waiting, (cost + costs[i, rank + 1] - costs[i, rank], other))
    return found


def model(random, length, beam, start=1.0, sharpness=1.0, pieces=1):
    """An edit at the start costs `start` times one at the end."""
    weights = np.linspace(start, 1, length)[:, None] * sharpness
    logits = -weights * np.hstack([np.zeros((length, 1)), random.uniform(1, 6, (length, 2))])
    outputs = best_outputs(np.log(np.exp(logits).sum(1, keepdims=True)) - logits, beam, pieces)
    return sentence("", *outputs, source="word " * length)


def beams(folder, seed, sentences, beam, gbs, lexmap):
    random = np.random.default_rng(seed)
    lengths = random.integers(6, 25, sentences)
    runs = (
        run(system, [model(random, length, beam, **own) for length in lengths], beam)
        for system, own in {"gbs": gbs, "lexmap": lexmap}.items()
    )
    return saved(folder, *runs)


def position(folder, seed, sentences, gbs, lexmap, beam=8):
    lists = beams(folder, seed, sentences, beam, gbs, lexmap)
    contrasts = divergence_tables(lists, 10, BOOTSTRAP)["contrasts"]
    return row(findings_table([contrasts]), quantity="position")


def mass(folder, seed, sentences, gbs, lexmap):
    lists = [(path, None) for path in beams(folder, seed, sentences, 3, gbs, lexmap)]
    return row(findings_table([mass_tables(lists, BOOTSTRAP)["contrasts"]]), quantity="log_mass")


def degradation(folder, seed, sentences, gbs, lexmap):
    """So large a share of the sentences has a likelier output that stops short, for a wide beam to
    find. In a tenth, it also finds another word, which is as often better as worse."""
    random, runs = np.random.default_rng(seed), []
    references = [[f"w{i}" for i in range(n)] for n in random.integers(8, 25, sentences)]
    for system, share in {"gbs": gbs, "lexmap": lexmap}.items():
        narrow, wide = [], []
        for words in references:
            first = [word if random.random() < 0.75 else "x" for word in words]
            second, i = list(first), random.integers(len(words))
            if random.random() < 0.1:
                second[i] = words[i] if random.random() < 0.75 else "x"
            narrow.append(sentence(" ".join(words), " ".join(first)))
            second = second[:2] if random.random() < share else second
            wide.append(sentence(" ".join(words), " ".join(second)))
        runs += [run(system, narrow, 5), run(system, wide, 70)]
    contrasts = sweep_tables([], [], BOOTSTRAP, controls=saved(folder, *runs))["contrasts"]
    return row(findings_table([contrasts]), quantity="bleu_change")


# For each finding: what GBS's and LexMAP's models are like with the effect, and without.
PLANTED = {
    position: ({"start": 2}, {}),
    mass: ({}, {"sharpness": 1.15}),
    degradation: (0.06, 0),
}
ABSENT = [
    (position, {}, {}),
    (position, {"pieces": 3}, {}),  # Edits that are merely longer.
    (position, {"start": 2}, {"start": 0.25}),  # LexMAP's are earlier, but no more even.
    (mass, {}, {}),
    (mass, {"sharpness": 1.15}, {}),
    (degradation, 0, 0),
    (degradation, 0.02, 0.2),
]


@pytest.mark.parametrize("finding", PLANTED)
def test_a_planted_effect_is_found(tmp_path, finding):
    verdicts = {finding(tmp_path, seed, 300, *PLANTED[finding])["verdict"] for seed in SEEDS}
    assert verdicts == {"holds"}


@pytest.mark.parametrize(("finding", "gbs", "lexmap"), ABSENT)
def test_an_absent_effect_is_ruled_out(tmp_path, finding, gbs, lexmap):
    assert finding(tmp_path, 0, 1200, gbs, lexmap)["verdict"] == "does not hold"


@pytest.mark.parametrize("finding", PLANTED)
@pytest.mark.parametrize("sentences", [5, 30, 60])
def test_too_little_evidence_never_denies_an_effect(tmp_path, finding, sentences):
    weak = {
        position: ({"start": 1.15}, {}),
        mass: ({}, {"sharpness": 1.04}),
        degradation: (0.02, 0),
    }
    verdicts = {finding(tmp_path, seed, sentences, *weak[finding])["verdict"] for seed in range(10)}
    assert "unclear" in verdicts and "does not hold" not in verdicts


def test_a_bias_is_found_though_first_differences_come_before_the_middle(tmp_path):
    found = position(tmp_path, 0, 60, {"start": 1.5}, {}, beam=70)
    assert found["gbs"] < 0.5 and found["verdict"] == "holds"


def test_a_few_short_sentences_do_not_decide_the_mass(tmp_path):
    masses = {"gbs": [0.9] * 3 + [1e-6] * 57, "lexmap": [0.3] * 3 + [1e-4] * 57}
    runs = (run(name, [sentence("", ("a", p)) for p in own]) for name, own in masses.items())
    tables = mass_tables([(path, None) for path in saved(tmp_path, *runs)], BOOTSTRAP)
    found = row(findings_table([tables["contrasts"]]), quantity="mass")
    assert found["difference"] < 0 and found["verdict"] == "holds"


def test_without_a_bias_edits_lie_where_the_null_has_them_despite_the_full_stop(tmp_path):
    contrasts = divergence_tables(beams(tmp_path, 0, 600, 8, {}, {}), 10, BOOTSTRAP)["contrasts"]
    late = row(contrasts, quantity="edit_lateness")
    assert (late["gbs"], late["lexmap"]) == pytest.approx((0, 0), abs=0.015)
