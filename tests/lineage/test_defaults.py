"""What must stop a study, and what must stay out of its logs."""

import functools
import hashlib
import http.server
import re
import subprocess
import sys
import threading

import pytest
from lineage.series import Series
from workflow.project import ROOT

from lexmap.errors import LexmapError, OutOfMemory, TooLong
from lexmap.records import Example, Term
from lexmap.study.config.study import Study
from lexmap.study.config.systems import System
from lexmap.study.decoding import constraints_for, decode_examples
from lexmap.study.logs import logged, refusal
from lexmap.training.teacher import translations
from lexmap.translate.decoders import Decoder
from lexmap.translator import Translator

SYSTEM = System(model="ar", search="gbs", terms=True, beam=2)


def failure(series, *arguments):
    with series.start(*arguments) as process:
        said = process.stdout.read()
    assert process.returncode == 1 and "Traceback" not in said, said
    return said


def test_a_source_that_is_too_long_stops_the_study_before_training(tmp_path):
    series = Series(tmp_path, 1)
    series.config["models"]["dat"]["architecture"]["max_source_length"] = 3
    said = failure(series, "models", "--keep-going")
    assert "pieces, and the model dat takes 3" in said and "set terms, line" in said
    assert "rule train" not in said


def test_snakemake_refuses_a_repeated_key_in_the_default_config(tmp_path):
    (config := tmp_path / "config/config.yaml").parent.mkdir()
    config.write_text((ROOT / "tests/workflow/tiny.yaml").read_text() + "seeds: [1]\nseeds: [2]\n")
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--dry-run"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and re.search("config.yaml, line .*seeds", done.stderr)


def test_a_urls_token_is_in_no_file_but_the_config(tmp_path):
    series = Series(tmp_path / "study", 1)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=series.folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/in/train.tsv?token=SECRET"
        checksum = hashlib.sha256((series.folder / "in/train.tsv").read_bytes()).hexdigest()
        series.config["pairs"]["en-de"]["train"] = [{"tsv": {"url": url, "sha256": checksum}}]
        target = "results/tiny/tables/filters.csv"
        assert series.run("results/tiny/data/en-de/train.tsv", "-p") == ["download", "filter"]
        server.shutdown()
    assert "train" in series.run(target, "--dry-run", "-p")
    files = [path for path in series.folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"SECRET" in path.read_bytes()] == ["study.yaml"]
    with pytest.raises(LexmapError, match="hidden") as error:
        Study.parse(series.config | {"seeds": {"url": url}})
    assert "SECRET" not in str(error.value)


def test_no_sentence_passes_for_empty_because_of_memory_or_length(trained, monkeypatch):
    translator = Translator.load(trained["ar"])
    with pytest.raises(TooLong, match="line 7 of the set's corpus"):
        decode_examples(translator, [Example(7, "dog " * 600, "", [])], SYSTEM, 1)

    def start(*_):
        raise MemoryError

    monkeypatch.setattr(Decoder, "start", start)
    with pytest.raises(OutOfMemory, match="line 3 of the set's corpus"):
        decode_examples(translator, [Example(3, "dog", "", [])], SYSTEM, 1)
    with pytest.raises(OutOfMemory):
        list(translations(translator, ["dog"], 2, 1))


def test_a_sets_bans_and_alternatives_reach_the_search(trained):
    translator = Translator.load(trained["ar"])
    example = Example(1, "dog", "", [Term("dog", "犬", ("Hund",))], banned=["Katze"])
    constraints, unwritable = constraints_for(translator, example, SYSTEM)
    assert ([*constraints.require], [*constraints.forbid], unwritable) == (["Hund"], ["Katze"], [])
    free, _ = constraints_for(translator, example, System(model="ar"))
    assert not free.require and not free.forbid


@pytest.mark.parametrize(
    ("error", "found"), [(LexmapError("a:\nb"), "a:\nb"), (OutOfMemory("a"), None)]
)
def test_a_log_tells_a_refusal_from_what_may_pass(tmp_path, error, found):
    with pytest.raises(SystemExit, match="lexmap: a"), logged(tmp_path / "log"):
        raise error
    assert refusal(tmp_path / "log") == found


def test_a_log_on_a_full_disk_leaves_one_line(capsys):
    with pytest.raises(SystemExit, match="the disk is full"), logged("/dev/full"):
        print("working")
        with open("/dev/full", "wb", buffering=0) as file:  # noqa: PTH123
            file.write(b"a")
    assert capsys.readouterr() == ("working\n", "")
