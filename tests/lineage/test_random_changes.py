"""Whatever has happened to a study, its tables are those of a fresh run.

A longer series: CHANGES=100 SEED=2 pytest -s tests/lineage/test_random_changes.py
"""

import os

from lineage.series import Series

CHANGES, SEED = int(os.environ.get("CHANGES", 7)), int(os.environ.get("SEED", 1))
FRESH_EVERY = 25


def test_a_random_series_of_changes_ends_with_the_tables_of_a_fresh_run(tmp_path):
    series = Series(tmp_path / "study", SEED)
    if CHANGES < FRESH_EVERY:  # The sweep and its analyses are half of each run's time.
        series.config["sweep"] = {"beams": []}
    series.run()
    seen = {series.state(): series.tables()}
    for number, change in enumerate(series.changes(CHANGES), 1):
        print(number, change.__name__, change(), end=": ", flush=True)
        ran, tables = series.run(), series.tables()
        print(*ran, flush=True)
        assert not (ran and change == series.delete_snakemakes_folder)
        assert tables == seen.setdefault(series.state(), tables)
        if number % FRESH_EVERY == 0 or number == CHANGES:
            assert tables == series.fresh_tables(tmp_path / f"fresh{number}")
    assert series.run("--dry-run") == []
    assert len({tables["main.csv"] for tables in seen.values()}) > 1

    references = series.folder / "in/test.de"
    references.write_text(references.read_text().replace("\n", " Ja .\n"))
    ran = set(series.run())
    assert {"filter", "score_table"} <= ran
    assert not ran & {"learn_bpe", "train", "decode", "sweep", "rescore", "time_decoding"}
