"""Output that cannot be written, which all commands meet in one place."""

import sys
from pathlib import Path

import pytest

from lexmap.cli import main

MODEL = Path(__file__).parents[1] / "formats/v1/dat"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
@pytest.mark.parametrize(
    "words",
    [
        f"translate --model {MODEL} --input text",
        "score text --reference text",
        "glossary terms.csv --pair en-de",
        "init study",
        "--help",
    ],
)
def test_a_full_disk_gets_one_line(score, words, monkeypatch, capfd):
    score.write(text=["The dog."], **{"terms.csv": ["en,de", "dog,Hund"]})
    with Path("/dev/full").open("w") as full:  # Closing it would fail on what is left unwritten.
        monkeypatch.setattr(sys, "stdout", full)
        assert main(words.split()) == 2
    assert capfd.readouterr().err == "lexmap: could not write the output: No space left on device\n"
