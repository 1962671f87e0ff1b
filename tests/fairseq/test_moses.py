"""The rules hold on the final text of a model that learnt from Moses tokens."""

import re
import string

import pytest
import torch
from toy import SIZE

from lexmap import Constraints, Infeasible, Translator
from lexmap.models.dat.settings import DatArchitecture
from lexmap.models.folder import Model
from lexmap.models.settings import Architecture
from lexmap.records import Hypothesis
from lexmap.text.moses import MosesSegmenter, conventions, read_codes
from lexmap.text.pieces import PieceSegmenter
from lexmap.text.vocabulary import SPECIAL_TOKENS
from lexmap.translate.surface import final_hypotheses

CHARACTERS = string.ascii_letters + string.digits + ".,/-;&#@()中国人"
TOKENS = [
    *SPECIAL_TOKENS,
    *(f"{character}{mark}" for character in CHARACTERS.replace("&", "") for mark in ("", "@@")),
    *("&@@", "&amp;", "&quot;", "@-@", "Mail", "madeupword0000"),
]
CODES = ["#version: 0.2", "M a", "Ma i", "Mai l</w>", "@ -", "@- @</w>"]
CODES += ["& a", "&a m", "&am p", "&amp ;</w>"]


def model_of(settings=None, lowercase=False, segmenter=None):
    torch.manual_seed(0)
    segmenter = segmenter or MosesSegmenter(TOKENS, CODES, "de", True, True, lowercase)
    model = Model.new(
        "dat" if isinstance(settings, DatArchitecture) else "ar",
        settings or Architecture(**SIZE),
        segmenter,
        segmenter,
        "de-de",
    )
    model.network.eval()
    return model


@pytest.fixture(scope="module")
def model():
    return model_of()


@pytest.mark.parametrize(
    ("pieces", "terms", "text"),
    [
        ("A@@ T &amp; T , E @-@ Mail .", {}, "AT & T, E-Mail."),
        ("&quot; a &quot; &@@ #@@ 9@@ 1@@ ; b @-@ @-@ c", {}, '"a" [b--c'),
        ("A@@ T &amp; T , 5 km / h .", {"require": ["km/h", "AT&T"]}, "AT&T, 5 km/h."),
        ("a / b a / b", {"require": ["a/b", "a/b"]}, "a/b a/b"),
        ("a / b", {"require": ["a/b", "b"]}, None),
        ("b a / b", {"require": ["a/b", "b"], "ordered": True}, None),
        ("b a / b", {"require": ["a/b", "b"]}, "b a/b"),
        ("a / b", {"require": [["x", "a/b"]]}, "a/b"),
        ("ein . NET", {"require": [".NET"]}, "ein .NET"),
        ("a , b", {"require": ["a , b"]}, "a , b"),
        ("Haus tür", {"require": ["Haustür"]}, None),
        ("Haus@@ tür", {"require": ["tür"]}, None),
        ("&@@ amp@@ ;", {"require": ["amp"]}, None),
        ("E @-@ Mail", {"forbid": ["E-Mail"]}, "E -Mail"),
        ("E @-@ Mail", {"forbid": ["Mail"]}, None),
        ("中 国 人", {"require": ["国人"]}, "中国人"),
    ],
)
def test_detokenising_protects_terms(model, pieces, terms, text):
    found = final_hypotheses(model, [Hypothesis("", pieces.split(), -1, -1)], Constraints(**terms))
    assert [hypothesis.text for hypothesis in found] == ([text] if text else [])


def holds(text, term):
    before = "A-Za-z" if term == "km/h" else "A-Za-z0-9"  # A unit may follow a number.
    return re.search(rf"(?<![{before}]){re.escape(term)}(?![A-Za-z0-9])", text)


@pytest.mark.parametrize(
    "settings", [Architecture(**SIZE), DatArchitecture(**SIZE)], ids=["ar", "dat"]
)
def test_terms_and_bans_hold_whatever_the_model_prefers(settings):
    model = model_of(settings)
    cases = [
        Constraints(["AT&T", "km/h", "E-Mail"], ["a", "AT & T"]),
        Constraints(["[a]", "z.B.", "中国"], ["amp"], ordered=True),
        Constraints(["Mail", "AT&T"], ["E-Mail", "amp"]),
    ]
    found = Translator(model).translate(["A b."] * len(cases), cases, nbest=3)
    for terms, hypotheses in zip(cases, found, strict=True):
        assert hypotheses
        for text in (hypothesis.text for hypothesis in hypotheses):
            assert all(
                term in text if term == "中国" else holds(text, term) for term in terms.require
            )
            assert not any(holds(text, ban) for ban in terms.forbid)
            assert not re.search(r"&(amp|quot|#9\d);|@-@|madeupword", text)


def test_what_cannot_be_met_is_refused_in_the_users_words(model):
    with pytest.raises(Infeasible, match="cannot write '☃'"):
        Translator(model).translate(["a"], [Constraints(["☃"])], verbatim=True)
    with pytest.raises(Infeasible, match="'AT&T' is both required and forbidden"):
        Translator(model).translate(["a"], [Constraints(["AT&T"], ["AT&T"])])


def test_a_lower_case_model_gets_lower_case_terms():
    ((found,),) = Translator(model_of(lowercase=True)).translate(["A"], [Constraints(["Hund"])])
    assert holds(found.text, "hund")
    lower, terms = Translator(model_of(lowercase=True)), Constraints(["☃"])
    ((found,),) = lower.translate(["A {Name} a"], [terms])
    assert found.text.count("{Name}") == found.text.count("☃") == 1


@pytest.mark.parametrize("pieces", [["a", "b@@", "c"], ["▁a", "▁b", "c"]])
def test_padding_is_never_written_even_as_the_likeliest_token(pieces):
    segmenter = PieceSegmenter([*SPECIAL_TOKENS, *pieces, "madeupword0000"])
    model = model_of(Architecture(**SIZE, tie="none"), segmenter=segmenter)
    with torch.no_grad():
        model.network.decoder.norm.bias.fill_(1)
        model.network.output.weight[-1] = 1
    for search, terms in (("greedy", None), ("gbs", Constraints(["bc"]))):
        ((found,),) = Translator(model).translate([pieces[0]], [terms], search=search)
        assert set(found.tokens) <= set(pieces)
    assert "bc" in found.text.split()


def test_conventions_and_codes_are_worked_out(tmp_path):
    assert conventions(TOKENS[4:]) == {"escape": True, "split_hyphens": True, "lowercase": False}
    assert conventions(["a", '"']) == {"escape": False, "split_hyphens": False, "lowercase": True}
    (tmp_path / "codes").write_text("a b 12\nab c</w> 3\n")
    assert read_codes(tmp_path / "codes") == ["#version: 0.2", "a b", "ab c</w>"]
