import json
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "workflow/scripts/filter.py"


def test_columns_headed_by_languages_follow_the_pair_and_not_the_file(tmp_path):
    (tmp_path / "train.csv").write_text("Deutsch;English\nEin Hund rennt.;A dog runs.\n")
    (tmp_path / "valid.csv").write_text("Deutsch;English\nEine Katze sitzt.;A cat sits.\n")
    job = {"train": [{"tsv": "train.csv"}], "valid": {"tsv": "valid.csv"}}
    job |= {"held_out": [], "filters": {}}
    outputs = [f"results/s/data/en-de/{name}" for name in ("train.tsv", "valid.tsv", "filter.json")]
    command = [sys.executable, SCRIPT, json.dumps(job), "1", *outputs]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert [(tmp_path / name).read_text() for name in outputs[:2]] == [
        "A dog runs.\tEin Hund rennt.\n",
        "A cat sits.\tEine Katze sitzt.\n",
    ]
