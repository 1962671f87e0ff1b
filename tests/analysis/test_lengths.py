import random

import oracle
import pytest
import sacrebleu
from analysis.cases import BOOTSTRAP, row, run, saved, sentence

from lexmap.metrics.lengths import repeated_words
from lexmap.study.analyses.sweep.table import sweep_tables


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        ("ein ein ein Hund", 2),
        ("ein Hund ein Hund bellt", 2),
        ("a b c a b c a", 4),
        ("a b c d a b c d", 0),
        ("sehr , sehr , sehr gut . . . 1 1", 0),
    ],
)
def test_repeats_by_hand(text, count):
    assert repeated_words(text.split()) == count


def test_an_output_has_a_repeat_just_if_it_stutters():
    chance = random.Random(1)
    for words in (chance.choices("abc", k=chance.randrange(9)) for _ in range(300)):
        assert bool(repeated_words(words)) == bool(oracle.repeats(" ".join(words)))


def test_each_beam_has_sacrebleus_length_ratio_and_its_share_of_repeats(tmp_path):
    references = ["Ein Hund rennt über das Gras.", "Katzen, die die Maus sehen.", "Ja.", "Nein."]
    outputs = {5: references, 50: ["Ein Hund Hund Hund.", "Katzen.", "Ja.", "Nein Nein"]}
    runs = [
        run("gbs", map(sentence, references, texts, ["x x"] * 4), beam=beam)
        for beam, texts in outputs.items()
    ]
    lengths = sweep_tables([(path, None) for path in saved(tmp_path, *runs)], [], BOOTSTRAP)[
        "lengths"
    ]
    for beam, texts in outputs.items():
        found = row(lengths, beam=beam)
        assert found["length_ratio"] == pytest.approx(
            sacrebleu.corpus_bleu(texts, [references]).ratio
        )
        assert found["length_ratio_low"] <= found["length_ratio"] <= found["length_ratio_high"]
    shares = lengths[["repeats", "repeated_words", "reference_repeats"]].to_numpy().tolist()
    assert shares == [[1 / 4, 1 / 18, 1 / 4], [2 / 4, 3 / 11, 1 / 4]]
