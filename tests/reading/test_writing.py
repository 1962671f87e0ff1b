"""What a writer leaves when it is killed, or when the disk is full."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from lexmap.errors import LexmapError, exit_on_error
from lexmap.io.files import replacing, write_lines

KILLED = """
import os, sys
from lexmap.io.files import replacing
with replacing(sys.argv[1]) as file, replacing(sys.argv[2]) as folder:
    file.write_text("half")
    (folder / "inner").mkdir(parents=True)
    os.kill(os.getpid(), 9)
"""
FULL = Path("/dev/full")
needs_full = pytest.mark.skipif(not FULL.exists(), reason="there is no /dev/full")


def test_the_next_writer_removes_what_a_killed_one_left_and_nothing_else(tmp_path):
    file, folder = tmp_path / "a[1].tsv", tmp_path / "b"
    assert subprocess.run([sys.executable, "-c", KILLED, file, folder]).returncode == -9
    (running := tmp_path / f".b.{os.getppid()}.part").touch()
    write_lines(file, ["whole"])
    assert len(list(tmp_path.glob(".*"))) == len(list(tmp_path.glob(".b.*"))) == 2
    with replacing(folder) as scratch:
        scratch.mkdir()
    assert set(tmp_path.iterdir()) == {file, folder, running}


@needs_full
def test_a_full_disk_is_one_line_and_the_old_file_stays(tmp_path):
    write_lines(path := tmp_path / "a", ["old"])
    message = "^could not write .*/a: the disk is full; free some space and run again$"
    with pytest.raises(LexmapError, match=message), replacing(path) as scratch:
        scratch.symlink_to(FULL)
        scratch.write_text("new")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old\n"


@needs_full
def test_a_program_ends_in_one_line_on_a_full_disk_but_not_on_a_bug():
    with pytest.raises(SystemExit, match="lexmap: the disk is full"), exit_on_error():
        FULL.write_text("a")
    with pytest.raises(KeyError), exit_on_error():
        raise KeyError("a")
