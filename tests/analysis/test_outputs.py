import json
import subprocess
import sys

import pytest
from analysis.cases import row, run, sentence

from lexmap.study.analyses.examples.table import (
    example_table,
    failure_table,
    missed_table,
    write_texts,
)
from lexmap.study.analyses.scores.table import main_table, measure, signature_table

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
        sentence("", "Hunde im Haus", terms=["Hund", "Haus", "☃"], unwritable=["☃"]),
        sentence("", terms=["Ball"], error="too long", source="A ball."),
    ]
    runs = [run("gbs", sentences)]
    assert missed_table(runs)[["line", "term", "reason"]].to_numpy().tolist() == [
        [10, "Hund", "absent"],
        [10, "☃", "unwritable"],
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
