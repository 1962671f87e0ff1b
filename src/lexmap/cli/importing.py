"""`lexmap import`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from lexmap.errors import LexmapError
from lexmap.registry import FAMILIES

_MOSES = {
    "escape": "the corpus had &amp; for &",
    "split_hyphens": "the corpus had @-@ for a hyphen inside a word",
    "lowercase": "the corpus was in lower case",
}


def register(commands: Any) -> None:
    toolkits = commands.add_parser(
        "import", help="convert another toolkit's model to a model folder", allow_abbrev=False
    ).add_subparsers(title="toolkits", metavar="TOOLKIT", required=True)
    parser = toolkits.add_parser(
        "fairseq",
        help="a fairseq Transformer or a DA-Transformer",
        description="Convert a checkpoint. This needs no fairseq, and runs no code from the file.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("checkpoint", metavar="CHECKPOINT")
    add("--data-dir", required=True, metavar="DIR", help="the folder with dict.LANGUAGE.txt")
    add("--out", required=True, metavar="DIR", help="the model folder to write")
    add(
        "--bpe-codes",
        action="append",
        metavar="FILE",
        help="merges of subword-nmt or fastBPE, so that the model takes raw text and not pieces; "
        "give it twice if the target has its own",
    )
    add("--pair", metavar="SRC-TGT", help="the languages (default: the checkpoint's)")
    add("--upsample", type=int, metavar="L", help="a DAT's graph scale (default: the checkpoint's)")
    for name, meaning in _MOSES.items():
        add(
            f"--{name.replace('_', '-')}",
            action=argparse.BooleanOptionalAction,
            help=f"{meaning} (default: as each dictionary suggests)",
        )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    codes, out = options.bpe_codes or [], Path(options.out)
    moses = {name: value for name in _MOSES if (value := getattr(options, name)) is not None}
    if len(codes) > 2:
        raise LexmapError("give --bpe-codes once, or once for the source and once for the target")
    if moses and not codes:
        raise LexmapError(f"--{next(iter(moses)).replace('_', '-')} needs --bpe-codes")

    from lexmap.fairseq.convert import import_model
    from lexmap.models.folder import FILES
    from lexmap.text.moses import MosesSegmenter

    # Saving replaces the whole folder.
    if out.exists() and not (out.is_dir() and all(file.name in FILES for file in out.iterdir())):
        raise LexmapError(f"{out} exists and holds more than a model; choose another --out")
    both = (codes[0], codes[-1]) if codes else None
    model = import_model(
        options.checkpoint, options.data_dir, both, options.pair, options.upsample, **moses
    )
    try:
        model.save(out.resolve())
    except OSError as error:
        raise LexmapError(f"cannot write {out}: {error.strerror}") from None

    kind = FAMILIES[model.family].label
    takes = "raw text" if codes else "text that is already in pieces"
    print(f"{out}: a {kind} for {model.pair}, which takes {takes}", file=sys.stderr)
    for side in (model.source, model.target):
        if isinstance(side, MosesSegmenter):
            flags = (f"--{'' if getattr(side, n) else 'no-'}{n.replace('_', '-')}" for n in _MOSES)
            print(f"  {side.language}: Moses tokens with", *flags, file=sys.stderr)
    return 0
