"""`lexmap translate` with glossaries, and with input as people save it."""

import json
import re
import shutil
import tracemalloc

import pytest
from oracle import satisfies
from saving import WAYS

import lexmap
from lexmap import Stem
from lexmap.cli import main
from lexmap.cli.lines import InputFormat, read_input

SOURCE = "The dog sees a cat."
ROWS = [
    ["English", "German", "Status"],
    ["dog", "Fußhund", ""],
    ["dog", "Zork", ""],
    ["cat", "Katze", "forbidden"],
]
JSONL = ["--output-format", "jsonl"]


@pytest.fixture
def run(trained, tmp_path, capfd):
    """The command, in this process: (status, lines of output, lines of standard error)."""

    def run(data, *options, glossary=None, kind="dat"):
        files = {"input": data} | ({"glossary": glossary} if glossary else {})
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        named = [word for name in files for word in (f"--{name}", str(tmp_path / name))]
        status = main(["translate", "--model", str(trained[kind]), *named, *options])
        output, errors = capfd.readouterr()
        return status, output.split("\n")[:-1], errors.replace(f"{tmp_path}/", "").splitlines()

    return run


@pytest.mark.parametrize("kind", ["ar", "dat"])
def test_a_glossarys_terms_are_enforced(run, kind):
    status, (line,), errors = run(SOURCE, *JSONL, glossary=WAYS["commas"](ROWS), kind=kind)
    answer, terms = json.loads(line), {"require": [["Fußhund", "Zork"]], "forbid": ["Katze"]}
    assert (status, errors, answer["terms"]) == (0, [], terms)
    assert satisfies(answer["text"], **terms)


def test_every_way_of_saving_a_glossary_gives_the_same_translation(run):
    clean = run(SOURCE, *JSONL, glossary=WAYS["commas"](ROWS))
    for way, save in WAYS.items():
        assert run(SOURCE, *JSONL, glossary=save(ROWS)) == clean, way


@pytest.mark.parametrize(
    "glossary",
    [
        "dog {n} (an animal) :: Zork {m}\n",
        '{"word": "dog", "lang_code": "en", "translations": [{"code": "de", "word": "Zork"}]}\n',
        '<martif><termEntry><langSet xml:lang="de"><tig><term>Zork</term></tig></langSet>'
        '<langSet xml:lang="en"><tig><term>dog</term></tig></langSet></termEntry></martif>',
    ],
)
def test_term_bases_take_their_languages_from_the_model(run, glossary):
    status, (line,), _ = run(SOURCE, glossary=glossary)
    assert status == 0 and satisfies(line, ["Zork"])


def test_a_lines_terms_and_several_glossaries_combine(run, tmp_path):
    (tmp_path / "more").write_text("cat,Quux\n")
    lines = f"{SOURCE}\tZork\n{SOURCE}\tdog|||Blub\n"
    options = ["--glossary", str(tmp_path / "more"), "--ordered"]
    _, (first, second), _ = run(lines, *options, glossary="dog,Zork\n")
    assert satisfies(first, ["Zork", "Quux"], ordered=True) and first.count("Zork") == 1
    assert satisfies(second, ["Blub", "Quux"], ordered=True) and "Zork" not in second


def test_a_glossarys_faults_cost_only_the_sentences_that_they_touch(run):
    glossary = "dog,Zork\nfox\ncat,Quux\ncat,Quux,forbidden\nbird,☃\n"
    status, lines, errors = run("A dog.\nA cat.\nA bird.\nA fox.\n", glossary=glossary)
    assert (status, [bool(line) for line in lines]) == (1, [True, False, True, True])
    assert "☃" in lines[2]
    assert errors == [
        "lexmap: glossary, line 2: expected a source and a target",
        "lexmap: glossary, line 4: 'Quux' is both required and forbidden for 'cat'",
        "lexmap: input, line 2: 'Quux' is both required and forbidden",
    ]


@pytest.mark.parametrize(
    ("glossary", "options"),
    [
        ("dog;Zork;a, b, c\ncat;Quux;d, e, f\n", ["--glossary-delimiter", ";"]),
        ("en,fr\ndog,Zork\n", ["--glossary-target", "fr"]),
        ("dog,Zork\n".encode("utf-16-le"), ["--glossary-encoding", "utf-16-le"]),
    ],
)
def test_an_ambiguous_glossary_names_the_option_that_settles_it(run, glossary, options):
    status, lines, (error,) = run(SOURCE, glossary=glossary)
    assert (status, lines) == (2, []) and options[0] in error
    assert satisfies(run(SOURCE, *options, glossary=glossary)[1][0], ["Zork"])


def test_each_input_can_ask_for_a_stem(run):
    def text(*arguments, **more):
        status, (line,), _ = run(*arguments, **more)
        assert status == 0
        return line

    row = json.dumps({"source": SOURCE, "require": [{"stem": "Hun"}], "forbid": ["Hun"]})
    assert re.search(r"\bHun\w", text(row, "--input-format", "jsonl"))
    stem = text(
        json.dumps({"source": SOURCE, "require": [{"stem": "Hun"}]}), "--input-format", "jsonl"
    )
    assert text(f"{SOURCE}\tHun*", "--stem-mark", "*") == stem
    assert text(SOURCE, glossary="dog,Hun,stem\n") == stem
    assert "Hun*" in text(f"{SOURCE}\tHun*")


def test_a_stem_is_read_as_one(tmp_path):
    (path := tmp_path / "input").write_text("a\tb|||Hun* \tKatze\n")
    (group,) = read_input(str(path), InputFormat(stem_mark="*"))
    assert group[1].constraints.require == (Stem("Hun"), "Katze")


def test_input_as_people_save_it(run):
    text = f'{SOURCE}\tFuß\r\n\t\t\r\n"The dog sees a ""cat""."\t Tür \t\r\n'
    clean = run(f'{SOURCE}\tFuß\n\nThe dog sees a "cat".\tTür\n')
    assert clean[0] == 0 and satisfies(clean[1][2], ["Tür"])
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert run(text.encode(encoding)) == clean
    assert run(text.encode("mac_roman"), "--encoding", "mac_roman") == clean
    assert run(text.replace("ü", "u\u0308").replace(" ", "\u00a0")) == clean


def test_a_line_past_a_limit_is_refused_and_costs_no_other(run):
    rows = ["a" * 1_000_001, "dog " * 600, SOURCE + "\tab" * 64, f"{SOURCE}\t{'a' * 251}", SOURCE]
    status, lines, errors = run("\n".join(rows))
    assert (status, [bool(line) for line in lines]) == (1, [False] * 4 + [True])
    limits = ["1,000,000 characters", "this model takes", "the limit is 63", "the limit is 250"]
    for number, (error, limit) in enumerate(zip(errors, limits, strict=True), 1):
        assert error.startswith(f"lexmap: input, line {number}: ") and limit in error


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (SOURCE, ["--beam", "1001", "--model", "nowhere"], "the limit is 1000"),
        (SOURCE, ["--glossary", "nowhere"], "nowhere: No such file"),
        (SOURCE, ["--glossary", "."], ".: Is a directory"),
        (SOURCE, ["--glossary-sheet", "2"], "--glossary-sheet needs --glossary"),
        (SOURCE, ["--encoding", "klingon"], "--encoding must name an encoding"),
        (SOURCE.encode("utf-16-le"), [], "input, line 1: this is UTF-16 or binary data"),
        (WAYS["XLSX"](ROWS), [], "input, line 1: this is a spreadsheet"),
    ],
    ids=range(7),
)
def test_what_cannot_run_gets_one_line(run, data, options, message):
    status, lines, (error,) = run(data, *options)
    assert (status, lines) == (2, []) and message in error


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.json", '{"version": 99}', "model.json: format version 99 is newer"),
        ("weights.safetensors", "cut", "weights.safetensors: cannot read the weights"),
    ],
)
def test_a_damaged_or_newer_model_gets_one_line(run, trained, tmp_path, name, content, message):
    folder = shutil.copytree(trained["dat"], tmp_path / "model")
    (folder / name).write_text(content)
    status, lines, (error,) = run(SOURCE, "--model", str(folder))
    assert (status, lines) == (2, []) and message in error


def test_a_key_that_comes_twice_is_not_dropped(run):
    row = '{"source": "a", "require": ["b"], "require": []}'
    assert run(row, "--input-format", "jsonl")[2] == [
        "lexmap: input, line 1: a key comes twice in this line"
    ]


def test_the_flags_of_sampling_and_stutter_reach_the_search(run, monkeypatch):
    seen = []

    def translate_each(decoder, sources, terms, batch_size):
        seen.append((decoder.search.name, decoder.options.model_dump(exclude_defaults=True)))
        return [[lexmap.Hypothesis("Hund", ["Hund"], 0, 0)] for _ in sources]

    monkeypatch.setattr("lexmap.translator.translate_each", translate_each)
    flags = "--search sample --top-k 7 --top-p 0.5 --seed 3"
    assert run(SOURCE, *flags.split(), kind="ar")[0] == 0
    assert run(SOURCE, "--no-stutter", kind="ar")[0] == 0
    assert [seen[0], seen[-1]] == [
        ("sample", {"top_k": 7, "top_p": 0.5, "sample_seed": 3}),
        ("gbs", {"no_stutter": True}),
    ]


@pytest.mark.parametrize("line", [b"a" * 5000 + b"\tb\n", b"a" * 5000], ids=["lines", "one line"])
def test_memory_stays_flat_on_a_long_input(tmp_path, line):
    (path := tmp_path / "input").write_bytes(line * 6000)
    tracemalloc.start()
    try:
        count = sum(map(len, read_input(str(path), InputFormat())))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == (line.count(b"\n") * 6000 or 1)
    assert peak < path.stat().st_size / 4
