"""The line that says how to get an extra, for each way of installing that pip records."""

import json

import pytest

from lexmap.errors import LexmapError
from lexmap.extras import require

METADATA = """Name: lexmap
Version: 1
Requires-Dist: pytest>=1; extra == 'study'
Requires-Dist: absent-package>=1; extra == 'study'
Requires-Dist: pytest>=1; extra == 'dev'
"""
GIT = {"vcs": "git", "commit_id": "abc"}


@pytest.mark.parametrize(
    ("origin", "command"),
    [
        ({"url": "file:///my%20files/l.whl"}, "'/my files/l.whl[study]'"),
        ({"url": "file:///l", "dir_info": {"editable": True}}, "--editable '/l[study]'"),
        ({"url": "file:///l", "vcs_info": GIT}, "'lexmap[study] @ git+file://localhost/l@abc'"),
        ({"url": "https://example.org/l.whl"}, "'lexmap[study] @ https://example.org/l.whl'"),
        ({}, "'.[study]', in a checkout of lexmap"),
    ],
)
def test_the_extra_comes_from_where_lexmap_did(tmp_path, monkeypatch, origin, command):
    installed = tmp_path / "lexmap-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text(METADATA)
    (installed / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    require("dev", "testing")
    with pytest.raises(LexmapError, match=r"^this needs absent-package ") as raised:
        require("study", "this")
    assert str(raised.value).endswith(f": pip install {command}")
