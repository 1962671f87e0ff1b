"""`lexmap translate`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexmap.cli.glossary import add_glossary_options, load_glossary
from lexmap.errors import LexmapError
from lexmap.io.files import json_line

if TYPE_CHECKING:
    from lexmap.search.settings import ModelKind, Search
    from lexmap.translate.decoders import Outcome

# Lines are sorted by length within so many batches, which saves padding.
_BATCHES_AT_ONCE = 8
_EXAMPLE = r"example: printf 'A dog runs.\tHund\n' | lexmap translate --model DIR"


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "translate",
        help="translate lines, enforcing their terms",
        description="Write one line for each line read. A line that fails is reported on standard "
        "error, the others are still translated, and the exit status is 1.",
        epilog=_EXAMPLE,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--model", required=True, help="a model folder, or a Hugging Face model's name or folder")
    add("--prefix", metavar="TEXT", help="Hugging Face: put this before each source")
    add("--source-language", metavar="CODE", help="Hugging Face: the tokenizer's code for it")
    add("--target-language", metavar="CODE", help="Hugging Face: the tokenizer's code for it")
    add("--input", metavar="FILE", help="read this file instead of standard input")
    add(
        "--input-format",
        choices=["tsv", "jsonl"],
        default="tsv",
        help="tsv (default): source<TAB>term<TAB>term; "
        'jsonl: {"source", "require", "forbid", "ordered"}',
    )
    add(
        "--output-format",
        choices=["text", "jsonl"],
        default="text",
        help='text (default): the best translation; jsonl: {"text", "hypotheses", "error"}',
    )
    add("--encoding", metavar="NAME", help="of the input, unless UTF-8, UTF-16 or Windows-1252")
    add("--stem-mark", metavar="TEXT", help="tsv: a term that ends in this may take an ending")
    add("--ordered", action="store_true", help="terms must come in the order listed")
    add(
        "--search",
        metavar="NAME",
        help="on a DAT: lexmap (default), viterbi, lookahead, greedy, sample; "
        "on a Transformer: gbs (default), dba, beam, greedy, sample",
    )
    add("--beam", type=_positive, metavar="K", help="beam size (default: 5, or N if that is more)")
    add("--nbest", type=_positive, default=1, metavar="N", help="hypotheses to list in jsonl")
    add(
        "--top-words",
        type=_positive,
        default=5,
        metavar="V",
        help="words that lexmap tries at each vertex (default: 5)",
    )
    add(
        "--length-exponent",
        type=float,
        default=1.0,
        metavar="X",
        help="rank by logprob / length^X (default: 1)",
    )
    add("--no-prune", action="store_true", help="run lexmap without its bound, which is slower")
    add("--rough", action="store_true", help="lexmap stops at its first full list, which is faster")
    add(
        "--no-stutter", action="store_true", help="bar a word or short phrase from following itself"
    )
    add(
        "--rescore-with", metavar="MODEL", help="rank the beam again with this Transformer's folder"
    )
    add(
        "--rescore-weight",
        type=float,
        default=0.5,
        metavar="W",
        help="that Transformer's share of the score (default: 0.5)",
    )
    add("--top-k", type=_positive, metavar="K", help="sample a Transformer's K best tokens only")
    add(
        "--top-p",
        type=float,
        default=1.0,
        metavar="P",
        help="sample a Transformer's best tokens up to this mass (default: 1)",
    )
    add("--seed", type=int, default=1, metavar="N", help="the seed of sample (default: 1)")
    add(
        "--batch-size",
        type=_positive,
        default=32,
        metavar="N",
        help="sentences in a batch (default: 32)",
    )
    add("--device", default="auto", help="cpu, cuda, cuda:N, or auto (default)")
    add_glossary_options(parser)
    parser.set_defaults(run=run)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def run(options: argparse.Namespace) -> int:
    _check(options)
    # Imported here so that --help and mistakes in the options are answered at once.
    from lexmap.cli.lines import Asked, InputFormat, as_json, read_input
    from lexmap.models.cpu import tune_process
    from lexmap.models.loading import load_model
    from lexmap.models.pretrained import Prompt
    from lexmap.translate.engine import translate_each
    from lexmap.translator import Rescorer

    tune_process()
    prompt = Prompt(**{key: getattr(options, key) for key in Prompt.model_fields})
    model = load_model(options.model, options.device, prompt)
    settings = _search(model.kind, options)
    rescorer = options.rescore_with and Rescorer(
        load_model(options.rescore_with, options.device), model, settings, options.rescore_weight
    )
    glossary = load_glossary(options, getattr(model, "pair", None) or _pair(options))
    name, status = "" if options.input is None else f"{options.input}, ", 0
    most = _BATCHES_AT_ONCE * options.batch_size
    for group in read_input(options.input, InputFormat.of(options), glossary, most):
        good = [line for line in group.values() if isinstance(line, Asked)]
        sources, terms = [line.source for line in good], [line.constraints for line in good]
        outcomes = translate_each(model, sources, terms, settings, options.batch_size)
        found = iter(rescorer(sources, outcomes) if rescorer else outcomes)
        for number, line in group.items():
            outcome = next(found) if isinstance(line, Asked) else line
            if isinstance(outcome, LexmapError):
                print(f"lexmap: {name}line {number}: {outcome}", file=sys.stderr)
                status = 1
            answer = _answer(outcome, options.nbest)
            if glossary is not None:
                answer["terms"] = as_json(line.constraints) if isinstance(line, Asked) else None
            text = answer["text"] if options.output_format == "text" else json_line(answer)
            sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
        sys.stdout.buffer.flush()
    return status


def _check(options: argparse.Namespace) -> None:
    """What can be refused before a model is loaded."""
    from lexmap.io.saved import Saved
    from lexmap.search.settings import MAX_BEAM

    if options.nbest > 1 and options.output_format == "text":
        raise LexmapError(
            "--nbest needs --output-format jsonl, as text has one line for each input"
        )
    if (beam := max(options.beam or 0, options.nbest)) > MAX_BEAM:
        raise LexmapError(f"a beam of {beam} is too wide; the limit is {MAX_BEAM}")
    Saved(options.encoding, option="--{}".format)
    for path in [options.input, *(options.glossary or [])]:
        try:
            Path(path or ".").stat()
        except OSError as error:
            raise LexmapError(f"{path}: {error.strerror}") from None


def _search(kind: "ModelKind", options: argparse.Namespace) -> "Search":
    from lexmap.search.settings import Search
    from lexmap.translator import beam_for

    return Search.of(
        kind,
        options.search,
        beam=beam_for(options.beam, options.nbest),
        top_words=options.top_words,
        length_exponent=options.length_exponent,
        prune=not options.no_prune,
        rough=options.rough,
        no_stutter=options.no_stutter,
        top_k=options.top_k,
        top_p=options.top_p,
        sample_seed=options.seed,
    )


def _pair(options: argparse.Namespace) -> str | None:
    """A Hugging Face model has no pair of its own."""
    from lexmap.io.languages import language

    codes = options.source_language, options.target_language
    return "-".join(map(language, codes)) if all(codes) else None


def _answer(outcome: "Outcome", nbest: int) -> dict[str, Any]:
    error, found = (str(outcome), []) if isinstance(outcome, LexmapError) else (None, outcome)
    hypotheses = [vars(hypothesis) for hypothesis in found[:nbest]]
    return {"text": found[0].text if found else "", "hypotheses": hypotheses, "error": error}
