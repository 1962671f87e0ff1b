"""`lexmap glossary`."""

import pytest
from saving import as_workbook

import lexmap
from lexmap.cli import main

TABLE = """Our terms
English;Czech;Status
# Places
river;řeka;
town;město;stem
town;díra;forbidden
Acme;;do not translate
sea;;
hill;kopec;möglich
"""
SHOWN = """shape: table with a header
encoding: Windows-1250
delimiter: ;
languages: en to cs
columns: source 1 'English'; target 2 'Czech'; marks 3 'Status'
required: 2
  river -> řeka
  town -> město (stem)
forbidden: 1
  town -> díra
kept: 1
  Acme
left out: 4
  terms, line 1: it is a title
  terms, line 3: it is a comment
  terms, line 8: 'sea' has no target
  terms, line 9: the status 'möglich' may be a ban; write `approved` or `forbidden`
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return (tmp_path / "terms").write_bytes


def test_the_command_and_its_twin_show_how_a_file_is_read(write, capsys):
    write(TABLE.encode("cp1250"))
    assert main(["glossary", "terms", "--pair", "en-cs"]) == 0
    assert capsys.readouterr() == (SHOWN, "")
    assert f"{lexmap.describe_glossary('terms', pair='en-cs')}\n" == SHOWN


def test_every_entry_is_counted_and_every_row_that_is_left_out_is_named(write):
    rows = [[f"a{i}", f"b{i}", "EN", ["DE", "FR"][i % 2]] for i in range(60)]
    write(as_workbook(Terms=[*rows, ["Acme", "Acme", "EN", "DE"]]))
    summary = lexmap.describe_glossary("terms", pair="en-de")
    assert (summary.shape, summary.sheet, summary.encoding) == ("DeepL", "Terms", None)
    assert summary.counts == {"required": 30, "forbidden": 0, "kept": 1}
    assert summary.first["required"] == [(f"a{i}", f"b{i}") for i in (0, 2, 4, 6, 8)]
    assert summary.left_out == [f"terms, line {n}: it is from EN to FR" for n in range(2, 61, 2)]


def test_a_term_base_of_two_languages_needs_no_pair(write):
    side = '<langSet xml:lang="{}"><tig><term>{}</term></tig></langSet>'.format
    entries = [side("de", "Hund") + side("en", "dog"), side("de", "Katze")]
    write(f"<martif>{''.join(f'<termEntry>{e}</termEntry>' for e in entries)}</martif>".encode())
    summary = lexmap.describe_glossary("terms")
    assert (summary.languages, summary.first["required"]) == (("de", "en"), [("Hund", "dog")])
    assert summary.left_out == ["terms, entry 2: 'Katze' has no target"]


@pytest.mark.parametrize("flag", ["--glossary-target", "--target"])
def test_a_refusal_names_the_option_that_settles_it(write, capsys, flag):
    write(b"English,Notes\ndog,an animal\n")
    assert main(["glossary", "terms", "--pair", "en-de"]) == 2
    assert "--glossary-target" in capsys.readouterr().err
    assert main(["glossary", "terms", "--pair", "en-de", flag, "Notes"]) == 0
    assert "dog -> an animal" in capsys.readouterr().out
    assert main(["glossary", "terms", "--pair", "german"]) == 2
