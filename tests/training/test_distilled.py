from pathlib import Path

import pytest

import lexmap
from lexmap.data.corpus import write_pairs
from lexmap.errors import LexmapError
from lexmap.io.files import write_lines
from lexmap.training.distilled import distilled_pairs, shard_sources
from lexmap.training.teacher import translations

TEACHER = Path(__file__).parents[1] / "formats/v1/ar"
PAIRS = [(f"source {i}", f"reference {i}") for i in range(5)]


@pytest.fixture
def train(tmp_path):
    write_pairs(tmp_path / "train.tsv", PAIRS)
    return tmp_path / "train.tsv"


def shard_files(train, *shards):
    paths = [train.with_name(f"{i}.txt") for i in range(len(shards))]
    for i, (path, lines) in enumerate(zip(paths, shards, strict=True)):
        sources = shard_sources(train, i + 1, len(shards))
        write_lines(path, map("\t".join, zip(sources, lines, strict=True)))
    return paths


@pytest.mark.parametrize("count", [1, 2, 5, 7])
def test_any_number_of_shards_gives_the_same_corpus(train, count):
    shards = [map(str.upper, shard_sources(train, i + 1, count)) for i in range(count)]
    pairs = distilled_pairs(train, shard_files(train, *shards), keep_original=False)
    assert list(pairs) == [(source, source.upper()) for source, _ in PAIRS]


def test_an_untranslated_source_is_counted_and_keeps_only_its_original_pair(train, capsys):
    files = shard_files(train, ["a", "", "e"], ["b", "d"])
    assert [target for _, target in distilled_pairs(train, files, False)] == list("abde")
    assert "translated 4 of 5 sources" in capsys.readouterr().err
    kept = [target.removeprefix("reference ") for _, target in distilled_pairs(train, files, True)]
    assert kept == list("a0b12d3e4")


def test_a_translation_stays_with_its_source_when_the_corpus_changes(train):
    files = shard_files(train, "ace", "bd")
    write_pairs(train, PAIRS[:1:-1])
    taught = [(f"source {i}", text) for i, text in enumerate("abcde")]
    assert list(distilled_pairs(train, files, False)) == taught
    assert sorted(distilled_pairs(train, files, True)) == sorted(taught + PAIRS[2:])


def test_a_teacher_that_translated_nothing_is_refused(train):
    with pytest.raises(LexmapError, match="translated none of its 5 sources"):
        list(distilled_pairs(train, shard_files(train, [""] * 5), keep_original=True))


def test_the_teacher_streams_and_leaves_a_line_for_what_it_cannot_translate():
    ((best,),) = lexmap.Translator.load(TEACHER).translate(["A cat."], beam=2, search="beam")
    sources = iter(["long " * 600, "A cat.", *[""] * 1000])
    lines = translations(lexmap.Translator.load(TEACHER), sources, beam=2, batch_size=1)
    assert [next(lines) for _ in range(3)] == ["", best.text, ""]
    assert len(list(sources)) > 900
