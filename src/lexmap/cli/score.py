"""`lexmap score`."""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexmap.cli.glossary import add_glossary_options
from lexmap.errors import LexmapError
from lexmap.io.files import json_line

if TYPE_CHECKING:
    from lexmap.cli.score_inputs import Scoring, Texts
    from lexmap.metrics.comparison import Counts

_EXAMPLE = "example: lexmap score plain.de terms.de --input test.tsv --reference test.de"


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "score",
        help="score any system's output, and compare systems",
        description="Give term coverage, BLEU, chrF and a config's neural metrics, and list the "
        "missed terms. Each further output is tested against the first.",
        epilog=_EXAMPLE,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "outputs",
        nargs="*",
        metavar="OUTPUT",
        help="a translation a line, or translate's jsonl (default, or -: standard input)",
    )
    add("--reference", action="append", metavar="FILE", help="a reference translation a line")
    add("--input", metavar="FILE", help="the sources and their terms, as translate reads them")
    add("--input-format", choices=["tsv", "jsonl"], default="tsv", help="of --input (default: tsv)")
    add("--stem-mark", metavar="TEXT", help="tsv: a term that ends in this may take an ending")
    add("--encoding", metavar="NAME", help="of these files, unless UTF-8, UTF-16 or Windows-1252")
    add("--pair", metavar="SRC-TGT", help="the languages; the target's chooses BLEU's tokeniser")
    add("--config", metavar="FILE", help="also run the neural metrics under its key `metrics`")
    add("--device", help="for those: cpu, cuda, cuda:N or auto (default: the config's)")
    add("--resamples", type=int, metavar="N", help="of the paired bootstrap (default: 1000)")
    add("--seed", type=int, metavar="N", help="of the paired bootstrap (default: 1)")
    add(
        "--missed",
        type=_count_or_all,
        default=20,
        metavar="N",
        help="how many missed terms to list for each system, or all (default: 20)",
    )
    add(
        "--output-format",
        choices=["text", "json"],
        default="text",
        help="json is not rounded, and has every missed term (default: text)",
    )
    add_glossary_options(parser)
    parser.set_defaults(run=run)


def _count_or_all(text: str) -> int | None:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number or `all`, not {text!r}")
    return None if text == "all" else int(text)


def run(options: argparse.Namespace) -> int:
    # Imported here so that --help and mistakes in the options are answered at once.
    from lexmap.cli.score_inputs import read_scoring, read_texts
    from lexmap.cli.score_report import as_text, build_report
    from lexmap.metrics.comparison import check_draws, faults, surface_counts, term_counts

    scoring = read_scoring(options)
    texts = read_texts(options, scoring)
    for problem in texts.problems:
        print(f"lexmap: {problem}", file=sys.stderr)
    if len(texts.outputs) > 1:
        check_draws(len(texts.asked), scoring.bootstrap)

    counts = list(term_counts(texts.outputs, texts.terms))
    if options.glossary and not counts:
        print("lexmap: no term of the glossary is in the input", file=sys.stderr)
    if texts.references:
        counts += surface_counts(texts.outputs, texts.references, scoring.language)
    if scoring.metrics.enabled:
        counts += _neural_counts(scoring, texts)
    if not counts:
        raise LexmapError("nothing to score: give --reference, or terms by --input or --glossary")

    found = [faults(output, texts.terms) for output in texts.outputs]
    report = build_report(texts.names, len(texts.asked), counts, found, scoring.bootstrap)
    as_json = options.output_format == "json"
    lines = [json_line(report)] if as_json else as_text(report, options.missed)
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))
    sys.stdout.buffer.flush()
    return 1 if texts.problems else 0


def _neural_counts(scoring: "Scoring", texts: "Texts") -> Iterator["Counts"]:
    from lexmap.extras import require

    require("study", f"metrics.{scoring.metrics.enabled[0]}")

    from lexmap.metrics.neural.counts import neural_counts
    from lexmap.study.folder import project_root

    return neural_counts(
        texts.outputs,
        texts.examples(),
        scoring.metrics,
        scoring.recipes,
        device=scoring.device,
        cache=Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lexmap"),
        comet_requirements=project_root() / "envs/comet.txt",
    )
