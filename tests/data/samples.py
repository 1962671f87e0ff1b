"""Small files for the data tests."""

import io
import os
import tarfile
import zipfile
from pathlib import Path

import pytest

from lexmap.data.corpus import read_normalized
from lexmap.data.settings import Corpus


def write(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return str(path)


def write_archive(path, members):
    """A zip or a gzipped tar file, as its name says."""
    members = {n: text.encode() if isinstance(text, str) else text for n, text in members.items()}
    if Path(path).suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
    else:
        with tarfile.open(path, "w:gz") as archive:
            for name, content in members.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return str(path)


def pairs_of(**corpus):
    return [pair[1:] for pair in read_normalized(Corpus.parse(corpus))]


def need_mirror():
    if not os.environ.get("LEXMAP_DATA_MIRROR"):
        pytest.skip("LEXMAP_DATA_MIRROR names no folder with the public test sets")
