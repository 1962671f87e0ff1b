"""Distillation, second stages, tuning and every system's time, on a second very small study."""

import os
import time
from itertools import product
from types import SimpleNamespace

import pandas as pd
import pytest
import sacrebleu
import yaml
from workflow.project import ROOT, Project, change_code, counted
from workflow.test_reruns import restored

import lexmap
from lexmap.data.corpus import read_pairs
from lexmap.data.encoded import EncodedCorpus
from lexmap.io.files import read_json
from lexmap.models.folder import Model
from lexmap.records import read_examples, read_run

OUT = "results/quality"
TARGETS = [f"{OUT}/tables/{name}.csv" for name in ("tuning", "system_times")]
TARGETS += [f"{OUT}/nbest/test-terms/{name}.beam5.seed1.jsonl" for name in ("student", "rescored")]


def quality_study():
    return yaml.safe_load((ROOT / "tests/workflow/quality.yaml").read_text())


@pytest.fixture(scope="module")
def study(finished):
    project = finished.project
    project.run(quality_study(), *TARGETS, "--cores", "2")
    results = project.folder / OUT
    return SimpleNamespace(project=project, results=results, models=results / "models/en-de")


def searched(folder, examples, **settings):
    terms = [
        lexmap.Constraints(list(dict.fromkeys(term.target for term in each.terms)), ordered=True)
        for each in examples
    ]
    sources = [each.source for each in examples]
    return lexmap.Translator.load(folder).translate(
        sources, terms, nbest=5, verbatim=True, **settings
    )


def rescored_by_hand(study, examples, exponent, weight, bonus):
    """For each example, its (score, text) pairs in their new order."""
    transformer = Model.load(study.models / "ar")
    lists = searched(study.models / "dat", examples, length_exponent=exponent)
    for example, hypotheses in zip(examples, lists, strict=True):
        source, scored = transformer.source.encode(example.source), []
        for found in hypotheses:
            ids = [transformer.target.vocabulary.ids[token] for token in found.tokens]
            (logprob,), n = (
                transformer.network.logprobs_of(transformer.target.vocabulary, source, [ids]),
                len(ids) + 1,
            )
            mixed = weight * logprob + (1 - weight) * found.logprob
            scored.append((mixed / n + bonus * n, found.text))
        yield sorted(scored, reverse=True)


def test_the_student_learns_from_the_teachers_translations_beside_the_originals(study):
    data = study.results / "data/en-de"
    originals = list(read_pairs(data / "train.tsv"))
    pairs = list(read_pairs(data / "distilled/train.tsv"))
    assert pairs[1::2] == originals and pairs[::2] != originals

    sources = [source for source, _ in originals[:20]]
    found = lexmap.Translator.load(study.models / "ar").translate(
        sources, beam=2, search="beam", verbatim=True
    )
    assert pairs[:40:2] == [(source, h.text) for source, (h,) in zip(sources, found, strict=True)]

    student, ids = Model.load(study.models / "distilled"), data / "distilled/encoded"
    corpus = EncodedCorpus.open(ids)
    assert student.family == "dat" and student.network.settings.upsample == 3
    assert len(corpus) == len(pairs)
    assert student.target.vocabulary.text(corpus[2][1]) == pairs[2][1]
    assert student.target.vocabulary.tokens == read_json(data / "target.bpe.json")["tokens"]


def test_the_table_has_every_value_tried_and_the_choice_decodes_the_test_set(study):
    table = pd.read_csv(study.results / "tables/tuning.csv")
    grid = ["length_exponent", "rescore_weight", "rescore_token_bonus"]
    points = list(table[grid].itertuples(index=False, name=None))
    assert points == list(product([0.1, 1.1], [0, 0.9], [-1, 0.01]))
    assert set(zip(table.test_set, table.system, strict=True)) == {("val-terms", "rescored")}

    examples = read_examples(study.results / "sets/val-terms.jsonl")
    references = [[example.reference for example in examples]]
    for row, point in zip(table.itertuples(), points, strict=True):
        outputs = [best for (_, best), *_ in rescored_by_hand(study, examples, *point)]
        assert row.chrf == pytest.approx(sacrebleu.corpus_chrf(outputs, references).score)
        assert row.bleu == pytest.approx(sacrebleu.corpus_bleu(outputs, references).score)
    assert table.chrf.nunique() > 2
    assert list(table.index[table.chosen]) == [table.chrf.idxmax()]

    lists = read_run(study.results / "nbest/test-terms/rescored.beam5.seed1.jsonl").lists
    expected = rescored_by_hand(study, [n.example for n in lists], *points[table.chrf.idxmax()])
    for nbest, scored in zip(lists, expected, strict=True):
        assert nbest.text == scored[0][1]
        scores = [found.score for found in nbest.hypotheses]
        assert scores == pytest.approx([score for score, _ in scored], abs=1e-4)


def test_a_system_of_the_student_takes_the_least_risk(study):
    lists = read_run(study.results / "nbest/test-terms/student.beam5.seed1.jsonl").lists
    beams = searched(study.models / "distilled", [nbest.example for nbest in lists])
    for nbest, beam in zip(lists, beams, strict=True):
        texts = [found.text for found in beam]
        means = {a: sum(sacrebleu.sentence_chrf(a, [b]).score for b in texts) / 5 for a in texts}
        assert {found.text: found.score for found in nbest.hypotheses} == pytest.approx(means)
        assert means[nbest.text] == pytest.approx(max(means.values()))


def test_every_system_is_timed_on_one_thread(study):
    table = pd.read_csv(study.results / "tables/system_times.csv")
    assert " ".join(table.columns) == "test_set system beam sentences milliseconds low high"
    assert list(table.system) == ["transformer", "gbs", "dat", "lexmap", "student", "rescored"]
    times = pd.read_json(study.results / "timing/systems/test-terms.jsonl", lines=True)
    means = 1000 * times.groupby("system", sort=False).seconds.mean()
    assert list(table.milliseconds) == pytest.approx(list(means))
    assert set(table.sentences) == {2}
    assert read_json(study.results / "timing/systems/test-terms.json")["threads"] == 1


def test_another_grid_of_weights_uses_the_saved_lists_and_timing_takes_every_core(study):
    config = quality_study()
    config["systems"]["rescored"]["tune"]["rescore"]["weight"] = [0.3, 0.4]
    jobs = study.project.plan(config, *TARGETS, "--cores", "6")
    assert counted(jobs) == dict.fromkeys(
        ["tune", "tuning_table", "decode", "add_references", "time_systems", "system_times"], 1
    )
    assert [job.threads for job in jobs if job.rule == "time_systems"] == [6]


def test_edited_code_touched_files_and_compute_settings_distil_nothing_again(study):
    folder, config = study.project.folder, quality_study()
    config["compute"] = {"device": "cpu", "batch_size": 3}
    touched = [path for path in (folder / "workflow").rglob("*") if path.is_file()]
    with restored(touched), study.project.own_source() as package:
        change_code(package / "search/beams.py")
        change_code(package / "training/teacher.py")
        for path in touched:
            os.utime(path, (time.time() + 5,) * 2)
        rules = set(counted(study.project.plan(config, *TARGETS, "--cores", "2")))
    assert {"decode", "tuning_lists", "time_systems"} <= rules
    assert not rules & {"take_en_de_ar", "teach", "encode_distilled", "train"}


def test_adding_distillation_to_a_finished_study_trains_only_the_student(finished):
    models = finished.config["models"]
    config = finished.config | {"models": models | {"distilled": models["dat"] | {"shards": 3}}}
    jobs = finished.project.plan(config, "models", "--cores", "2")
    once = ["check_lengths", "encode_distilled", "train", "models"]
    assert counted(jobs) == {"teach": 3} | dict.fromkeys(once, 1)
    assert [job.wildcards["model"] for job in jobs if job.rule == "train"] == ["distilled"]


def test_what_the_papers_config_offers_is_planned_on_a_cluster(tmp_path):
    text = (ROOT / "config/paper.yaml").read_text()
    for line in ("  # distilled:", "# systems:", "#   lexmap-distilled:"):
        text = text.replace(line, line.replace("# ", ""))
    config = yaml.safe_load(text) | {"system_times": {}}
    config["systems"]["mbr"] = {"model": "dat", "search": "lexmap", "mbr": {"metric": "comet"}}
    jobs = Project(tmp_path).plan(config, "--profile", "slurm")
    rules = counted(jobs)
    assert [rules[name] for name in ("teach", "train", "decode")] == [2 * 64, 2 * 3, 4 * 6]
    assert all("gres" in job.resources for job in jobs if job.rule in ("teach", "time_systems"))
    timing = [job for job in jobs if job.rule == "time_systems"]
    assert [job.resources["slurm_extra"] for job in timing] == ["--exclusive"] * 4
