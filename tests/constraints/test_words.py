"""The search, `Hypothesis.terms` and coverage agree on what a word is, and on its spellings."""

import numpy as np
import pytest
import torch
from problems import lattice_of
from toy import SIZE

from lexmap import Constraints, Infeasible, Stem, Translator, decode
from lexmap.constraints.automaton import NEEDED, START, advance, build, state_info
from lexmap.constraints.spans import term_spans, with_terms
from lexmap.metrics.coverage import appears
from lexmap.metrics.forms import bans_of, required_of
from lexmap.models.folder import Model
from lexmap.models.settings import Architecture
from lexmap.records import Hypothesis
from lexmap.text.normalize import normalize
from lexmap.text.pieces import PieceSegmenter
from lexmap.text.vocabulary import SPECIAL_TOKENS, Vocabulary


def choosing(*outputs):
    """A lattice with a path for each output, and no other. The first is the likeliest."""
    pieces = [piece for output in outputs for piece in output.split()]
    tokens = ["<s>", "</s>", *dict.fromkeys(pieces)]
    words = np.eye(len(tokens))[[0, *map(tokens.index, pieces), 1]]
    links, first = np.eye(len(words), k=1), 1
    for rank, output in enumerate(outputs):
        last = first + len(output.split()) - 1
        links[0, first], links[last] = 0.01**rank, np.arange(len(words)) == len(words) - 1
        first = last + 1
    links[0] /= links[0].sum()
    return lattice_of(tokens, words, links)


def allows(output, constraints):
    try:
        return bool(decode(choosing(output), constraints))
    except Infeasible:
        return False


CASES = [
    # Signs and units beside digits
    ("€", "▁12 €", True),
    ("$", "▁$ 12", True),
    ("°C", "▁20 ° C", True),
    ("US$", "▁US $ 7", True),
    ("kWh", "▁3 k Wh", True),
    ("CHF", "▁CHF 40", True),
    ("Tag", "▁3 Tag", False),
    ("m", "▁3 m ²", False),
    (".", "▁Ende .", True),
    (".NET", "▁ASP . NET", False),
    # Hyphens and apostrophes
    ("Adresse", "▁E - Mail - Adresse", True),
    ("E-Mail", "▁E ‑ Mail", True),
    ("huile d'olive", "▁huile ▁d ’ olive", True),
    ("huile d’olive", "▁huile ▁d' olive", True),
    ("école", "▁l’ école", True),
    ("qu'", "▁qu ’ il", True),
    # Invisible characters, and widths
    ("کتاب", "▁کتاب \u200c خانه", False),
    ("خانه", "▁کتاب\u200c خانه", False),
    ("کتابخانه", "▁کتاب \u200c خانه", True),
    ("می\u200cروم", "▁می روم", True),
    ("रक्षा", "▁रक् \u200d षा", True),
    ("שלום רב", "▁שלום \u200f ▁\u200f ▁רב", True),
    ("tür", "▁Haus \u00ad tür", False),
    ("USB", "▁Ｕ ＳＢ 端子", True),
    # Korean
    ("프린터", "▁프린터 에서는", True),
    ("프린터", "▁프린터 입니다", True),
    ("저장", "▁저장 하세요", True),
    ("API", "▁API 를", True),
    ("메모", "▁메모 리를", False),
    ("키", "▁키 보드", False),
    ("사", "▁사 과", False),
    ("일", "▁파 일", False),
    # Japanese, Thai and Chinese
    ("ログ", "▁カタ ログ を 見る", False),
    ("ログ", "▁ログ を 見る", True),
    ("サーバー", "▁ファイル サーバー です", True),
    ("サーバ", "▁サーバ ー です", True),
    ("インストール", "▁アン インストール する", False),
    ("京都", "▁東 京都 に 住む", False),
    ("京都", "▁京都 へ 行く", True),
    ("หมา", "▁กฎ หมา ย", False),
    ("หมา", "▁ฉัน รัก หมา มาก", True),
]


@pytest.mark.parametrize(("term", "output", "expected"), CASES)
def test_a_required_term_a_ban_and_coverage_agree(term, output, expected):
    text = normalize("".join(output.split()).replace("▁", " "))
    assert appears(term, text) is expected
    assert allows(output, Constraints([term])) is expected
    if term != "京都" or expected:  # A ban in Chinese characters holds inside words too.
        assert allows(output, Constraints(forbid=[term])) is not expected


@pytest.mark.parametrize(
    ("ban", "output"), [("été", "▁é t e \u0301"), ("ガス", "▁カ \u3099 ス"), ("ガス", "▁ｶ ﾞ ｽ")]
)
def test_a_ban_holds_with_its_accents_apart(ban, output):
    found = decode(choosing(output, "▁oui"), Constraints(forbid=[ban]), beam=1)
    assert found[0].text == "oui"


def test_a_space_at_the_apostrophe_does_not_get_round_a_ban():
    lattice = choosing("▁l’ ▁eau", "▁l ▁'eau", "▁vin")
    assert [each.text for each in decode(lattice, Constraints(forbid=["l'eau"]))] == ["vin"]


@pytest.mark.parametrize(
    ("text", "banned"),
    [("c’est", True), ("c'\u200dest", True), ("ｃ'est", True), ("c’est\u200ca", False)],
)
def test_spellings_are_the_same_byte_by_byte(text, banned):
    texts = [b"", b"", *(bytes([byte]) for byte in range(256))]
    vocabulary = Vocabulary.written([str(i) for i in range(len(texts))], texts, bos=0, eos=1)
    automaton, state = build(Constraints(forbid=["c'est"]), vocabulary), START
    for byte in text.encode():
        state = state and advance(automaton, state, int(automaton.phrases.class_of[2 + byte]))
    assert (state_info(automaton)[state, NEEDED] > 0) == banned


@pytest.mark.parametrize(
    ("term", "output", "text", "form"),
    [
        ("l'eau", "▁de ▁l’ eau ▁ici", "de l'eau ici", "l'eau"),
        ("می\u200cروم", "▁من ▁می روم", "من می\u200cروم", "می\u200cروم"),
        (Stem("کتاب"), "▁کتاب \u200c ها", "کتاب\u200cها", "کتاب\u200cها"),
        ("❤\ufe0f", "▁❤ ▁a", "❤\ufe0f a", "❤\ufe0f"),
        ("❤\ufe0f", "▁❤ \ufe0f ▁a", "❤\ufe0f a", "❤\ufe0f"),
    ],
)
def test_a_required_term_comes_out_as_it_was_spelt(term, output, text, form):
    (found,) = decode(choosing(output + " ▁z"), Constraints(["z", term]))
    assert found.text == f"{text} z"
    assert [found.text[each.start : each.end] for each in found.terms] == ["z", form]


@pytest.mark.parametrize(
    ("constraints", "outputs"),
    [
        (Constraints(["ポート"]), ["▁サ ポート", "▁ポート"]),
        (Constraints(forbid=["서버"]), ["▁서버 를", "▁서비스 를"]),
        (Constraints(forbid=["หมา"]), ["▁รัก หมา", "▁รัก แมว"]),
    ],
)
def test_an_output_that_the_dictionary_rejects_is_replaced(constraints, outputs):
    (found,) = decode(choosing(*outputs), constraints, beam=1)
    assert found.tokens == outputs[1].split()


def test_a_translator_searches_again_too():
    """All but one of this model's words are the ban with a particle."""
    torch.manual_seed(0)
    pieces = PieceSegmenter([*SPECIAL_TOKENS, "▁a", *(f"▁메모{each}" for each in "를가는의도만")])
    model = Model.new("ar", Architecture(**SIZE), pieces, pieces, "en-ko")
    model.network.eval()
    (found,) = Translator(model).translate(["a"], [Constraints(forbid=["메모"])], beam=2, nbest=2)
    assert [set(each.tokens) for each in found] == [{"▁a"}] * 2


@pytest.mark.parametrize(
    ("ban", "output", "require", "banned"),
    [
        ("demain", "▁Demain ▁oui", [], True),
        ("d'abord", "▁Oui ! ▁« ▁D ’ abord", [], True),
        ("ilaç", "▁İ laç ▁burada", [], True),
        ("ışık", "▁Işık", [], True),
        ("essen", "▁Das ▁Essen", [], False),
        ("sie", "▁Sie ▁kommen", ["Sie"], False),
        ("Essen", "▁essen", [], False),
    ],
)
def test_a_ban_holds_with_the_capital_that_opens_a_sentence(ban, output, require, banned):
    constraints = Constraints(require, [ban])
    text = "".join(output.split()).replace("▁", " ").strip()
    assert appears(bans_of(constraints)[0], text) is banned
    if banned:
        found = decode(choosing(output, "▁non"), constraints, beam=1)
        assert found[0].text == "non"
    else:
        assert allows(output, constraints)


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("Ordner", "Wähle %1$sOrdner%2$s", True),
        ("Ordner", "<b>Ordner</b>", True),
        ("Ordner", "O&rdner öffnen", True),
        ("Ordner", "Siehe https://example.org/Ordner/neu", False),
        ("Ordner", "In {Ordner}", False),
        ("setup.ini", "Öffne setup.ini", True),
        ("setup", "Öffne setup.ini", False),
    ],
)
def test_protected_spans_hide_a_term_and_part_it_from_others(term, text, expected):
    assert appears(required_of(Constraints([term]))[0], text) is expected
    assert (term_spans(text, Constraints([term])) is not None) is expected
    kept = with_terms([Hypothesis(text, [], 0, 0)], Constraints(forbid=[term]), checked=True)
    assert bool(kept) is not expected


def test_a_stems_ending_stops_short_of_the_next_term():
    spans = term_spans("€uro", Constraints([Stem("€"), "uro"]))
    assert [each.form for each in spans] == ["€", "uro"]


def test_direction_marks_go_and_joiners_stay():
    marks = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u2062"
    assert normalize(f"{marks}a{marks}b {marks} c") == "ab c"
    spelling = "می\u200cروم 👩\u200d🔬 ❤\ufe0f"
    assert normalize(spelling) == spelling
