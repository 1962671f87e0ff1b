"""The Levenshtein Transformer: its expert, its training, and its search under terms."""

import functools
import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from oracle import satisfies
from problems import worlds
from toy import make_job, prepare, synthetic_pairs

import lexmap
from lexmap.constraints.automaton import build
from lexmap.io.files import read_json
from lexmap.models.levenshtein.expert import common, gaps
from lexmap.search.problems import Problem
from lexmap.search.refine import RefineOptions
from lexmap.search.refine.rounds import refine
from lexmap.text.vocabulary import PAD, UNK, Vocabulary
from lexmap.training.loop import train

PAIRS = synthetic_pairs()
SOURCES = [source for source, _ in PAIRS[:12]]
IDS = st.lists(st.integers(4, 6), max_size=7)
# In these vocabularies, any terms can stand side by side.
PLAIN = [["a", "b", "c"], ["a", "b", "a@@", "ab"], ["▁a", "▁b", "a", "b"]]


@functools.cache
def longest_common(first, second):
    if not first or not second:
        return 0
    if first[0] == second[0]:
        return 1 + longest_common(first[1:], second[1:])
    return max(longest_common(first[1:], second), longest_common(first, second[1:]))


@given(IDS, IDS)
def test_the_experts_edits_are_the_fewest_and_give_the_target(own, wanted):
    draft, target = (
        torch.tensor([[0, *ids, 2, PAD], [0, 2] + [PAD] * (len(ids) + 1)]) for ids in (own, wanted)
    )
    kept, found = common(draft, target)
    assert kept.sum(1).tolist() == [2 + longest_common(tuple(own), tuple(wanted)), 2]
    left, missing = gaps(target, found)
    assert left[0].tolist() == draft[0][kept[0]].tolist()
    assert missing[1].sum() == 0
    rebuilt = [0]
    for token, count in zip(left[0, 1:].tolist(), missing[0].tolist(), strict=True):
        rebuilt += [None] * count + [token]
    assert rebuilt == [t if f else None for t, f in zip([0, *wanted, 2], found[0], strict=False)]


class RandomEditor:
    """It edits at random, and so tries to delete, split and spoil the terms."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def editor(self, sources):
        return self

    def deletions(self, rows, drafts):
        return self.random.normal(size=(len(rows), len(drafts[0])))

    def insertions(self, rows, drafts):
        return self.random.normal(size=(len(rows), len(drafts[0]) + 1, 3))

    def words(self, rows, drafts, barred):
        choices = np.flatnonzero(~barred[0]).tolist() or [4]
        return np.array([[self.random.choice(choices) if t == UNK else t for t in drafts[0]]], int)

    def scores(self, rows, drafts):
        return [-1.0] * len(rows)


@given(worlds(), st.integers(0, 99), st.integers(1, 4))
def test_whatever_the_model_does_every_term_is_met(world, seed, rounds):
    tokens, terms = world
    vocabulary = Vocabulary(["<s>", "<pad>", "</s>", "<unk>", *tokens[3:]])
    constraints = lexmap.Constraints(**terms)
    try:
        automaton = build(constraints, vocabulary)
    except lexmap.Infeasible:
        return
    problem = Problem(RandomEditor(seed), [4], vocabulary, constraints, automaton, 20)
    (found,) = refine([problem], RefineOptions(rounds=rounds))
    assert all(satisfies(each.text, **terms) and len(each.tokens) <= 20 for each in found)
    if terms["require"] and not terms["forbid"] and tokens[3:] in PLAIN:
        assert found


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    data = tmp_path_factory.mktemp("levenshtein")
    prepare(data, PAIRS[40:], PAIRS[:40], merges=1000)
    recipe = {"updates": 400, "validate_every": 400, "tokens_per_update": 384}
    job = make_job(data, "levenshtein", architecture={"max_insertion": 20}, **recipe)
    train(job)
    return job.model


@pytest.fixture
def translator(folder, device):
    return lexmap.Translator.load(folder, device)


def test_it_learns(folder):
    assert read_json(folder / "model.json")["training"]["valid_bleu"] > 10


def test_a_batch_gives_what_its_sentences_do_alone(translator):
    terms = [lexmap.Constraints(["Zork"] * (i % 2)) for i in range(len(SOURCES))]
    together, alone = (translator.translate(SOURCES, terms, batch_size=n) for n in (32, 1))
    assert [found[0].text for found in together] == [found[0].text for found in alone]
    assert [f[0].logprob for f in together] == pytest.approx([f[0].logprob for f in alone], 1e-3)


def test_terms_and_bans_are_met(translator):
    free = [found[0].text for found in translator.translate(SOURCES)]
    for ordered, (source, text) in itertools.product(
        [False, True], zip(SOURCES, free, strict=True)
    ):
        ban = max(text.strip(".").split(), key=len)
        terms = {"require": ["New York", ["Zork", "Quux"]], "forbid": [ban], "ordered": ordered}
        ((found,),) = translator.translate([source], [lexmap.Constraints(**terms)])
        assert satisfies(found.text, **terms)


def test_it_scores_outputs_as_its_search_does(translator):
    ((found,),) = translator.translate(SOURCES[:1], verbatim=True)
    model = translator.model
    ids = [model.target.vocabulary.ids[token] for token in found.tokens]
    with torch.inference_mode():
        own, backwards = model.network.logprobs_of(
            model.target.vocabulary, model.source.encode(SOURCES[0]), [ids, ids[::-1]]
        )
    assert backwards < own == pytest.approx(found.logprob, abs=1e-3)


def test_a_gap_penalty_lengthens_outputs(translator):
    def length(**options):
        return sum(len(found[0].tokens) for found in translator.translate(SOURCES, **options))

    assert length(gap_penalty=6) > length()


def test_it_takes_no_beam_and_no_length(translator):
    with pytest.raises(lexmap.LexmapError, match="beam has no effect on refine"):
        translator.translate(SOURCES, beam=3)
    with pytest.raises(lexmap.LexmapError, match=r"refine cannot control the number of words$"):
        translator.translate(SOURCES, words=5)
