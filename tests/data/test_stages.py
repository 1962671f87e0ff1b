"""From raw files to token ids and test sets, as the workflow goes."""

import gzip
from itertools import count

import numpy as np
import pytest
from data.samples import write, write_archive

from lexmap.data.corpus import read_pairs, write_pairs
from lexmap.data.encoded import EncodedCorpus, encode_corpus, learn_segmenters
from lexmap.data.filters import filter_corpus
from lexmap.data.parallel import map_chunks
from lexmap.data.sets import build_set
from lexmap.data.settings import Bpe, Corpus, EvaluationSet, Filters
from lexmap.records import read_examples, write_examples

RAW = [
    ("first line", "erste Zeile"),
    ("carriage\rreturn", "ohne alles"),
    ("nothing here", "Trenner\u2028dazwischen"),
    ("next\x85line", "Form\x0cFeed"),
    ("last line", "letzte Zeile"),
]
CLEAN = [(" ".join(source.split()), " ".join(target.split())) for source, target in RAW]


def saved(lines, ending="\n", start="", final=True):
    return (start + ending.join(lines) + ending * final).encode()


def stored(folder, container, name, content):
    if container in ("zip", "tgz"):
        archive = write_archive(folder / f"{name}.{container}", {name: content})
        return {"archive": archive, "member": name}
    return write(folder, name, gzip.compress(content) if container == "gzip" else content)


def decoded(folder, source, target):
    corpus = EncodedCorpus.open(folder)
    pairs = (corpus[i] for i in range(len(corpus)))
    return [(source.vocabulary.text(s), target.vocabulary.text(t)) for s, t in pairs]


@pytest.mark.parametrize("layout", ["sides", "tsv"])
@pytest.mark.parametrize("container", ["plain", "gzip", "zip", "tgz"])
@pytest.mark.parametrize("form", [{}, {"ending": "\r\n", "start": "\ufeff", "final": False}])
def test_odd_line_ends_give_the_same_pairs_at_every_stage(tmp_path, layout, container, form):
    if layout == "tsv":
        contents = {"tsv": saved(map("\t".join, RAW), **form)}
    else:
        sources, targets = zip(*RAW, strict=True)
        contents = {"source": saved(sources, **form), "target": saved(targets)}
    files = {key: stored(tmp_path, container, key, text) for key, text in contents.items()}
    train, corpus = tmp_path / "train.tsv", Corpus.parse(files)

    filter_corpus([corpus], [], Filters(), train)
    assert list(read_pairs(train)) == CLEAN
    assert len(train.read_text().splitlines()) == len(CLEAN)

    segmenters = learn_segmenters(train, Bpe(merges=20))
    encode_corpus(train, *segmenters, tmp_path / "encoded")
    assert decoded(tmp_path / "encoded", *segmenters) == CLEAN

    dictionary = write(tmp_path, "terms", saved(["first\terste", "last\tletzte"], **form))
    for terms, lines in (
        (None, range(1, 6)),
        ({"dictionary": dictionary, "skip_frequent": 0}, [1, 5]),
    ):
        settings = EvaluationSet.parse({"corpus": files, "terms": terms})
        write_examples(tmp_path / "set.jsonl", build_set("odd", settings, train))
        found = [(e.line, e.source, e.reference) for e in read_examples(tmp_path / "set.jsonl")]
        assert found == [(line, *CLEAN[line - 1]) for line in lines]


def test_segmenters_are_joint_or_each_sides_own(tmp_path):
    write_pairs(tmp_path / "train", [("dog dog", "Tür Tür")])
    for joint in (True, False):
        source, target = learn_segmenters(tmp_path / "train", Bpe(merges=20, joint=joint))
        assert ("▁Tür" in source.vocabulary.ids) == ("▁dog" in target.vocabulary.ids) == joint
        assert "▁dog" in source.vocabulary.ids and "▁Tür" in target.vocabulary.ids


def test_several_processes_encode_in_order_into_a_mapped_file(tmp_path):
    pairs = [(f"number {i}", f"第{i}个句子") for i in range(11_000)]
    write_pairs(tmp_path / "train", pairs)
    segmenters = learn_segmenters(tmp_path / "train", Bpe(merges=50), processes=2)
    assert segmenters[0].merges == learn_segmenters(tmp_path / "train", Bpe(merges=50))[0].merges
    encode_corpus(tmp_path / "train", *segmenters, tmp_path / "encoded", processes=2)
    assert decoded(tmp_path / "encoded", *segmenters) == pairs
    owner = EncodedCorpus.open(tmp_path / "encoded")[0][0]
    while not isinstance(owner, np.memmap):
        owner = owner.base
    assert owner.filename == tmp_path / "encoded/ids.int32"


@pytest.mark.parametrize("processes", [1, 2])
def test_workers_read_only_a_little_ahead(processes):
    endless = count()
    results = map_chunks(len, endless, processes)
    size = next(results)
    results.close()
    assert next(endless) <= (2 * processes + 1) * size
