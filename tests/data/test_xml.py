"""WMT's XML and TMX as corpora."""

import lzma
import random
import tracemalloc
from xml.sax.saxutils import escape

import pytest
from data.samples import write, write_archive

from lexmap.data.corpus import read_corpus, read_translations
from lexmap.data.settings import Corpus
from lexmap.errors import LexmapError
from lexmap.io import elements

WMT = """<?xml version="1.0" encoding="utf-8"?>
<dataset id="news"><collection id="general">
<doc id="one" origlang="en">
 <src lang="en"><p><seg id="1">R&amp;D</seg><seg id="2">A door.</seg>
  <seg id="3">Left.</seg></p></src>
 <ref lang="de" translator="A"><p><seg id="1">F&amp;E</seg><seg id="2">Eine Tür.</seg></p></ref>
 <ref lang="de" translator="B"><p><seg id="2">Ein Tor.</seg><seg id="1"/></p></ref>
 <ref lang="fr" translator="C"><p><seg id="2">Une porte.</seg></p></ref>
 <hyp lang="de" system="ours"><p><seg id="1">Falsch</seg></p></hyp>
</doc>
<doc id="suite" testsuite="idioms">
 <src lang="en"><seg id="1">No.</seg></src>
 <ref lang="de" translator="A"><seg id="1">Nein.</seg></ref>
</doc>
<doc id="two" origlang="en">
 <src lang="en"><seg id="1">A dog.</seg></src>
 <ref lang="de" translator="B"><seg id="1">Ein Köter.</seg></ref>
 <ref lang="de" translator="A"><seg id="1">Ein Hund.</seg></ref>
</doc>
</collection></dataset>
"""
TMX = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en-US"><note>Ours</note></header><body>
<tu><tuv xml:lang="DE-de"><note>No text</note><seg>Eine Tür.</seg></tuv>
    <tuv xml:lang="en-US"><seg>A door.</seg></tuv></tu>
<tu><tuv xml:lang="en-US"><seg>Left.</seg></tuv><tuv xml:lang="fr"><seg>Laissé.</seg></tuv></tu>
<tu tuid="marked">
 <tuv lang="en"><seg><bpt i="1">&lt;a title="<sub>Tip</sub>"&gt;</bpt>Un<ept i="1">&lt;/a&gt;</ept
  >do <hi>all</hi><ph>&lt;img/&gt;</ph>.<ph>&lt;br/&gt;</ph>Now</seg></tuv>
 <tuv lang="de-DE"><seg>Zurück</seg></tuv><tuv lang="de-DE"><seg>Rückgängig</seg></tuv>
</tu>
</body></tmx>
"""
UNITS = [("A door.", "Eine Tür."), ("Undo all. Now", "Zurück", "Rückgängig")]


def read(folder, kind, content, pair="en-de", **settings):
    corpus = Corpus.parse({kind: write(folder, "file", content), **settings})
    return [row[1:] for row in read_translations(corpus, pair)]


def test_wmts_references_are_matched_by_id_and_keep_their_translators_order(tmp_path):
    assert read(tmp_path, "xml", WMT) == [
        ("R&D", "F&E"),
        ("A door.", "Eine Tür.", "Ein Tor."),
        ("A dog.", "Ein Hund.", "Ein Köter."),
    ]
    only = [("A door.", "Ein Tor."), ("A dog.", "Ein Köter.")]
    assert read(tmp_path, "xml", WMT, translators=["B"]) == only
    assert read(tmp_path, "xml", WMT, "en-fr") == [("A door.", "Une porte.")]
    first = read_corpus(Corpus(xml=write(tmp_path, "a", WMT), translators=["B", "A"]), "en-de")
    assert list(first) == [(1, "R&D", "F&E"), (2, *only[0]), (3, *only[1])]


def test_a_random_test_set_is_read_as_sacrebleu_reads_it(tmp_path):
    from sacrebleu.dataset.wmt_xml import WMTXMLDataset

    rng = random.Random(1)

    def segments(share):
        kept = [i for i in range(1, 9) if rng.random() < share]
        return "".join(
            f'<p><seg id="{i}">{escape("".join(rng.choices("aü<&語", k=40)))}</seg></p>'
            for i in kept
        )

    documents = (
        f'<doc id="{i}" origlang="en"><src lang="en">{segments(1)}</src>'
        + "".join(f'<ref lang="de" translator="{t}">{segments(0.7)}</ref>' for t in "AB")
        + "</doc>"
        for i in range(200)
    )
    found = read(tmp_path, "xml", f"<dataset>{''.join(documents)}</dataset>")
    theirs = WMTXMLDataset._unwrap_wmt21_or_later(str(tmp_path / "file"))
    rows = zip(theirs["src"], theirs["ref:A"], theirs["ref:B"], strict=True)
    assert found == [tuple(filter(None, row)) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        TMX,
        TMX.replace("\n", "\r\n").encode("utf-16"),
        TMX.replace("UTF-8", "mac-roman").encode("mac-roman"),
        "\n" + TMX.replace("<tmx ", '<tmx xmlns="http://www.lisa.org/tmx14" '),
        lzma.compress(TMX.encode()),
    ],
    ids=["plain", "UTF-16", "declared", "namespace", "xz"],
)
def test_a_translation_memory_gives_its_text_without_the_markup(tmp_path, content):
    assert read(tmp_path, "tmx", content) == UNITS


def test_the_pair_or_the_columns_pick_a_memorys_languages(tmp_path):
    assert read(tmp_path, "tmx", TMX, "fr-en") == [("Laissé.", "Left.")]
    swiss = TMX.replace('"de-DE"><seg>Rück', '"de-CH"><seg>Rück')
    with pytest.raises(LexmapError, match="unit marked: de-de and de-ch both fit de; name one"):
        read(tmp_path, "tmx", swiss)
    found = read(tmp_path, "tmx", swiss, columns=["en", "de-CH"])
    assert found == [("Undo all. Now", "Rückgängig")]


def test_the_members_of_an_archive_are_read_in_turn(tmp_path):
    archive = write_archive(tmp_path / "a.zip", {"1.tmx": TMX, "2.tmx": TMX})
    rows = read_translations(Corpus(tmx={"archive": archive, "member": "*.tmx"}), "en-de")
    assert list(rows) == [(i, *unit) for i, unit in enumerate(UNITS * 2, 1)]


@pytest.mark.parametrize(
    ("kind", "content", "settings", "message"),
    [
        ("xml", WMT, {"pair": "de-en"}, "file holds en-de, en-fr, not de-en"),
        ("xml", WMT, {"translators": ["A", "Z"]}, "has no translator Z; it names A, B"),
        ("xml", WMT.replace("ref", "hyp"), {}, "has no references"),
        ("xml", WMT.replace('"1"/>', '"7"/>'), {}, "document one: B has a segment 7, but"),
        ("xml", WMT.replace('"1"/>', '"2"/>'), {}, "document one: segment 2 comes twice"),
        ("xml", WMT.replace('"B"', '"A"'), {}, "document one: A has translated segment 2 twice"),
        ("xml", WMT.replace("R&amp;D", "R&D"), {}, "line 4: broken XML"),
        ("xml", TMX, {}, "<tmx> is not WMT's XML"),
        ("tmx", WMT, {}, "<dataset> is not TMX"),
        ("tmx", TMX[:-15], {}, "line 12: broken XML"),
        ("tmx", TMX.encode().replace(b"Left", b"\xff"), {}, "line 6: invalid UTF-8"),
        ("tmx", TMX, {"pair": "en-ja"}, "no unit in both en and ja; its languages are DE-de, "),
        ("tmx", TMX.replace('.dtd"', '.dtd" [<!ENTITY e "x">]'), {}, "line 2: XML entities"),
        ("tmx", "<tmx>" + "<a>" * 200, {}, "nested more than 100 deep"),
        ("tmx", TMX, {"columns": [1, 2]}, "the columns of tmx are languages"),
        ("tmx", TMX, {"translators": ["A"]}, "translators goes with xml"),
        ("xml", WMT, {"columns": ["en", "de"]}, "columns and header go with tsv"),
        ("tsv", TMX, {}, "this is TMX; name it as a corpus's `tmx`"),
        ("tsv", WMT, {}, "this is WMT's XML; name it as a corpus's `xml`"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_does_not_fit_is_refused_by_cause(tmp_path, kind, content, settings, message):
    with pytest.raises(LexmapError, match=message):
        read(tmp_path, kind, content, **settings)


def test_the_limit_is_on_an_entry_and_not_on_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(elements, "MAX_ENTRY", 20_000)
    head, unit, rest = TMX.partition("<tu>")
    many = head + "<tu><tuv lang='fr'><seg>Oui</seg></tuv></tu>" * 2000 + unit + rest
    assert read(tmp_path, "tmx", many) == UNITS
    with pytest.raises(LexmapError, match=r"line 6: .* the limit is 20,000 characters"):
        read(tmp_path, "tmx", TMX.replace("Left", "x" * 40_000))


def test_a_memory_on_one_line_is_not_held_whole(tmp_path):
    unit = (
        f"<tu><tuv lang='en'><seg>{'a ' * 1000}</seg></tuv><tuv lang='de'><seg>b</seg></tuv></tu>"
    )
    corpus = Corpus(tmx=write(tmp_path, "a", f"<tmx><body>{unit * 5000}</body></tmx>"))
    next(read_corpus(corpus, "en-de"))  # For what is loaded once.
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_corpus(corpus, "en-de")) == 5000
        assert tracemalloc.get_traced_memory()[1] < len(unit) * 5000 / 3
    finally:
        tracemalloc.stop()
