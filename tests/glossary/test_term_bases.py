import io
import json
import os
import zipfile
from pathlib import Path

import pytest
from data.samples import need_mirror

from lexmap import Constraints, Glossary, LexmapError

TBX_2008 = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><text><body>
<termEntry id="c1">
  <langSet xml:lang="de-DE">
    <tig><term>Haustür</term></tig>
    <ntig><termGrp><term>Pforte</term>
      <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></termGrp></ntig>
  </langSet>
  <langSet xml:lang="EN"><tig><term>front
    <hi>door</hi></term></tig></langSet>
  <langSet xml:lang="fr"><tig><term>porte</term></tig></langSet>
</termEntry>
</body></text></martif>
"""
TBX_2019 = """<tbx type="TBX-IATE" xmlns="urn:iso:std:iso:30042:ed-2"><text><body>
<conceptEntry id="1"><langSec xml:lang="en"><termSec><term>front door</term></termSec></langSec>
<langSec xml:lang="de"><termSec><term>Haustür</term></termSec><termSec><term>Pforte</term>
<termNote type="administrativeStatus">supersededTerm-admn-sts</termNote></termSec></langSec>
</conceptEntry></body></text></tbx>"""
IATE_CSV = """E_ID|E_DOMAINS|L_CODE|T_TERM|T_TYPE|T_RELIABILITY|T_EVALUATION
1|building;housing|de|Haustür|Term|Reliable|
1|building;housing|de|Pforte|Term|Reliable|Deprecated
1|building;housing|en|front door|Term|Reliable|
2|zoology|en|dog|Term|Reliable|
"""
WIKTEXTRACT = [
    {"word": "dog", "lang_code": "en", "translations": [{"code": "de", "word": "Hund"}]},
    {"title": "Dog", "redirect": "dog"},
    {
        "word": "dog",
        "lang_code": "en",
        "senses": [{"translations": [{"code": "de", "word": "Rüde"}]}],
    },
    {
        "word": "falcon",
        "lang_code": "en",
        "translations": [
            {"lang_code": "cmn", "word": "獵鷹 /猎鹰"},
            {"code": "de", "word": "Falke"},
            {"code": "de", "note": "no word here"},
        ],
    },
]
JSONL = "".join(json.dumps(entry) + "\n" for entry in WIKTEXTRACT)
DICTIONARY = "# English :: German dictionary\nhat {n} (a covering) :: Hut {m}, Mütze {f}\n"
DSL = (
    '#NAME "Wiktionary English-German"\n#INDEX_LANGUAGE "English"\n\nhat\n'
    "\t[b]~[/b] [p]<n>[/p] [i](a covering)[/i]\n\t[m1]Hut [p]<m>[/p], \\[dated\\] Mütze[/m]\n"
)


def zipped(**members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        TBX_2008,
        "\n" + TBX_2008,
        TBX_2008.encode("utf-16"),
        TBX_2008.replace("UTF-8", "cp850").encode("cp850"),
        TBX_2019,
        zipped(export=TBX_2019),
        IATE_CSV,
    ],
)
def test_a_term_base_gives_the_pairs_terms_and_forbids_deprecated_ones(load, content):
    glossary = load(content, pair="en-de")
    assert glossary.constraints("a dog at the front door") == Constraints(["Haustür"], ["Pforte"])
    assert load(content, pair="de-en").constraints("die Pforte") == Constraints(["front door"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (TBX_2008, {}, "has the languages de, en, fr; name the two with source= and target="),
        (TBX_2019, {}, "has the languages de, en; name the two"),
        (TBX_2008, {"pair": "en-zh"}, "no entry from en to zh; its languages are de, en, fr"),
        (TBX_2008, {"pair": "en-de", "target": "de-AT"}, "no entry from en to de-AT"),
        (TBX_2008.replace("porte", "R&D"), {"pair": "en-de"}, "line 12: broken XML"),
        (TBX_2008[:-30], {"pair": "en-de"}, "line 13: broken XML"),
        ('<?xml version="1.0"?><xliff/>', {}, "<xliff> is not TBX or TMX"),
        (zipped(a="a,b", b="c,d"), {}, "holds 2 files"),
        (JSONL, {"pair": "de-zh"}, "no entry from de to zh"),
        (DICTIONARY, {"pair": "en-zh"}, "is from English to German, not from en to zh"),
        (DSL, {"pair": "en-zh"}, "is from English to German, not from en to zh"),
        (DSL.replace("Wiktionary", "Other"), {}, "only Wiktionary's can be read"),
    ],
)
def test_a_term_base_that_does_not_fit_is_refused(load, content, options, message):
    with pytest.raises(LexmapError, match=message):
        load(content, **options)


@pytest.mark.parametrize("value", ['SYSTEM "{}"', '"Tor"'])
def test_no_entity_is_expanded(load, tmp_path, value):
    (tmp_path / "other").write_text("Tor")
    doctype = f"<!DOCTYPE tbx [<!ENTITY e {value.format((tmp_path / 'other').as_uri())}>]>\n"
    with pytest.raises(LexmapError, match="line 1: XML entities are not read"):
        load(doctype + TBX_2019.replace("Haustür", "&e;"), pair="en-de")


def test_an_external_dtd_is_not_read(load, tmp_path):
    (tmp_path / "other").write_text('<!ENTITY e "Tor">')
    doctype = f'<!DOCTYPE tbx SYSTEM "{(tmp_path / "other").as_uri()}">\n'
    with pytest.raises(LexmapError, match=r"line 4: broken XML \(undefined entity"):
        load(doctype + TBX_2019.replace("Haustür", "&e;"), pair="en-de")


def test_wiktextract_in_both_directions(load):
    glossary = load(JSONL + '{"word": 1}\n{"word"\n', pair="en-de")
    assert glossary.constraints("a dog, a falcon") == Constraints([["Hund", "Rüde"], "Falke"])
    assert [message[:16] for message in glossary.skipped] == [
        "line 5: expected",
        "line 6: not JSON",
    ]
    assert load(JSONL, pair="en-zh").constraints("a falcon") == Constraints([["獵鷹", "猎鹰"]])
    assert load(JSONL, pair="de-en").constraints("ein Falke") == Constraints(["falcon"])


def test_a_wiktionary_dictionary_is_turned_to_fit_the_pair(load):
    assert load(DICTIONARY).constraints("a hat") == Constraints([["Hut", "Mütze"]])
    for options in ({"pair": "de-en"}, {"source": "German"}, {"source": 2, "target": 1}):
        assert load(DICTIONARY, **options).constraints("eine Mütze") == Constraints(["hat"])


@pytest.mark.parametrize(
    ("name", "sentence", "term"),
    [
        (
            "iatefullmini.tbx",
            "a competence of the Member States",
            "Zuständigkeit der Mitgliedstaaten",
        ),
        (
            "kaikki-en-en-extract.jsonl",
            "1 falcon",
            ("Falke", "Falknerei betreiben", "Beizjagd betreiben"),
        ),
    ],
)
def test_real_exports(name, sentence, term):
    need_mirror()
    path = next(Path(os.environ["LEXMAP_DATA_MIRROR"]).rglob(name), None)
    if path is None:
        pytest.skip(f"LEXMAP_DATA_MIRROR has no {name}")
    glossary = Glossary.load(path, pair="en-de")
    assert (glossary.constraints(sentence), glossary.skipped) == (Constraints([term]), [])


@pytest.mark.parametrize("pair", ["en-de", "de-en"])
def test_wiktionary_in_dsl_is_the_same_dictionary(load, pair):
    found, expected = (
        load(content, pair=pair).constraints("a hat, ein Hut")
        for content in (DSL.encode("utf-16"), DICTIONARY)
    )
    assert found == expected and found.require
