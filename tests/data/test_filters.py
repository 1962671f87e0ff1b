from itertools import permutations

import numpy as np
import pytest
from data.samples import write
from hypothesis import given
from hypothesis import strategies as st

from lexmap.data.corpus import read_pairs
from lexmap.data.duplicates import Seen
from lexmap.data.filters import filter_corpus
from lexmap.data.settings import Corpus, Filters
from lexmap.errors import LexmapError

FIRST = [
    ("one two", "eins zwei"),
    ("a b c d", "e f"),  # At both limits.
    ("", "leer"),
    ("\u200b ", "unsichtbar"),
    ("a b c d e", "f g h i j"),
    ("a b c d e", "a b c d e"),  # Too long before it is identical.
    ("这是一个长句子", "this is a sentence"),
    ("a b c", "d"),
    ("Berlin", "Berlin"),
    ("held source", "anders gesagt"),
    ("put differently", "geheimes  Ziel"),
]
SECOND = [("one  two ", "eins zwei"), ("one two", "ein paar"), ("你好", "hello")]


def corpus_of(folder, name, pairs):
    return Corpus(tsv=write(folder, name, "".join(f"{s}\t{t}\n" for s, t in pairs)))


def run(folder, corpora, processes=1, **settings):
    train = [corpus_of(folder, f"train{i}", pairs) for i, pairs in enumerate(corpora)]
    held = [corpus_of(folder, "held", [("held source", "geheimes Ziel")])]
    counts = filter_corpus(train, held, Filters(**settings), folder / "kept", processes)
    return counts, list(read_pairs(folder / "kept"))


def test_each_filter_counts_what_it_drops(tmp_path):
    counts, kept = run(tmp_path, [FIRST, SECOND], max_length=4, max_ratio=2)
    assert kept == [*FIRST[:2], *SECOND[1:]]
    dropped = {"empty": 2, "too_long": 3, "length_ratio": 1, "identical": 1, "held_out": 2}
    assert counts == {"read": 14, "kept": 4, "dropped": dropped | {"duplicate": 1}}


def test_duplicates_and_identical_sides_can_be_kept(tmp_path):
    pairs = [("a", "a"), ("a", "b"), ("a", "b")]
    assert run(tmp_path, [pairs], duplicates=False, identical=False)[1] == pairs


def test_nothing_left_is_an_error_with_the_reasons(tmp_path):
    with pytest.raises(LexmapError, match=r"no training pair is left \(empty: 1, identical: 2\)"):
        run(tmp_path, [[("a", "a"), ("b", ""), ("c", "c")]])
    assert not (tmp_path / "kept").exists()


def test_several_processes_keep_the_same_pairs_in_the_same_order(tmp_path):
    pairs = [(f"source {i * i % 9973}", "target") for i in range(15_000)]
    counts, kept = run(tmp_path, [pairs], processes=2)
    assert kept == list(dict.fromkeys(pairs))
    assert counts["dropped"]["duplicate"] == len(pairs) - len(kept)


@given(st.lists(st.lists(st.integers(0, 40) | st.integers(2**64 - 3, 2**64 - 1)), max_size=12))
def test_seen_acts_as_a_set(chunks):
    seen, plain = Seen(), set()
    for chunk in chunks:
        new = [i for i, key in enumerate(chunk) if key not in plain and key not in chunk[:i]]
        plain.update(chunk)
        assert seen.add(np.array(chunk, np.uint64)).tolist() == new


# One sentence and a fragment of it, in each script without spaces and in two with them.
SENTENCE = {
    "en": ("Please check your internet connection and try again.", "Please"),
    "ko": ("인터넷 연결을 확인하고 다시 시도하세요.", "인터넷"),
    "zh": ("请检查您的互联网连接，然后再试一次。", "请"),
    "ja": ("インターネット接続を確認して、もう一度やり直してください。", "もう"),
    "th": ("โปรดตรวจสอบการเชื่อมต่ออินเทอร์เน็ตของคุณแล้วลองอีกครั้ง", "โปรด"),
    "lo": ("ກະລຸນາກວດສອບການເຊື່ອມຕໍ່ອິນເຕີເນັດຂອງທ່ານແລ້ວລອງໃໝ່", "ກະລຸນາ"),
    "km": ("សូមពិនិត្យការតភ្ជាប់អ៊ីនធឺណិតរបស់អ្នក ហើយព្យាយាមម្តងទៀត។", "សូម"),
    "my": ("သင့်အင်တာနက်ချိတ်ဆက်မှုကို စစ်ဆေးပြီး ထပ်စမ်းကြည့်ပါ။", "သင့်"),
}


def test_between_any_two_scripts_translations_stay_and_misaligned_pairs_go(tmp_path):
    good, bad = [], []
    for (source, _), (target, fragment) in permutations(SENTENCE.values(), 2):
        good.append((source, target))
        bad += [(source, fragment), (source, " ".join([target] * 8))]
    counts, kept = run(tmp_path, [good, bad])
    assert kept == good
    assert counts["dropped"]["length_ratio"] == len(bad)


def test_a_thai_paragraph_is_not_too_long(tmp_path):
    pair = tuple(" ".join([SENTENCE[language][0]] * 20) for language in ("en", "th"))
    assert run(tmp_path, [[pair]])[1] == [pair]
