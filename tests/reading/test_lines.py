import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmap.cli.lines import parse_tsv
from lexmap.errors import LexmapError
from lexmap.io.dialect import Dialect
from lexmap.io.lines import LineDecoder

LINE = st.text(st.characters(codec="utf-8", exclude_characters="\n\r\0\ufeff"), max_size=8)


def decode(data, step=1000, encoding=None, longest=None):
    decoder = LineDecoder(Dialect(encoding), longest)
    chunks = [data[i : i + step] for i in range(0, len(data), step)]
    return [line for chunk in [*chunks, b""] for line in decoder.feed(chunk)]


@given(
    lines=st.lists(LINE, max_size=6),
    encoding=st.sampled_from(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    step=st.integers(1, 9),
)
def test_lines_come_back_however_the_bytes_arrive(lines, encoding, ending, step):
    data = ("\ufeff" + "".join(line + ending for line in lines)).encode(encoding)
    assert decode(data, step) == lines


@given(lines=st.lists(LINE, max_size=4), noise=st.binary(max_size=9), step=st.integers(1, 30))
def test_a_line_of_noise_costs_no_other(lines, noise, step):
    around = "".join(f"{line}\n" for line in ["é", *lines]).encode()
    found = decode(around + b"\xff" + noise.replace(b"\n", b"") + b"\n" + around, step)
    assert "invalid UTF-8 (0xff at character 1)" in str(found.pop(len(lines) + 1))
    assert found == ["é", *lines] * 2


@pytest.mark.parametrize(
    "line",
    [
        "„Größe“ – äußerst",
        "à l’été, créée",
        "¿Qué? ¡Sí!",
        "ações",
        "5 µm, 20 °C, 3 m², 7 €",
        "Öl",
        "It’s a dog’s life.",
        "Acme®",
        "naïve",
    ],
)
def test_western_text_is_read_as_windows_1252(line):
    assert decode(f"plain\n{line}\n".encode("cp1252")) == ["plain", line]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("dog,狗\nhorse,马匹", "gbk"),
        ("machine learning,机器学习", "gbk"),
        ("dog,собака", "cp1251"),
        ("dog,いぬ", "shift_jis"),
        ("size,Größe\ndoor,Tür\ngirl,Mädchen", "cp850"),
        ("feeling,感覺\nhorse,馬匹", "big5"),
        ("stop,止まる", "shift_jis"),
        ("usual,olağandır\nwork,çalışma", "cp1254"),
        ("river,řeka\ntown,město", "cp1250"),
        ("bridge,most\nsnake,wąż", "cp1250"),
        ("apple,μήλο", "cp1253"),
    ],
)
def test_a_few_words_tell_their_code_page(text, encoding):
    assert decode(f"{text}\n".encode(encoding)) == text.split("\n")


@pytest.mark.parametrize(
    ("line", "encoding"), [("dog,狗", "gbk"), ("door,Tür", "mac_roman"), ("stop,止", "shift_jis")]
)
def test_one_letter_that_tells_nothing_is_read_in_the_named_encoding(line, encoding):
    assert decode(line.encode(encoding), 1, encoding) == [line]


def test_utf_8_is_never_read_as_a_code_page():
    fault, *lines = decode(b"T\xfcr\n" + "Öl\n机器\n".encode())
    assert "invalid UTF-8" in str(fault) and lines == ["Öl", "机器"]
    *lines, fault = decode("机器学习\n人工智能\n".encode("gbk") + "深度学习\n".encode())
    assert lines == ["机器学习", "人工智能"] and "this line is UTF-8" in str(fault)


def test_a_live_line_in_a_code_page_comes_at_once():
    decoder = LineDecoder(Dialect())
    assert [decoder.feed(line) for line in (b"a\n", b"T\xfcr\n")] == [["a"], ["Tür"]]


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
def test_other_western_code_pages_are_never_garbled_as_windows_1252(encoding):
    lines = ["Die Mädchen laufen über die große Straße.", "Fünf Männer öffnen die grüne Tür."]
    found = decode("\n".join([*lines, ""]).encode(encoding))
    assert found == lines


def test_cr_ends_lines_only_where_most_lines_end_in_it():
    assert decode(b"a\rb\r") == ["a", "b"]
    assert decode(b"a\rb\nc\rd") == ["a\rb", "c\rd"]
    assert decode(b"a\rb\rc\rd\ne\r\nf\n", step=10) == [*"abcdef"]
    assert decode(b"a\r\r\n" * 3) == ["a\r"] * 3


def test_a_live_line_with_a_cr_is_one_line_and_comes_at_once():
    assert LineDecoder(Dialect()).feed(b"a\rb\n") == ["a\rb"]


def test_a_line_past_the_limit_is_one_fault():
    first, fault, last = decode(b"a" * 10 + b"\n" + b"b" * 500 + b"\nc", step=7, longest=10)
    assert (first, last) == ("a" * 10, "c") and "the limit is 10 characters" in str(fault)


@pytest.mark.parametrize("encoding", ["klingon", "base64", ""])
def test_an_encoding_must_be_one(encoding):
    with pytest.raises(LexmapError, match="must name an encoding"):
        Dialect(encoding)


def test_an_input_line_loses_its_quotes_only_if_every_cell_has_them():
    assert parse_tsv('"A dog runs."\t"Hund"', False) == parse_tsv("A dog runs.\tHund", False)
    assert parse_tsv('"Run!"\tLauf', False).source == parse_tsv('"Run!"', False).source == '"Run!"'
