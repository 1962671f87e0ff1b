import json
import subprocess
import sys
from dataclasses import asdict

import pytest
from analysis.cases import BOOTSTRAP, row, run, saved, sentence

from lexmap.io.files import write_jsonl
from lexmap.records import write_examples
from lexmap.study.analyses.exact.answers import Answer, Searched
from lexmap.study.analyses.exact.errors import error_table
from lexmap.study.analyses.examples.table import (
    example_table,
    failure_table,
    missed_table,
    write_texts,
)
from lexmap.study.analyses.scores.table import main_table, measure, signature_table
from lexmap.study.analyses.sweep.table import sweep_tables
from lexmap.study.config.systems import System
from lexmap.study.references import by_line
from lexmap.study.tuning import candidate_rows, read_candidates, trials

SENTENCES = {
    "en-de": [
        sentence("R&D isn't [yet] e-mail, sagt er.", "R&D isn't [yet] mail, sagt er."),
        sentence("Ein Hund läuft.", error="too long"),
        sentence("", "Nichts."),
        sentence("Ein\rMann\u2028geht\x85nach Hause.", "Ein\rMann geht\u2028heim.", source=""),
        sentence("Zum Schluss nichts.", ""),
    ],
    "en-zh": [sentence("我今天想去北京。", "我明天想去北京。"), sentence("汤姆有3只猫。", "")],
}


@pytest.mark.parametrize("pair", SENTENCES)
def test_the_sacrebleu_command_gives_the_tables_numbers(pair, tmp_path):
    runs = [run("dat", SENTENCES[pair], pair=pair)]
    write_texts(tmp_path, runs)
    folder = tmp_path / "test"
    for name in ("source.txt", "reference.txt", "dat.seed1.txt"):
        assert (folder / name).read_bytes().count(b"\n") == len(SENTENCES[pair])
    command = [sys.executable, "-m", "sacrebleu", "reference.txt", "-i", "dat.seed1.txt"]
    command += ["-l", pair, "-m", "bleu", "chrf", "-w", "8", "-f", "json"]
    printed = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    measurements = measure(runs)
    for metric, theirs in zip(("bleu", "chrf"), json.loads(printed), strict=True):
        assert row(main_table(measurements))[metric] == pytest.approx(theirs["score"], abs=1e-7)
        assert row(signature_table(measurements), metric=metric)["signature"] == theirs["signature"]
        assert 10 < theirs["score"] < 90


def test_missed_terms_and_failures_are_listed_with_their_reason():
    sentences = [
        sentence(
            "", "Hunde im Haus", terms=["Hund", "Haus", "☃"], banned=["im", "Hun"], unwritable=["☃"]
        ),
        sentence("", terms=["Ball"], error="too long", source="A ball."),
    ]
    runs = [run("gbs", sentences)]
    assert missed_table(runs)[["line", "term", "reason"]].to_numpy().tolist() == [
        [10, "Hund", "absent"],
        [10, "☃", "unwritable"],
        [10, "im", "forbidden"],
        [20, "Ball", "error"],
    ]
    assert failure_table(runs).to_numpy().tolist() == [
        ["test", "gbs", 1, 20, "A ball.", "too long"]
    ]


@pytest.mark.parametrize(
    ("count", "lines"), [(0, []), (1, [30]), (3, [10, 30, 50]), (9, [10, 20, 30, 40, 50])]
)
def test_examples_alternate_between_missed_and_found_terms(count, lines):
    def system(name, outputs, seed=1):
        return run(name, [sentence("a", text, terms=["a"]) for text in outputs], seed=seed)

    runs = [system("dat", "aaxax"), system("dat", "zzzzz", seed=2), system("lexmap", "aaaaa")]
    examples = example_table(runs, count)
    assert list(examples["line"][::2]) == list(examples["line"][1::2]) == lines
    assert "z" not in set(examples["text"])


def test_every_table_scores_against_all_references_as_the_sacrebleu_command_does(tmp_path):
    sentences = [
        sentence(["Ein Hund rennt über das Gras.", "Ein Hund läuft weg."], "Ein Hund läuft weg ."),
        sentence("Zwei Katzen schlafen im Haus.", "Zwei Katzen schlafen im alten Haus."),
        sentence(["Es regnet.", "Es gießt.", "Es regnet heute sehr."], "Es regnet heute nicht."),
    ]
    one = run("dat", sentences)
    write_texts(tmp_path, [one])
    command = [sys.executable, "-m", "sacrebleu", *sorted(tmp_path.glob("test/reference*.txt"))]
    command += ["-i", tmp_path / "test/dat.seed1.txt", "-m", "bleu", "chrf", "-w", "8", "-b"]
    expected = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    sweep = sweep_tables([(*saved(tmp_path, one), None)], [], BOOTSTRAP)["table"]
    write_jsonl(tmp_path / "lists", candidate_rows(1, [(nbest, []) for nbest in one.lists]))
    system = System(model="dat", length_exponent=1, tune={"set": "test", "length_exponent": [1, 2]})
    write_examples(tmp_path / "set", [nbest.example for nbest in one.lists])
    (lists,) = read_candidates(tmp_path / "lists", by_line(tmp_path / "set")).values()
    tried = trials(system, {1: lists, 2: lists}, "de")[0]
    for found in (row(main_table(measure([one]))), row(sweep, selection="top1"), tried):
        assert [found["bleu"], found["chrf"]] == pytest.approx(expected, abs=1e-7)
    assert row(signature_table(measure([one])), metric="bleu")["signature"].startswith("nrefs:var")

    tops = [(n.example, n.hypotheses[0]) for n in one.lists]
    answers = [Answer("test", "en-de", "dat", e, Searched(h, True, 1, {5: h})) for e, h in tops]
    write_jsonl(tmp_path / "answers", map(asdict, answers))
    errors = error_table([tmp_path / "answers"], {"test": tmp_path / "set"}, [5], BOOTSTRAP)
    assert row(errors)["bleu"] == pytest.approx(expected[0], abs=1e-7)
