from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lexmap.errors import LexmapError
from lexmap.io.config import read_config

TEXT = """study: mine
description: Für uns  # A comment.
pairs:
  en-de:
    train:
      - source: a.en
        target: a.de
seeds: [1, 2]
"""
EXPECTED = {
    "study": "mine",
    "description": "Für uns",
    "pairs": {"en-de": {"train": [{"source": "a.en", "target": "a.de"}]}},
    "seeds": [1, 2],
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_config(path)

    path = tmp_path_factory.mktemp("config") / "c.yaml"
    return read


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace("  ", "\t"),
        TEXT.replace(": ", ":\t"),
        TEXT.replace(" ", "\u00a0").replace("r\u00a0u", "r u"),
    ],
)
def test_a_config_as_people_save_it(read, content):
    assert read(content) == EXPECTED


def test_the_shipped_configs_read_as_yaml_does():
    paths = list((Path(__file__).parents[2] / "config").glob("*.yaml"))
    assert paths
    for path in paths:
        assert read_config(path) == yaml.safe_load(path.read_text())


WORDS = st.text("ab ü:#-'1", max_size=5)
VALUES = st.recursive(
    WORDS | st.integers() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(WORDS, VALUES, max_size=3), st.sampled_from(["utf-8", "utf-16"]))
def test_any_settings_come_back(read, settings, encoding):
    text = yaml.safe_dump(settings, allow_unicode=True, line_break="\r\n")
    assert read(text.encode(encoding)) == settings


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT + "study: other\n", "line 9: the key study is already on line 1"),
        (TEXT.replace("target", "source"), "line 7: the key source is already on line 6"),
        (TEXT.replace("2]", "2"), "line 8: not YAML .*flow sequence from line 8"),
        (TEXT.replace("      - ", "\t- "), "line 6: not YAML .*indent with spaces alone"),
        (TEXT.replace("    ", "\t"), "line 5: not YAML .*indent with spaces alone"),
        ("a:\n  b:\n\tc: 1\n", "line 3: not YAML .*indent with spaces alone"),
        ("a: *nothing\n", "line 1: not YAML .*undefined alias"),
        ("a: b\nc: \x07\n", "line 2: not YAML"),
        ("a: ä\nc: ".encode() + b"\xe4\n", r"line 2: invalid UTF-8 .*save it as UTF-8$"),
        ("study:mine\n", "line 1: expected settings .* a space after each colon"),
        ("# Nothing.\n", "line 1: expected settings .* it is empty"),
    ],
)
def test_a_fault_gets_one_line_with_its_place(read, content, message):
    with pytest.raises(LexmapError, match=rf"c\.yaml, {message}") as caught:
        read(content)
    assert "\n" not in str(caught.value)
