"""`lexmap translate`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from lexmap.errors import LexmapError
from lexmap.files import decode_line, json_line

if TYPE_CHECKING:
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
    add("--ordered", action="store_true", help="terms must come in the order listed")
    add(
        "--search",
        metavar="NAME",
        help="on a DAT: lexmap (default), viterbi, lookahead, greedy; "
        "on a Transformer: gbs (default), dba, beam, greedy",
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
    add(
        "--batch-size",
        type=_positive,
        default=32,
        metavar="N",
        help="sentences in a batch (default: 32)",
    )
    add("--device", default="auto", help="cpu, cuda, cuda:N, or auto (default)")
    parser.set_defaults(run=run)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def run(options: argparse.Namespace) -> int:
    if options.nbest > 1 and options.output_format == "text":
        raise LexmapError(
            "--nbest needs --output-format jsonl, as text has one line for each input"
        )
    if options.input is None:
        return _translate(sys.stdin.buffer, "", options)
    try:
        file = Path(options.input).open("rb")  # noqa: SIM115
    except OSError as error:
        raise LexmapError(f"{options.input}: {error.strerror}") from None
    with file:
        return _translate(file, f"{options.input}, ", options)


def _translate(file: BinaryIO, name: str, options: argparse.Namespace) -> int:
    # Imported here so that --help and mistakes in the options are answered at once.
    from lexmap.cli.lines import parse_jsonl, parse_tsv, waiting_lines
    from lexmap.config.decoding import Search
    from lexmap.config.pretrained import Prompt
    from lexmap.models.cpu import tune_process
    from lexmap.models.loading import load_model
    from lexmap.translate.engine import translate_each
    from lexmap.translate.translator import beam_for

    tune_process()
    prompt = Prompt(**{key: getattr(options, key) for key in Prompt.model_fields})
    model = load_model(options.model, options.device, prompt)
    settings = Search.of(
        model.kind,
        options.search,
        beam=beam_for(options.beam, options.nbest),
        top_words=options.top_words,
        length_exponent=options.length_exponent,
        prune=not options.no_prune,
    )
    parse = parse_jsonl if options.input_format == "jsonl" else parse_tsv
    done, status = 0, 0
    for lines in waiting_lines(file.fileno(), _BATCHES_AT_ONCE * options.batch_size):
        outcomes: dict[int, Outcome] = {}
        parsed = {}
        for number, line in enumerate(lines, done + 1):
            try:
                parsed[number] = parse(decode_line(line), options.ordered)
            except LexmapError as error:
                outcomes[number] = error
        sources, terms = [s for s, _ in parsed.values()], [c for _, c in parsed.values()]
        found = translate_each(model, sources, terms, settings, options.batch_size)
        for number, outcome in sorted((outcomes | dict(zip(parsed, found, strict=True))).items()):
            if isinstance(outcome, LexmapError):
                print(f"lexmap: {name}line {number}: {outcome}", file=sys.stderr)
                status = 1
            sys.stdout.buffer.write(f"{_format(outcome, options)}\n".encode(errors="replace"))
        sys.stdout.buffer.flush()
        done += len(lines)
    return status


def _format(outcome: "Outcome", options: argparse.Namespace) -> str:
    error, found = (str(outcome), []) if isinstance(outcome, LexmapError) else (None, outcome)
    text = found[0].text if found else ""
    if options.output_format == "text":
        return text
    hypotheses = [vars(hypothesis) for hypothesis in found[: options.nbest]]
    return json_line({"text": text, "hypotheses": hypotheses, "error": error})
