import base64
import hashlib
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from lexmap.data.download import fetch
from lexmap.data.settings import Corpus, Download
from lexmap.errors import LexmapError

CONTENT = bytes(range(250)) * 4
SHA256 = hashlib.sha256(CONTENT).hexdigest()
WAITS = (0, 0)


class Handler(BaseHTTPRequestHandler):
    """Each request takes the next step of `server.script`: a status, or what it names."""

    def do_GET(self):
        step = self.server.script.pop(0) if self.server.script else "whole"
        asked = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.offsets.append(asked)
        self.server.requests.append((self.path, self.headers["Authorization"]))
        if step == "garbled":
            self.wfile.write(f"No such page as {self.path}\r\n".encode())
            return
        if step in ("moved", "moved badly"):
            self.send_response(302)
            self.send_header(
                "Location", "/elsewhere/a.txt" if step == "moved" else f"x:{self.path}"
            )
            self.end_headers()
            return
        start = 0 if step == "no ranges" else asked
        if isinstance(step, int) or start >= len(CONTENT):
            self.send_error(step if isinstance(step, int) else 416, f"Not for {self.path}")
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(CONTENT) - start)
        self.end_headers()
        self.wfile.write(CONTENT[start:][: 100 if step == "cut" else None])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("LEXMAP_DATA_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.offsets, server.requests = [], [], []
        server.file = Download(url=f"http://127.0.0.1:{server.server_port}/a.txt", sha256=SHA256)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("script", "offsets"),
    [
        ([], [0]),
        ([503, 429], [0, 0, 0]),
        (["cut", 408], [0, 100, 100]),
        (["cut", "no ranges"], [0, 100]),
        (["moved"], [0, 0]),
        (["moved", "cut", "moved"], [0, 0, 100, 100]),
        # More breaks than waits, but each one further on.
        (["cut"] * 4, [0, 100, 200, 300, 400]),
    ],
)
def test_a_download_retries_and_resumes(server, tmp_path, script, offsets):
    server.script = script
    fetch(server.file, tmp_path / "new/a.txt", WAITS)
    assert {p.name: p.read_bytes() for p in (tmp_path / "new").iterdir()} == {"a.txt": CONTENT}
    assert server.offsets == offsets


def test_a_later_call_goes_on_where_one_gave_up(server, tmp_path):
    server.script = ["cut", 500, 500]
    with pytest.raises(LexmapError, match=r"could not download .*500.*LEXMAP_DATA_MIRROR"):
        fetch(server.file, tmp_path / "a.txt", WAITS)
    assert not (tmp_path / "a.txt").exists()
    fetch(server.file, tmp_path / "a.txt", WAITS)
    assert (tmp_path / "a.txt").read_bytes() == CONTENT
    assert server.offsets == [0, 100, 100, 100]


@pytest.mark.parametrize(("left", "offsets"), [(CONTENT, [1000]), (b"<html>", [6, 0])])
def test_what_an_earlier_call_left_is_kept_only_if_it_is_right(server, tmp_path, left, offsets):
    (tmp_path / "a.txt.partial").write_bytes(left)
    fetch(server.file, tmp_path / "a.txt", WAITS)
    assert (tmp_path / "a.txt").read_bytes() == CONTENT
    assert server.offsets == offsets


def test_a_missing_file_is_asked_for_once(server, tmp_path):
    server.script = [404]
    with pytest.raises(LexmapError, match="404"):
        fetch(server.file, tmp_path / "a.txt", WAITS)
    assert server.offsets == [0]


def test_a_wrong_checksum_leaves_nothing(server, tmp_path):
    with pytest.raises(LexmapError, match=f"has sha256 {SHA256}, but the config expects 0000"):
        fetch(Download(url=server.file.url, sha256="0" * 64), tmp_path / "a.txt", WAITS)
    assert not any(tmp_path.iterdir())


def test_the_mirror_is_searched_by_checksum_before_the_server(server, tmp_path, monkeypatch):
    mirror, elsewhere = tmp_path / "mirror", tmp_path / "elsewhere"
    mirror.mkdir()
    elsewhere.mkdir()
    (mirror / "a.txt").write_text("the right name, but another file")
    (elsewhere / "renamed").write_bytes(CONTENT)
    monkeypatch.setenv("LEXMAP_DATA_MIRROR", str(mirror))
    fetch(server.file, tmp_path / "first", WAITS)
    assert server.offsets == [0]
    (mirror / "linked").symlink_to(elsewhere)
    fetch(server.file, tmp_path / "second", WAITS)
    assert server.offsets == [0]
    assert (tmp_path / "second").read_bytes() == CONTENT


def test_a_misspelt_mirror_is_an_error(server, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXMAP_DATA_MIRROR", str(tmp_path / "nowhere"))
    with pytest.raises(LexmapError, match="nowhere, which is not a folder"):
        fetch(server.file, tmp_path / "a.txt", WAITS)
    assert server.offsets == []


def with_secrets(url, sha256=SHA256):
    return Download(url=url.replace("//", "//SECRET1:SECRET%402@") + "?key=SECRET3", sha256=sha256)


def test_a_password_goes_to_its_host_and_no_further(server, tmp_path):
    server.script = ["moved"]
    fetch(with_secrets(server.file.url), tmp_path / "a.txt", WAITS)
    login = "Basic " + base64.b64encode(b"SECRET1:SECRET@2").decode()
    assert server.requests == [("/a.txt?key=SECRET3", login), ("/elsewhere/a.txt", None)]


@pytest.mark.parametrize(
    ("script", "end", "cause", "warnings"),
    [
        ([403], "", "HTTP 403 Forbidden", 0),
        ([503] * 3, "", "HTTP 503", 2),
        (["garbled"] * 3, "", "the transfer broke off", 2),
        (["moved badly"], "", "HTTP 302", 0),
        ([], " b", "the URL is not valid", 0),
        ([], "ü", "the URL is not valid", 0),
        ([], "", "has sha256", 0),
    ],
)
def test_no_failure_shows_a_secret(server, tmp_path, caplog, script, end, cause, warnings):
    server.script, file = script, with_secrets(server.file.url + end, "0" * 64)
    with pytest.raises(LexmapError, match=f"{server.file.url}.*{cause}") as raised:
        fetch(file, tmp_path / "a.txt", WAITS)
    assert len(caplog.records) == warnings and raised.value.__context__ is None
    assert "SECRET" not in f"{traceback.format_exception(raised.value)} {caplog.text} {file!r}"


@pytest.mark.parametrize(
    "file",
    [
        {"url": "ftp://example.org/a?SECRET", "sha256": SHA256},
        {"url": "https://me:SECRET/x@example.org/a", "sha256": SHA256},
        "https://example.org/a?SECRET",
    ],
)
def test_a_url_that_is_refused_is_not_quoted(file):
    with pytest.raises(LexmapError, match="URL") as raised:
        Corpus.parse({"tsv": file})
    assert "SECRET" not in str(raised.value)


def test_a_local_url_is_copied_or_fails_at_once(tmp_path, monkeypatch):
    monkeypatch.delenv("LEXMAP_DATA_MIRROR", raising=False)
    monkeypatch.setattr("time.sleep", pytest.fail)
    file = Download(url=(tmp_path / "a b").as_uri(), sha256=SHA256)
    with pytest.raises(LexmapError, match=r"a%20b: No such file or directory$"):
        fetch(file, tmp_path / "copy")
    (tmp_path / "a b").write_bytes(CONTENT)
    fetch(file, tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == CONTENT
