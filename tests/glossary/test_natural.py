"""A glossary of dictionary forms."""

import pytest

from lexmap import Constraints, Glossary, LexmapError, Natural, Stem

TERMS = """English,German,Status
file,Datei
file,File,forbidden
upload,hochladen
user setting,Benutzereinstellung
child,Kind
kubelet,Kubelet
system,Anlage
API,Schnittstelle
IT,EDV
Windows,Windows
SDK,SDK
May,Mai
Teams,Microsoft Teams
Apple,Apple
AW,Antwort
good,Ware
Dashboard,Übersicht
red,rot,stem
"""


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Two files, one File, all FILES.", {"files": "Datei", "File": "Datei", "FILES": "Datei"}),
        ("Uploading what was uploaded", {"Uploading": "hochladen", "uploaded": "hochladen"}),
        ("Open the User Settings.", {"User Settings": "Benutzereinstellung"}),
        ("the children of kubelets", {"children": "Kind", "kubelets": "Kubelet"}),
        ("Both APIs", {"APIs": "Schnittstelle"}),
        ("She filed it, and is filing a profile.", {}),
        ("systemd opens the windows", {}),
        ("Ask IT about Windows", {"IT": "EDV", "Windows": "Windows"}),
        ("Apples may be better for teams at AWS", {}),
        (
            "the goods on my dashboards in May",
            {"goods": "Ware", "dashboards": "Übersicht", "May": "Mai"},
        ),
        ("two SDKs", {"SDKs": ("SDKs", "SDK")}),
    ],
)
def test_a_source_is_found_in_any_form_but_not_as_another_word(load, sentence, expected):
    found = load(TERMS).constraints(sentence)
    assert dict(zip(found.sources, found.require, strict=True)) == expected
    assert [
        sentence[at:].startswith(s) for at, s in zip(found.places, found.sources, strict=True)
    ] == [True] * len(expected)


def test_entries_are_natural_but_names_and_stems_stay_as_they_are(load):
    found = load(TERMS).constraints("red files on Windows")
    assert list(map(type, [*found.require, *found.forbid])) == [Stem, Natural, str, Natural]
    assert found.language == "de"
    assert type(found.fitted("natural").require[2]) is str
    assert not load(TERMS, term_fit="exact").constraints("two files")
    with pytest.raises(LexmapError, match='term_fit must be "exact" or "natural"'):
        Glossary.load("terms.csv", term_fit="loose")


def test_each_word_of_a_phrase_may_be_inflected(load):
    glossary = load("intelligence artificielle,AI\n", pair="fr-en")
    assert glossary.constraints("les intelligences artificielles").require == ("AI",)


@pytest.mark.parametrize(
    "given", [Constraints(["Dateien"]), Constraints([Natural("Akte")], sources=["file"])]
)
def test_a_given_term_stands_in_for_the_entry_in_another_form(load, given):
    found = load(TERMS).constraints("two files", given)
    assert (found.require, found.sources) == (given.require, ("files",))
