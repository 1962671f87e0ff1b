import hashlib
import importlib
import os
import time

import pytest

from lexmap.errors import LexmapError
from lexmap.revision import modules, parsed, revision_of
from lexmap.study.lineage import checksums
from lexmap.study.lineage.checksums import Checksums
from lexmap.study.lineage.record import Record

MAIN = '''"""Words, and "revised.unused:name"."""
from typing import TYPE_CHECKING
from . import near
if TYPE_CHECKING:
    from revised import unused
def f():
    import os, revised.late
    return "revised.named:g"
'''


def test_a_file_is_read_again_only_after_a_write(tmp_path, monkeypatch):
    path, read, plain = tmp_path / "corpus", [], checksums._sha256
    monkeypatch.setattr(checksums, "_sha256", lambda path: read.append(path) or plain(path))

    def checksum():
        known = Checksums(tmp_path / "cache.json")
        found = known.of(path)
        known.save()
        return found

    path.write_text("one")
    assert checksum() == checksum() and len(read) == 2  # It may still change within its tick.
    monkeypatch.setattr(checksums, "_TICK_NS", 0)
    assert checksum() == checksum() == hashlib.sha256(b"one").hexdigest() and len(read) == 3
    before = path.stat()
    time.sleep(0.02)
    path.write_text("two")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert checksum() == hashlib.sha256(b"two").hexdigest()
    (tmp_path / "cache.json").write_text("{")
    assert checksum() == hashlib.sha256(b"two").hexdigest()


def test_a_folder_counts_by_its_names_and_contents_but_not_its_hidden_files(tmp_path):
    known, folder = Checksums(tmp_path / "none"), tmp_path / ".outer/model"
    folder.mkdir(parents=True)
    (folder / "a").write_text("1")
    first = known.of(folder)
    (folder / ".DS_Store").touch()
    assert known.of(folder) == first
    (folder / "a").rename(folder / "b")
    assert known.of(folder) != first


def test_a_revision_covers_what_runs_and_nothing_else(tmp_path, monkeypatch):
    package = tmp_path / "revised"
    package.mkdir()
    for name in ("__init__", "near", "late", "named", "unused"):
        (package / f"{name}.py").write_text("x = 1\n")
    (package / "main.py").write_text(MAIN)
    monkeypatch.syspath_prepend(tmp_path)
    importlib.invalidate_caches()

    def after(name, text):
        (package / f"{name}.py").write_text(text)
        return revision_of(modules(["revised.main:f"], parsed))

    first = after("main", MAIN)
    assert after("near", '"""Why."""\n\nx = (\n    1  # One.\n)\n') == first
    assert after("unused", "x = 2") == first
    assert len({first, *(after(name, "x = 2") for name in ("near", "late", "named"))}) == 4
    with pytest.raises(LexmapError, match=r"near\.py, line 2"):
        after("near", "x = 1\nx = (")


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1, "strange": 1}', "{}"])
def test_a_damaged_record_vouches_for_nothing(tmp_path, text):
    (tmp_path / "r.json").write_text(text)
    assert Record.read(tmp_path / "r.json").outputs == {}


def test_a_record_of_a_later_release_is_refused(tmp_path):
    (tmp_path / "r.json").write_text('{"version": 2}')
    with pytest.raises(LexmapError, match="upgrade lexmap"):
        Record.read(tmp_path / "r.json")
