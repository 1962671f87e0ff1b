"""What terminology tools export. Each input is made up, in the shape that the tool writes."""

import pytest
from saving import as_workbook

from lexmap import Constraints, LexmapError

SENTENCE = "A dog sleeps at Acme Cloud."
DOG, BAN = Constraints(["Hund"]), Constraints(["Hund"], ["Köter"])
KEEP = Constraints(["Hund", "Acme Cloud"])
ALL = Constraints(["Hund", "Acme Cloud"], ["Köter"])


def tbx(*entries):
    return f'<martif type="TBX"><text><body>{"".join(entries)}</body></text></martif>'


def entry(*parts, flags=""):
    return f'<termEntry weblate-flags="{flags}">{"".join(parts)}</termEntry>'


def lang(tag, *terms, mark=""):
    groups = (each if "<tig>" in each else term(each) for each in terms)
    return f'<langSet xml:lang="{tag}">{mark}{"".join(groups)}</langSet>'


def term(text, **notes):
    marks = "".join(f'<termNote type="{kind}">{value}</termNote>' for kind, value in notes.items())
    return f"<tig><term>{text}</term>{marks}</tig>"


HUND = entry(lang("en", "dog"), lang("de", "Hund"))
ACME, NO_NEED = lang("en", "Acme Cloud"), '<descrip type="Translation needed">No</descrip>'
PHRASE = [
    [
        "CID",
        "concept_note",
        "en",
        "forbidden",
        "usage",
        "de",
        "forbidden",
        "usage",
        "fr",
        "forbidden",
    ],
    ["k1", "", "hound", True, "", "Hun|d", False, "Avoid the dog.", "clebs", True],
    ["k2", "", "cat", False, "", "Katze", False, "", "", ""],
    ["k1", "", "dog", False, "", "Köter", True, "", "", ""],
    ["k3", "Do not translate", "Acme Cloud", False, "", "", "", "", "", ""],
]
EXPORTS = {
    "DeepL": ("dog,Hund,EN,DE\n", DOG),
    "DeepL, several pairs": ("dog,chien,EN,FR\ndog,Hund,en,de\ndog,Dogge,DE,EN\n", DOG),
    "DeepL, the other way": ("Hund\tdog\tDE\tEN-GB\nAcme Cloud\tAcme Cloud\tDE\tEN-GB\n", KEEP),
    "DeepL, some rows without": ("cat,Katze\nit,es,EN,DE\ndog,Hund,EN,DE\n", DOG),
    "short rows under languages": ("en,de,pos,description\ndog,Hund\n", DOG),
    "languages first": ("en,de,dog,Hund\nen,fr,dog,chien\n", DOG),
    "TICO-19": (
        "stringID,sourceLang,targetLang,pos,description,sourceString,targetString\n"
        "a1,en,de_XX,noun,a pet,dog,Hund\na1,en,es-419,noun,a pet,dog,perro\n",
        DOG,
    ),
    "language columns": (
        "Source language;Target language;Source;Target\nEnglish;German;dog;Hund\n"
        "English;French;dog;chien\n",
        DOG,
    ),
    "one language column": ("term,translation,locale\ndog,Hund,de\ndog,chien,fr\n", DOG),
    "terms under `language`": ("Source language,Target language,a,b\ndog,Hund,c,d\n", DOG),
    "Google's set": ("fr,en,de,pos,description\nchien,dog,Hund,noun,a pet\n", DOG),
    "Google's TMX": (
        '<tmx version="1.4"><body><tu><tuv xml:lang="en"><seg>dog</seg></tuv>'
        '<tuv xml:lang="de"><seg>Hund</seg></tuv></tu></body></tmx>',
        DOG,
    ),
    "Crowdin": (
        "Term [en],Status [en],Term [de],Status [de],Term [af],Status [af],Translatable\n"
        "dog,obsolete,Hund,preferred,brak,obsolete,yes\ndog,,Köter,NOT_RECOMMENDED,,,yes\n"
        "Acme Cloud,,,,,,no\n",
        ALL,
    ),
    "Crowdin, synonyms": (
        "Term [de],Status [de],Term [de],Status [de],Term [en]\nKöter,obsolete,Hund,draft,dog\n",
        BAN,
    ),
    "Crowdin, a region": (
        "Term [en],Term [de],Term [de-AT],Status [de],Status [de-AT]\ndog,Hund,Hunderl,,obsolete\n",
        DOG,
    ),
    "Crowdin's TBX": (tbx(HUND, entry('<descrip type="translatable">no</descrip>', ACME)), KEEP),
    "Weblate": (
        "location,source,target,id,fuzzy,context,translator_comments,developer_comments\n"
        ",dog,Hund,,False,,,\n,dog,Köter,,False,,Do not use. It is rude.,\n",
        BAN,
    ),
    "Weblate's flags": (
        'source,target,flags\ndog,Hund,"terminology, max-length:9"\n'
        'dog,Köter,"terminology, forbidden"\nAcme Cloud,,read-only\n',
        ALL,
    ),
    "Weblate's TBX": (
        tbx(
            entry(lang("en", "dog"), lang("de", "Hund"), flags="terminology"),
            entry(lang("en", "dog"), lang("de", "Köter"), flags="terminology, forbidden"),
            entry(ACME, lang("de", ""), flags="read-only"),
        ),
        ALL,
    ),
    "Weblate's ban on the source": (
        tbx(
            HUND,
            entry(lang("en", term("dog", administrativeStatus="forbidden")), lang("de", "Köter")),
        ),
        BAN,
    ),
    "Phrase TMS": (as_workbook(PHRASE), ALL),
    "Phrase TMS, few columns": ("CID,en,de,forbidden\n1,dog,Hund,FALSCH\n1,,Köter,WAHR\n", BAN),
    "Phrase's TBX": (
        tbx(
            entry(
                lang("en_us", term("dog", forbidden="true")),
                lang(
                    "de_de",
                    term("Hun|d", forbidden="false", status="New"),
                    term("Köter", forbidden="true"),
                ),
            )
        ),
        BAN,
    ),
    "Phrase's ban everywhere": (tbx(HUND, entry(lang("de", term("Köter", forbidden="true")))), BAN),
    "Phrase Strings": (
        "term,case sensitive,translatable,description,en,de\n"
        "dog,false,true,,dog,Hund\nAcme Cloud,true,false,,,\n",
        KEEP,
    ),
    "Lokalise": (
        "term;description;casesensitive;translatable;forbidden;de;de_description;fr\n"
        "dog;;no;yes;no;Hund;;\ndog;;no;yes;yes;Köter;;\nAcme Cloud;;yes;no;no;;;\n",
        ALL,
    ),
    "SUSE": (
        tbx(
            entry(
                '<descrip type="Entry status">Final (Publish)</descrip>',
                '<descrip type="Translation needed">Yes</descrip>',
                lang("en-us", "dog"),
                lang(
                    "de-de",
                    term("Hund", administrativeStatus="admitted", termType="fullForm"),
                    term("Köter", administrativeStatus="notRecommended"),
                ),
            ),
            entry(
                NO_NEED,
                lang("en-us", "Acme Cloud", term("sleeps", administrativeStatus="forbidden")),
            ),
        ),
        ALL,
    ),
    "TBX, a mark for one language": (
        tbx(
            entry(lang("en", "dog"), lang("de", "Hund"), lang("fr", "dog", mark=NO_NEED)),
            entry(lang("en", "dog"), lang("de", "Köter", mark="<note>Do not use</note>")),
        ),
        BAN,
    ),
    "TBX, a status before its term": (
        tbx(
            HUND,
            entry(
                lang("en", "dog"),
                lang("de", "<tig><termStatus>obsolete</termStatus><term>Köter</term></tig>"),
            ),
        ),
        BAN,
    ),
    "repeated marks": ("en,Status,de,Status\ndog,obsolete,Hund,\ndog,,Köter,obsolete\n", BAN),
    "marks first": ("Status,en,Status,de\nobsolete,dog,,Hund\n,dog,obsolete,Köter\n", BAN),
    "marks by role": (
        "Source,Target,Source status,Target status\ndog,Hund,obsolete,\ndog,Köter,,obsolete\n",
        BAN,
    ),
    "marks by language": (
        "English,German,German status,status_en\ndog,Hund,,obsolete\ndog,Köter,obsolete,\n",
        BAN,
    ),
    "bans in brackets": ("English,German (banned),German\ndog,Köter,Hund\n", BAN),
    "bans alone": ("English,German (banned)\ndog,Köter\n", Constraints([], ["Köter"])),
    "unknown headings": ("Ours,Theirs,Forbidden\ndog,Hund,no\ndog,Köter,yes\n", BAN),
    "allowed": ("en,de,Allowed\ndog,Hund,yes\ndog,Köter,no\n", BAN),
    "a ban without a source": (",Köter,forbidden\n", Constraints([], ["Köter"])),
    "a list of bans": ("Banned words\nKöter\n", Constraints([], ["Köter"])),
    "kept in the third cell": ("dog,Hund\nAcme Cloud,,do not translate\n", KEEP),
    "kept beside a note": ("dog,Hund,a pet\nAcme Cloud,,do not translate\n", KEEP),
    "kept in the second": ("dog,Hund\nAcme Cloud,DNT\n", KEEP),
    "kept by a column": ("en,de,Do not translate\ndog,Hund,\nAcme Cloud,Acme-Wolke,x\n", KEEP),
    "kept by a status": ("en,de,Status\ndog,Hund,\nAcme Cloud,,keep\n", KEEP),
}


@pytest.mark.parametrize("shape", EXPORTS)
def test_an_export_is_read_as_its_tool_means_it(load, shape):
    content, expected = EXPORTS[shape]
    glossary = load(content, pair="en-de")
    assert (glossary.constraints(SENTENCE), glossary.skipped) == (expected, [])


@pytest.mark.parametrize(
    "content",
    [
        "Acme Cloud\n",
        "Do not translate\nAcme Cloud\nAcme, Inc.\n",
        "# Names\nEnglish\n\nAcme Cloud\n",
        as_workbook([[], ["", "Term"], ["", "Acme Cloud"]]),
        "Acme Cloud,,do not translate\n",
        "English,Notes\nAcme Cloud,do not translate\n",
        "Term,Translatable\nAcme Cloud,no\n",
        tbx(entry(NO_NEED, ACME)),
    ],
)
@pytest.mark.parametrize("pair", ["en-de", None])
def test_a_file_may_hold_only_terms_to_keep(load, content, pair):
    glossary = load(content, pair=pair)
    found = glossary.constraints("Do not translate the Term Acme Cloud into English")
    assert (found, glossary.skipped) == (Constraints(["Acme Cloud"]), [])


@pytest.mark.parametrize(
    ("shape", "options", "sentence", "expected"),
    [
        ("DeepL", {}, "dog", ["Hund"]),
        ("DeepL", {"source": 1, "target": 2, "pair": "en-de"}, "dog", ["Hund"]),
        ("DeepL", {"source": 2, "target": 1, "pair": "de-en"}, "Hund", ["dog"]),
        ("DeepL, several pairs", {"source": "en", "target": "French"}, "dog", ["chien"]),
        ("TICO-19", {"pair": "en-de", "target": "es"}, "dog", ["perro"]),
        ("TICO-19", {"pair": "de-en"}, "Hund", ["dog"]),
        ("TICO-19", {"pair": "en-de", "source": "sourceString", "target": 7}, "dog", ["Hund"]),
    ],
)
def test_the_languages_in_a_row_go_with_the_options(load, shape, options, sentence, expected):
    assert load(EXPORTS[shape][0], **options).constraints(f"a {sentence}") == Constraints(expected)


def test_a_status_is_of_its_own_language_in_either_direction(load):
    found = load(as_workbook(PHRASE), pair="de-en", term_fit="exact").constraints("ein Köter")
    assert found == Constraints(["dog"], ["hound", "Hound"])
    found = load(EXPORTS["Crowdin, a region"][0], source="en", target="de-AT").constraints("dog")
    assert found == Constraints([], ["Hunderl"])


@pytest.mark.parametrize(
    ("content", "pair", "message"),
    [
        ("English,Notes\ndog,an animal\n", "en-de", r"no column fits the target \(de\).* target="),
        ("English,Notes\ndog,an animal\n", None, "no column fits the target"),
        ("English,What it is\ndog,an animal\n", "en-de", "no column fits the target"),
        ("Word,Notes\ndog,an animal\n", "en-de", "no column fits the target"),
        ("Term;Definition\ndog;an animal\n", "en-de", "no column fits the target"),
        ("Term [en],Description [en]\ndog,an animal\n", "en-de", "no column fits the target"),
        ("Kommentar,Deutsch\nein Tier,Hund\n", "en-de", "no column fits the source"),
        ("English,French (banned)\ndog,clebs\n", "en-de", "no column fits the target"),
        ("English,Right,Wrong\ndog,Hund,Köter\n", "en-de", "no column fits the target"),
        ("Hund,EN,DE\nKuh,EN,DE\nHuhn,EN,DE\n", "en-de", "no column fits the source"),
        ("dog,chien,EN,FR\n", "en-de", "no entry from en to de, only from EN to FR"),
        ("dog,Hund,EN,DE\ndog,chien,EN,FR\n", None, "from EN to DE, from EN to FR; name the two"),
        ("dog = Hund\ncat = Katze\n", "en-de", "line 1: .* reads like pairs.* delimiter="),
        ('msgid "dog"\nmsgstr "Hund"\n', "en-de", "gettext"),
        (
            tbx(entry(NO_NEED, ACME), entry(lang("en", "dog"), lang("fr", "chien"))),
            "en-de",
            "no entry",
        ),
        ("en,de" + ",a" * 2000, "en-de", "line 1: found 2,002 columns; the limit is 2,000"),
        ("|".join("a" * 101) + "," + "|".join("b" * 101), None, "line 1: 101 sources and 101"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_without_the_pairs_terms_is_refused(load, content, pair, message):
    with pytest.raises(LexmapError, match=message):
        load(content, pair=pair)


@pytest.mark.parametrize(
    ("row", "pair"), [("English,angielski", "en-pl"), ("term,Begriff", "en-de"), ("en,in", "es-en")]
)
def test_a_first_entry_may_be_a_word_that_heads_columns(load, row, pair):
    source, target = row.split(",")
    assert load(f"{row}\na,b\n", pair=pair).constraints(f"x {source}") == Constraints([target])


def with_status(place, status):
    if place == "TBX":
        return tbx(HUND, entry(lang("en", "dog"), lang("de", term("Köter", usageStatus=status))))
    return f'{place and f"en,de,{place}"}\ndog,Hund,\ndog,Köter,"{status}"\n'


@pytest.mark.parametrize("place", ["Status", "Usage", "Notes", "Tila", "", "TBX"])
@pytest.mark.parametrize(
    "status",
    [
        "Forbidden, not for menus",
        "no longer used",
        "NonTerm",
        "ne pas utiliser",
        "veraltet",
        "使用禁止",
    ],
)
def test_a_ban_is_one_wherever_it_stands(load, place, status):
    glossary = load(with_status(place, status), pair="en-de")
    assert (glossary.constraints("dog"), glossary.skipped) == (BAN, [])


@pytest.mark.parametrize(
    ("place", "status"),
    [("Status", "älä käytä"), ("Statut", "3"), ("TBX", "formerly approved"), ("Usage", "not here")],
)
def test_a_status_that_may_be_a_ban_requires_nothing(load, place, status):
    glossary = load(with_status(place, status), pair="en-de")
    (message,) = glossary.skipped
    assert glossary.constraints("dog") == DOG and f"the status {status!r} may be a ban" in message


@pytest.mark.parametrize(
    ("place", "status"),
    [
        ("Status", "Approved by Kim, 2024"),
        ("Status", "final (2024)"),
        ("Status", "no longer deprecated"),
        ("TBX", "standardizedTerm-admn-sts"),
        ("Type", "noun"),
        ("Usage", "for blocked accounts"),
        ("Notes", "Avoid: Töle"),
        ("Notes", "do not translate literally"),
        ("Definition", "Obsolete."),
        ("fr", "interdit"),
    ],
)
def test_other_words_leave_a_target_required(load, place, status):
    glossary = load(with_status(place, status), pair="en-de")
    assert (glossary.constraints("dog"), glossary.skipped) == (Constraints([["Hund", "Köter"]]), [])


def test_weblates_apostrophes_are_no_part_of_a_term(load):
    glossary = load("source,target,fuzzy\n'@home','@daheim',False\n")
    assert glossary.constraints("dog @home") == Constraints(["@daheim"])


def test_a_slip_in_a_language_cell_costs_only_its_row(load):
    glossary = load("dog,Hund,EN,DE\ncat,Katze,EN.,DE\nhen,Huhn,EN,DE\n", pair="en-de")
    assert glossary.constraints("dog cat hen") == Constraints(["Hund", "Huhn"])
    assert glossary.skipped == ["line 2: expected languages, but it is from EN. to DE"]


@pytest.mark.parametrize("pair", ["en-de", None])
@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("cat,Mieze,forbidden", Constraints([], ["Mieze"])),
        ("term,Wort,forbidden", Constraints([], ["Wort"])),
        ("IT,,do not translate", Constraints(["IT"])),
        ("IT,DNT", Constraints(["IT"])),
    ],
)
def test_a_first_row_with_a_mark_is_no_header(load, row, expected, pair):
    assert load(f"{row}\n", pair=pair).constraints("a cat, a term of IT") == expected


@pytest.mark.parametrize(
    "content",
    [
        "from,to,term,translation\nen,de,dog,Hund\nen,fr,dog,chien\n",
        "source,target,pair\ndog,Hund,en-de\ndog,chien,en-fr\n",
        "dog,Hund,de\ndog,chien,fr\n",
    ],
)
def test_rows_in_another_language_are_passed_over(load, content):
    assert load(content, pair="en-de").constraints("dog") == DOG


@pytest.mark.parametrize("language", ["id", "no"])
def test_a_column_of_row_numbers_is_not_indonesian_or_norwegian(load, language):
    header = f"{language},sourceLang,targetLang,sourceString,targetString"
    glossary = load(f"{header}\n1,en,{language}_XX,dog,Hund\n", pair=f"en-{language}")
    assert glossary.constraints("dog") == DOG


@pytest.mark.parametrize("status", ["in progress", "to be confirmed", "unprocessed", "n/a"])
def test_a_step_of_the_workflow_is_no_ban(load, status):
    glossary = load(f"en,de,Status\ndog,Hund,{status}\n", pair="en-de")
    assert (glossary.constraints("dog"), glossary.skipped) == (DOG, [])


@pytest.mark.parametrize(
    ("place", "status"),
    [("Usage", "avoid in titles"), ("Notes", "Rude - do not use"), ("Status", "Unapproved")],
)
def test_half_a_ban_is_named_and_not_enforced(load, place, status):
    glossary = load(with_status(place, status), pair="en-de")
    assert glossary.constraints("dog") == DOG and len(glossary.skipped) == 1


@pytest.mark.parametrize("between", [", ", ";", "\n", " / "])
def test_a_cell_may_list_several_bans(load, between):
    glossary = load(f'en,de,Do not use\ndog,Hund,"Köter{between}Töle"\n', pair="en-de")
    assert glossary.constraints("dog") == Constraints(["Hund"], ["Köter", "Töle"])


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("dog,Hund | Köter (veraltet)", BAN),
        ("dog (old),Hund (veraltet)", Constraints(["Hund (veraltet)"])),
        ('"sit, dog",Sitz,,"Platz, Köter"', Constraints(["Sitz"], ["Platz, Köter"])),
        ("dog,Hund,once Köter (deprecated)", DOG),
        ("dog,[DNT]", Constraints(["dog"])),
        ("dog (old),Keep in English.", Constraints(["dog (old)"])),
        ("dog,dog (do not translate)", Constraints(["dog"])),
        ("dog,,A brand. Do not translate.", Constraints(["dog"])),
    ],
)
def test_a_mark_is_told_from_the_term_beside_it(load, row, expected):
    glossary = load(f"en,de,Notes,Forbidden\n{row}\n", pair="en-de")
    assert (glossary.constraints("so sit, dog (old)"), glossary.skipped) == (expected, [])


@pytest.mark.parametrize("heading", ["Banned words (German)", "# forbidden", "Forbidden [de]"])
def test_a_list_of_bans_is_not_kept(load, heading):
    glossary = load(f"{heading}\nKöter\nTöle\n", pair="en-de")
    assert glossary.constraints("dog") == Constraints([], ["Köter", "Töle"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Term,Part of speech\ndog,noun\n", "no column fits the target"),
        ("EN,Example\ndog,The dog barks.\n", "no column fits the target"),
        ("Köter,forbidden\nTöle,forbidden\n", "the second column only says"),
    ],
)
def test_a_second_column_without_translations_is_refused(load, content, message):
    with pytest.raises(LexmapError, match=message):
        load(content, pair="en-de")


def test_a_comment_that_mentions_a_ban_heads_no_list_of_bans(load):
    glossary = load("# Product names, deprecated ones included\nAcme\n", pair="en-de")
    assert glossary.constraints("Acme") == Constraints(["Acme"])
