import pytest
from data.samples import pairs_of, write, write_archive

from lexmap.errors import LexmapError

SOURCE = """<srcset setid="news" srclang="any">
<doc sysid="ref" docid="one.1" genre="news" origlang="en">
<p>
<seg id="1">AT&T says 1 < 2 &amp; &quot;R&amp;D&quot; &#228; &amp;lt; &copy=1</seg>
<seg id="2"></seg>
</p>
</doc>
<DOC docid=two.2 sysid="ref">
<seg id=1>Two
lines</seg>
</DOC>
</srcset>
"""
REFERENCE = """<refset trglang="de" setid="news" srclang="any">
<doc sysid="ref" docid="one.1"><seg id="1">Eins</seg><seg id="2">Zwei</seg></doc>
<doc sysid="ref" docid="two.2"><seg id="1"> Drei </seg></doc>
</refset>
"""
PAIRS = [('AT&T says 1 < 2 & "R&D" ä &lt; &copy=1', "Eins"), ("", "Zwei"), ("Two lines", "Drei")]


def read(folder, source=SOURCE, reference=REFERENCE):
    return pairs_of(source=write(folder, "src.sgm", source), target=write(folder, "ref", reference))


def test_segments_are_read_from_an_archive_like_wmts(tmp_path):
    names = "test/newstest2017-ende-src.en.sgm", "test/newstest2017-ende-ref.de.sgm"
    archive = write_archive(tmp_path / "test.tgz", {names[0]: SOURCE, names[1]: REFERENCE})
    source, target = ({"archive": archive, "member": name} for name in names)
    assert pairs_of(source=source, target=target) == PAIRS


def test_one_side_may_be_plain_text(tmp_path):
    assert read(tmp_path, reference="Eins\nZwei\nDrei\n") == PAIRS


def test_declared_entities_stay_as_they_are(tmp_path):
    other = write(tmp_path, "other.txt", "from another file")
    declared = f'<!DOCTYPE refset [<!ENTITY x SYSTEM "file://{other}"><!ENTITY y "z">]>\n'
    reference = '<?xml version="1.0"?>\n' + declared + REFERENCE.replace("Eins", "&x; &y;")
    assert read(tmp_path, reference=reference)[0][1] == "&x; &y;"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("two.2", "three.3", r"has segment 1 of two.2 where .*ref has segment 1 of three.3"),
        ('<seg id="1"> Drei </seg>', "", "has segment 1 of two.2 where .*ref has nothing"),
        ("two.2", "one.1", "ref, line 3: segment 1 of one.1 comes twice; give each reference"),
        ("Eins</seg>", "Eins", "ref, line 2: this <seg> is not closed"),
        ('<seg id="2">', "", "ref, line 2: this </seg> closes nothing"),
        ("<refset", "<?xml?><html", "ref: this is markup, but not a <srcset> or <refset>"),
    ],
)
def test_a_reference_that_does_not_fit_is_refused(tmp_path, old, new, message):
    with pytest.raises(LexmapError, match=message):
        read(tmp_path, reference=REFERENCE.replace(old, new))
