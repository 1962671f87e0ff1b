"""Writing the grammar's corpus or dictionary as the files that a study reads."""

from lexmap.data.corpus import write_pairs
from lexmap.data.settings import Synthetic
from lexmap.data.synthetic.grammar import dictionary_entries, sentence_pairs
from lexmap.io.files import StrPath


def write_synthetic(file: Synthetic, path: StrPath) -> None:
    is_corpus = file.synthetic == "corpus"
    write_pairs(path, sentence_pairs(file.rows, file.seed) if is_corpus else dictionary_entries())
