"""A fairseq or DA-Transformer checkpoint as one of our models."""

import re
from pathlib import Path

from lexmap.errors import LexmapError
from lexmap.fairseq.architecture import architecture_of, prepends_bos
from lexmap.fairseq.checkpoint import Checkpoint, read_checkpoint
from lexmap.fairseq.dictionary import read_dictionary
from lexmap.fairseq.weights import load_weights
from lexmap.io.files import StrPath
from lexmap.models.dat.settings import DatArchitecture
from lexmap.models.folder import Model
from lexmap.text.moses import MosesSegmenter, conventions, read_codes
from lexmap.text.pieces import PieceSegmenter
from lexmap.text.vocabulary import SPECIAL_TOKENS


def import_model(
    path: StrPath,
    data_dir: StrPath,
    bpe_codes: tuple[StrPath, StrPath] | None = None,
    pair: str | None = None,
    upsample: int | None = None,
    **moses: bool,
) -> Model:
    """`bpe_codes` are the source's and the target's. `moses` overrules the dictionaries' signs."""
    checkpoint = read_checkpoint(path)
    try:
        settings = architecture_of(checkpoint, upsample)
    except LexmapError as error:
        raise LexmapError(f"{path}: {error}") from None
    languages = _languages(checkpoint, Path(data_dir), pair)

    segmenters: list[PieceSegmenter] = []
    for i, (side, language) in enumerate(zip(("encoder", "decoder"), languages, strict=True)):
        dictionary = Path(data_dir, f"dict.{language}.txt")
        tokens = read_dictionary(dictionary)
        rows = len(checkpoint.weights.get(f"{side}.embed_tokens.weight", tokens))
        if rows != len(tokens):
            raise LexmapError(
                f"{dictionary} makes {len(tokens)} tokens and the {side} has {rows}; "
                "give the folder of fairseq-preprocess that the model was trained on"
            )
        bos = side == "encoder" and prepends_bos(checkpoint.options)
        segmenter = PieceSegmenter(tokens, bos)
        if bpe_codes:
            if segmenter.vocabulary.marks_spaces:
                raise LexmapError(
                    f"{dictionary} holds SentencePiece pieces; leave out --bpe-codes, "
                    "and cut the source with spm_encode"
                )
            style = conventions(tokens[len(SPECIAL_TOKENS) :]) | moses
            codes = read_codes(bpe_codes[i])
            segmenter = MosesSegmenter(tokens, codes, language, prepend_bos=bos, **style)
        segmenters.append(segmenter)

    family = "dat" if isinstance(settings, DatArchitecture) else "ar"
    model = Model.new(family, settings, segmenters[0], segmenters[1], "-".join(languages))
    try:
        load_weights(model.network.eval(), checkpoint)
    except LexmapError as error:
        raise LexmapError(f"{path}: {error}") from None
    model.training = {
        "imported": {
            "from": "fairseq",
            "file": Path(path).name,
            "arch": checkpoint.options["arch"],
        },
        "parameters": sum(parameter.numel() for parameter in model.network.parameters()),
        "updates": checkpoint.updates,
        "seconds": round(checkpoint.seconds, 1),
    }
    return model


def _languages(checkpoint: Checkpoint, data_dir: Path, pair: str | None) -> list[str]:
    """As asked, as trained, or as fairseq-preprocess named its files."""
    if not data_dir.is_dir():
        raise LexmapError(f"there is no folder {data_dir}")
    trained = [checkpoint.options.get(f"{side}_lang") for side in ("source", "target")]
    if pair is None and all(trained):
        return list(map(str, trained))
    named = {file.name.split(".")[1] for file in data_dir.glob("*.*-*.*.idx")}
    pair = pair or (named.pop() if len(named) == 1 else None)
    if pair is None:
        raise LexmapError("the checkpoint does not name its languages; give --pair, such as en-de")
    if not re.fullmatch(r"\w+-\w+", pair):
        raise LexmapError(f"--pair must be like en-de, not {pair!r}")
    return pair.split("-")
