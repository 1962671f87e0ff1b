import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmap.errors import LexmapError
from lexmap.text.normalize import normalize
from lexmap.text.segmenter import Segmenter
from lexmap.text.vocabulary import UNK, Vocabulary

CORPUS = [
    "Der Hund läuft über die Straße.",
    "Die Hunde laufen 25km/h, sagt AT&T.",
    "我们的狗喜欢跑步。",
    "ein ▁ Strich, „so“ – e\u0308 😀",
] * 3
ALPHABET = sorted({*"".join(CORPUS), *"<>/s@-[]'\t\u00a0\u2028\r"})


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter.learn(lambda: map(normalize, CORPUS), merges=200)


def pieces(segmenter, text):
    return [segmenter.vocabulary.tokens[i] for i in segmenter.encode(text)]


@pytest.mark.parametrize(
    "text",
    ["a@@ b", "R&D isn't [yet] e-mail", "AT&T km/h", "<s> </s> <unk>", "a▁b ▁ c", "狗 DNA狗。"],
)
def test_text_that_other_tools_mangle_comes_back_as_it_was(segmenter, text):
    ids = segmenter.encode(text)
    assert segmenter.vocabulary.text(ids) == text
    assert not set(ids) & set(segmenter.vocabulary.special)


@given(text=st.text(ALPHABET, max_size=30))
def test_any_text_of_known_characters_survives_a_round_trip(segmenter, text):
    normal = normalize(text)
    ids = segmenter.encode(normal)
    # Composing an accent can make a character that the corpus lacks.
    assert segmenter.vocabulary.text(ids) == normal or (UNK in ids and "\u0308" in text)


@given(st.text())
def test_normalising_is_idempotent_and_leaves_one_line(text):
    normal = normalize(text)
    assert normalize(normal) == normal == " ".join(normal.split())
    assert len(normal.splitlines()) <= 1


def test_pieces_stay_inside_words(segmenter):
    assert pieces(segmenter, "Hunde, 25km/h") == ["▁Hunde", ",", "▁25", "km", "/", "h"]
    assert pieces(segmenter, "我们的狗喜欢跑步。") == ["▁我们", "的", "狗", "喜欢", "跑步", "。"]


def test_the_number_of_merges_is_kept_to_and_learning_is_repeatable():
    first, second = (Segmenter.learn(lambda: CORPUS, merges=7) for _ in range(2))
    assert len(first.merges) == 7
    assert (first.merges, first.vocabulary.tokens) == (second.merges, second.vocabulary.tokens)


def test_an_unknown_character_is_unk(segmenter):
    assert pieces(segmenter, "Hund☃") == ["▁Hund", "<unk>"]


def test_a_saved_segmenter_cuts_alike_and_a_damaged_one_is_named(segmenter, tmp_path):
    path = tmp_path / "bpe.json"
    segmenter.save(path)
    assert Segmenter.load(path).encode(CORPUS[1]) == segmenter.encode(CORPUS[1])
    path.write_text('{"version": 1, "tokens": ["<s>", "</s>"], "merges": [["a", "b"]]}')
    with pytest.raises(LexmapError, match=r"bpe\.json: damaged"):
        Segmenter.load(path)


def test_a_vocabularys_style_is_told_from_its_tokens():
    assert Vocabulary(["<s>", "</s>", "Haus@@", "tür", "▁"]).text([2, 3, 4, 3]) == "Haustür ▁ tür"
    assert Vocabulary(["<s>", "</s>", "▁Haus", "tür"]).text([2, 3, 2]) == "Haustür Haus"
