import pytest
from analysis.cases import BOOTSTRAP, row

from lexmap.errors import LexmapError
from lexmap.io.files import write_json, write_jsonl
from lexmap.study.analyses.speed.table import speed_tables


def timing(folder, seconds):
    rows = (
        {"test_set": "test", "system": system, "beam": beam, "line": line, "seconds": value}
        for (system, beam), values in seconds.items()
        for line, value in enumerate(values, 1)
    )
    write_jsonl(folder / "times", rows)
    write_json(folder / "machine", {"device": "cpu", "threads": 1, "hardware": "A chip"})
    return speed_tables([(folder / "times", folder / "machine")], BOOTSTRAP).values()


def test_times_and_their_growth_by_hand(tmp_path):
    seconds = {
        ("gbs", 10): [4, 8, 24],
        ("gbs", 5): [1, 2, 6],
        ("lexmap", 5): [2, 2, 2],
        ("lexmap", 10): [3, 3, 3],
    }
    table, contrasts = timing(tmp_path, seconds)
    assert list(table["seconds_per_sentence"]) == [3, 12, 2, 3]
    small = row(table, system="gbs", beam=5)
    assert (small["median"], small["total_seconds"], small["hardware"]) == (2, 9, "A chip")
    growth = row(contrasts)
    assert (growth["gbs"], growth["lexmap"], growth["difference"]) == (4, 1.5, -2.5)
    # Every sentence takes four times as long, so every paired resample does.
    assert (growth["gbs_low"], growth["gbs_high"]) == pytest.approx((4, 4))


def test_times_of_different_sentences_are_refused(tmp_path):
    with pytest.raises(LexmapError, match="not timed on the same sentences"):
        timing(tmp_path, {("gbs", 5): [1, 2], ("lexmap", 5): [1]})
    with pytest.raises(LexmapError, match="line 2: not a sentence's decoding time"):
        timing(tmp_path, {("gbs", 5): [1, None]})
