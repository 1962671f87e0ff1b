"""Another tool's output file, as a system's n-best lists."""

import pytest

from lexmap.data.settings import Corpus
from lexmap.errors import LexmapError
from lexmap.records import Example, RunKey, read_run, write_examples
from lexmap.study.outside import import_outputs


def imported(folder, content):
    """The set has the second and the fourth of its corpus's four sentences."""
    (folder / "corpus.tsv").write_text("".join(f"source {i}\ttarget {i}\n" for i in range(4)))
    write_examples(folder / "set", [Example(line, "s", "r", []) for line in (2, 4)])
    (folder / "theirs").write_bytes(content)
    key, corpus = RunKey("test", "en-de", "theirs", 1, 1), Corpus(tsv=str(folder / "corpus.tsv"))
    import_outputs(key, folder / "theirs", folder / "set", corpus, [], folder / "lists")
    return [nbest.text for nbest in read_run(folder / "lists").lists]


@pytest.mark.parametrize(
    "content",
    [
        "die Tür\nvier".encode(),
        "die  Tu\u0308r \r\nvier\r\n\r\n".encode("utf-8-sig"),
        "die Tür\nvier\n".encode("utf-16"),
        "eins\ndie Tür\n\nvier\n".encode("cp1252"),
        "die Tür\nvier\n\n\n".encode(),
        b'{"text": "die T\\u00fcr", "error": null}\n{"text": "vier"}\n',
    ],
)
def test_a_line_for_each_sentence_of_the_set_or_of_its_corpus(tmp_path, content):
    assert imported(tmp_path, content) == ["die Tür", "vier"]


def test_an_empty_line_is_an_empty_output(tmp_path):
    assert imported(tmp_path, b"zwei\n\n") == ["zwei", ""]


@pytest.mark.parametrize("content", [b"", b"a\n", b"a\nb\nc\n", b"a\nb\nc\nd\ne\n"])
def test_any_other_number_of_lines_is_refused(tmp_path, content):
    with pytest.raises(LexmapError, match=r"theirs has \d lines.* 2 sentences, and its corpus 4"):
        imported(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("x\n\ny\nz\n", "xyz"),
        ("x\n?\ny\nz\n", "xyz"),
        ("x\ny\nz\n", "xyz"),
        ("x\ny\nz\n\n", "xyz"),
        ("x\n\ny\n\n", ["x", "y", ""]),
    ],
)
def test_a_blank_line_of_the_corpus_may_be_kept_or_left_out(tmp_path, content, texts):
    (tmp_path / "corpus").write_text("a\n\nb\nc\n")
    (tmp_path / "theirs").write_text(content)
    write_examples(tmp_path / "set", [Example(line, "s", "r", []) for line in (1, 3, 4)])
    corpus = Corpus(source=str(tmp_path / "corpus"), target=str(tmp_path / "corpus"))
    key = RunKey("test", "en-de", "theirs", 1, 1)
    import_outputs(key, tmp_path / "theirs", tmp_path / "set", corpus, [], tmp_path / "lists")
    assert [nbest.text for nbest in read_run(tmp_path / "lists").lists] == list(texts)
