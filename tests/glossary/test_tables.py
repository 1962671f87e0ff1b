import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from saving import WAYS, as_text, as_workbook

from lexmap import Constraints, LexmapError, Stem
from lexmap.glossary.entries import Reading, clean
from lexmap.glossary.formats import read_entries
from lexmap.io.dialect import Dialect
from lexmap.io.header import Sides
from lexmap.text.normalize import normalize

ROWS = [
    ["English", "German", "Status", "Note"],
    ["front door", "Haustür", "", 'not "Tor"; see also, gate'],
    ["dog", "Hund", "preferred", "two\nlines"],
    ["dog", "Welpe", "", ""],
    ["dog", "Köter", "Forbidden", ""],
    ["China", "China", "stem", ""],
]
SENTENCE = "A dog at a front door in China."
EXPECTED = Constraints([["Hund", "Welpe"], "Haustür", Stem("China")], ["Köter"])
DOG = Constraints(["Hund"])


@pytest.mark.parametrize("way", WAYS)
def test_a_glossary_as_people_save_it(load, way):
    rows = [[cell.replace("\n", " ") for cell in row] for row in ROWS] if "Mac" in way else ROWS
    glossary = load(WAYS[way](rows), pair="en-de")
    assert (glossary.constraints(SENTENCE), len(glossary), glossary.skipped) == (EXPECTED, 3, [])


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("dog,Hund\n", {}),
        ("# A comment, too\ndog\tHund\ta note: not forbidden\n", {}),
        ("1;dog;Hund\n2;cat;Katze\n", {}),
        ("cat,Katze\nit,es\nsource,Quelle\nGerman,Deutsch\ndog,Hund\n", {"pair": "en-de"}),
        ('cat, "Katze, die" \ndog , "Hund"\n', {}),
        ("Hund,dog\n", {"source": 2}),
        ("English,German\ndog,Hund\n", {"pair": "src-tgt"}),
        ("Deutsch,Français,English\nHund,chien,dog\n", {"pair": "en-de"}),
        ("de,fr,en\nHund,chien,dog\n", {"source": "English", "target": "deu"}),
        ("en,de-DE,de-AT\ndog,Hund,Wauwau\n", {"pair": "en-de", "target": "de-de"}),
        ("Ours,Note,Theirs\nHund,,dog\n", {"source": "theirs", "target": "OURS"}),
        ("Source (DE),Target (EN)\nHund,dog\n", {"pair": "en-de"}),
        ("Term,Reference,Translation\ndog,ISO 1,Hund\n", {}),
        ("dog;Hund;a, b, c\n", {"delimiter": ";"}),
        ("dog,Hund\n猫,Katze\n".encode("gbk"), {"encoding": "gbk"}),
        (as_workbook(a=[["cat", "Katze"]], b=[["dog", "Hund"]]), {"sheet": "B"}),
        (as_workbook([["cat", "Katze"]], [["dog", "Hund"]]), {"sheet": 2}),
    ],
)
def test_the_columns_are_found_or_named(load, content, options):
    glossary = load(content, **options)
    assert (glossary.constraints("a dog"), glossary.skipped) == (DOG, [])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("en,de,fr\ndog,Hund,chien\n", {}, "line 1: several columns fit.* source= and target="),
        ("en,fr\ndog,chien\n", {"pair": "en-de"}, r"line 1: no column fits the target \(de\)"),
        ("en,de-DE,de-AT\na,b,c\n", {"pair": "en-de"}, "several columns fit the target"),
        ("Domain,Ours,Theirs\nzoo,dog,Hund\n", {}, "which of 'Domain', 'Ours', 'Theirs'"),
        ("dog,Hund\n", {"source": "en"}, "no header names the column 'en'"),
        ("en,de\ndog,Hund\n", {"source": 9, "target": 2}, "line 2: 'Hund' has no source"),
        ("dog,Hund\n", {"source": 10**9}, "go up to column 2,000"),
        ("dog,Hund\n", {"source": 0}, "must name two columns, counted from 1"),
        ("dog;Hund, der\n", {}, "both `;` and `,` .* delimiter="),
        (
            b"a,\xe4\nb,\xf6\n",
            {"encoding": "utf-8"},
            "line 1: invalid UTF-8 .* encoding=; most rows",
        ),
        ("dog,Hund\n".encode("utf-16-le"), {}, "line 1: this is UTF-16"),
        (as_workbook(a=[["a", "b"]], b=[["c", "d"]]), {}, "sheets 'a', 'b'; name one with sheet="),
        (as_workbook(a=[["a", "b"]]), {"sheet": "c"}, "has no sheet 'c'; it has 'a'"),
        (as_workbook([["a", "b"]])[:300], {}, "damaged compressed data"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), {}, "cannot read this workbook"),
        (as_workbook([]), {}, "has no entries"),
        ("source,target\n", {}, "has no entries"),
        ("dog,\ncat,\n", {}, "line 1: 'dog' has no target; the file has no entry at all"),
    ],
)
def test_what_a_file_leaves_open_is_named_with_its_option(load, content, options, message):
    with pytest.raises(LexmapError, match=message):
        load(content, **options)


@pytest.mark.parametrize(
    ("content", "require", "forbid"),
    [
        ("dog,Hund | Welpe\n", [["Hund", "Welpe"]], []),
        ("hound|dog,Hund\n", ["Hund"], []),
        ("dog,Hund,stem\ndog,Köter,forbidden stem\n", [Stem("Hund")], [Stem("Köter")]),
        ("en,de,Forbidden?,Stem\ndog,Hund,no,x\ndog,Köter,TRUE,\n", [Stem("Hund")], ["Köter"]),
        ("en,de,Do not use\ndog,Hund,Köter|Töle\n", ["Hund"], ["Köter", "Töle"]),
        ("en,de,Usage\ndog,Hund,not forbidden\ndog,Töle,do not use\n", ["Hund"], ["Töle"]),
        ("en,de,status\n,Köter,forbidden\n", [], ["Köter"]),
        ("dog,Hund,avoid the plural\n", ["Hund"], []),
        (
            as_workbook([["en", "de", "forbidden"], ["dog", 747, False], ["dog", 1.5, True]]),
            ["747"],
            ["1.5"],
        ),
    ],
)
def test_alternatives_bans_and_stems(load, content, require, forbid):
    assert load(content).constraints("a dog") == Constraints(require, forbid)


def test_a_merged_source_belongs_to_each_of_its_rows(load):
    book, data = openpyxl.load_workbook(io.BytesIO(as_workbook(ROWS[2:4]))), io.BytesIO()
    book.active.merge_cells("A1:A2")
    book.save(data)
    assert load(data.getvalue()).constraints("dog") == Constraints([["Hund", "Welpe"]])


def test_a_bad_row_is_named_and_costs_no_other(load):
    rows = ["en,de,stem", "door,Tür", "cat", '"fox,Fuchs', "hen,Huhn,maybe", "cow,Kuh,,die"]
    rows += ["ant," + "a" * 251, *(f"w{i},W{i}" for i in range(5)), "dog,Hund"]
    glossary = load("\n".join(rows).encode() + b"\nb\xe4r,x\n")
    assert glossary.constraints("door cat fox hen cow ant dog") == Constraints(["Tür", "Hund"])
    causes = {
        3: "'cat' has no target",
        4: "a quotation mark opens a cell",
        5: "the column of stems takes yes or no",
        6: "found 4 columns, but the header has 3",
        7: "a term has 251 characters",
        14: "invalid UTF-8",
    }
    for message, (line, cause) in zip(glossary.skipped, causes.items(), strict=True):
        assert message.startswith(f"line {line}: {cause}")


TERMS = st.text("ab ü,;\"'\n狗", min_size=1, max_size=7).filter(
    lambda term: term.strip() and not {*",;"} & {*term.partition("\n")[2]}  # That would be a row.
)


@given(
    pairs=st.lists(st.tuples(TERMS, TERMS), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_csv_writes_is_read_back(pairs, delimiter, quoting, encoding):
    data = as_text([("en", "de"), *pairs], delimiter, "\r\n", quoting).encode(encoding)
    opener, faults = lambda: io.BufferedReader(io.BytesIO(data)), []
    found = [e[:2] for e in read_entries(opener, Reading("t", Sides(), Dialect(), faults.append))]
    assert (found, faults) == ([(normalize(s), normalize(t)) for s, t in pairs], [])


PIECES = ["en", "de", "dog", "stem", " :: ", "<?xml", "<tbx>", '{"word": ', "sep=", "PK\x03\x04"]
NOISE = st.lists(st.sampled_from([*PIECES, *',;\t|"#\n\r\0 {}[]']).map(str.encode) | st.binary())


@given(NOISE.map(b"".join))
def test_any_bytes_give_a_glossary_or_one_line(load, data):
    try:
        messages = load(data, pair="en-de").skipped
    except LexmapError as error:
        messages = [str(error)]
        assert "terms" in messages[0]
    assert not any("\n" in message for message in messages)


@given(st.text() | st.text("a e\u0308\u00a0\u00ad\u200b\u2060\ufeff\ufdd0\u3000"))
def test_the_fast_normal_form_is_the_normal_form(text):
    assert clean(text) == normalize(text)


@pytest.mark.parametrize(
    ("header", "status"),
    [
        ("", "do-not-use"),
        ("en,de,Status\n", "deprecatedTerm-admn-sts"),
        ("en,de,Status\n", "Not to be used"),
        ("en,de,Status\n", "nicht verwenden"),
    ],
)
def test_a_ban_is_one_however_its_words_are_joined(load, header, status):
    glossary = load(f"{header}dog,Hund,\ndog,Köter,{status}\n", pair="en-de")
    assert glossary.constraints("a dog") == Constraints(["Hund"], ["Köter"])


def test_an_entry_that_reads_like_a_header_loses_no_row(load):
    text = "dog,Hund\nreference,Quelle\ndoor,Tür\n"
    with pytest.raises(LexmapError, match=r"line 2: .* but line 1 above it looks like data"):
        load(text, pair="en-de")
    assert len(load(text, source=1, target=2)) == 3


@pytest.mark.parametrize(
    "rows",
    [
        ['cat,"Katze', "hen,Huhn", "cow,Kuh", 'fox,Fuchs"'],
        ['"cat,Katze', "hen,Huhn", "cow,Kuh", 'fox",Fuchs'],
        ['cat,Katze,"a pet', "hen,Huhn", "cow,Kuh,big", 'fox,Fuchs,20"'],
        ['cat, "Katze', "hen, Huhn", "cow, Kuh", 'fox, Fuchs"'],
    ],
)
def test_the_rows_between_two_stray_quotation_marks_count(load, rows):
    glossary = load("\n".join(["dog,Hund", *rows, "ant,Ameise"]))
    found = glossary.constraints("dog cat hen cow fox ant")
    assert found == Constraints(["Hund", "Huhn", "Kuh", "Ameise"])
    (message,) = glossary.skipped
    assert message.startswith("line 2: a quotation mark") and "to line 5" in message


def test_a_note_of_several_lines_is_no_rows(load):
    glossary = load('dog,Hund,"A pet,\nloyal, furry, and\n1,000 kinds"\n')
    assert (glossary.constraints("dog loyal"), glossary.skipped) == (DOG, [])
