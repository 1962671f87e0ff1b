"""A file without a URL, as config/europarl.yaml has, and the public one that stands in for it."""

import hashlib
import os
from pathlib import Path

import pytest
from data.samples import need_mirror, write_archive

from lexmap.data.corpus import read_corpus
from lexmap.data.dictionary import read_dictionary
from lexmap.data.download import MIRROR_VARIABLE, fetch
from lexmap.data.settings import Described
from lexmap.errors import LexmapError
from lexmap.io.config import read_config
from lexmap.study.config.study import Study

EUROPARL = Path(__file__).parents[2] / "config/europarl.yaml"
TEXT = b"one\n"
FILE = {"mirrored": "own.txt", "sha256": hashlib.sha256(TEXT).hexdigest(), "bytes": len(TEXT)}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study_of(file):
    sets = {"test": {"corpus": {"tsv": file}}}
    pair = {"train": [{"tsv": "a"}], "valid": {"tsv": "b"}, "test_sets": sets}
    return Study.parse({"study": "s", "pairs": {"en-fr": pair}})


def test_the_mirrors_file_is_taken_if_it_is_there_and_then_kept(tmp_path, monkeypatch):
    def chosen():
        return study_of(FILE | {"otherwise": "public.txt"}).sets["test"].corpus.tsv

    monkeypatch.setenv(MIRROR_VARIABLE, str(mirror := tmp_path / "mirror"))
    mirror.mkdir()
    (mirror / "own.txt").write_bytes(b"two\n")
    assert chosen() == "public.txt"
    (mirror / "any name").write_bytes(TEXT)
    file = chosen()
    fetch(file, local := Path(study_of("x").paths.local(file)))
    assert (local.name, local.read_bytes()) == ("own.txt", TEXT)
    monkeypatch.delenv(MIRROR_VARIABLE)
    assert chosen() == file


@pytest.mark.parametrize("keys", [{}, {"otherwise": "x", "mirrored": "../up"}, {"otherwise": 3}])
def test_a_wrong_one_is_refused(keys):
    with pytest.raises(LexmapError, match=r"mirrored|otherwise"):
        study_of(FILE | keys)


def test_europarl_comes_from_the_public_archive_without_a_mirror(monkeypatch):
    monkeypatch.delenv(MIRROR_VARIABLE, raising=False)
    study = Study.parse(read_config(EUROPARL))
    assert all(str(file).startswith("http") for _, file in study.files())
    pair = study.pairs["en-fr"]
    archive = Path(study.paths.local(pair.valid.source))
    archive.parent.mkdir(parents=True)
    # As in WMT13's archive, whose German pairs config/paper.yaml reads.
    members = {
        f"training/europarl-v7.{other}-en.{side}": "".join(
            f"{other} {side} {i}\n" for i in range(1000)
        )
        for other in ("de", "fr")
        for side in (other, "en")
    }
    write_archive(archive, members)
    parts = [
        list(read_corpus(type(corpus).parse(study.paths.localized(corpus))))
        for corpus in (*pair.train, pair.valid, pair.held_out[0])
    ]
    assert list(map(len, parts)) == [988, 2, 10]
    assert parts[0][0][1:] == ("fr en 0", "fr fr 0")


def test_wiktionarys_dsl_has_the_entries_of_its_text():
    need_mirror()
    folder = Path(os.environ[MIRROR_VARIABLE], "wiktionary")
    dsl = Described(file=str(folder / "en-fr-enwiktionary.dsl.dz"), encoding="utf-16-le")
    ours, text = (set(read_dictionary(f)) for f in (dsl, str(folder / "en-fr-enwiktionary.txt")))
    assert len(ours & text) > 63_000 and len(ours ^ text) < 20
