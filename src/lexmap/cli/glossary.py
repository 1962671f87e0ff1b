"""`lexmap glossary`, and the options that give another command a glossary."""

import argparse
import sys
from typing import TYPE_CHECKING

from lexmap.errors import LexmapError

if TYPE_CHECKING:
    from lexmap.glossary.glossary import Glossary
    from lexmap.io.dialect import Dialect
    from lexmap.io.header import Sides

_SHOWN = 10
_SIDE = "a language, a column's heading or its number (default: the pair's {} language)"
_SETTINGS = {
    "source": ("NAME", _SIDE.format("source")),
    "target": ("NAME", _SIDE.format("target")),
    "encoding": ("NAME", "the file's encoding, if it is not detected rightly"),
    "delimiter": ("CHAR", "what separates the columns, if the file leaves that open"),
    "sheet": ("NAME", "a sheet's name or number, if several hold terms"),
}
_ANY_CASE = "find source terms in any letter case"


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "glossary",
        help="show how a glossary is read",
        description="Show how a glossary is read: its shape, languages and columns, its required, "
        "forbidden and kept entries, and every row that is left out.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="a glossary, as for --glossary")
    add("--pair", metavar="SRC-TGT", help="the languages, such as en-de")
    for name, (metavar, text) in _SETTINGS.items():
        add(f"--glossary-{name}", f"--{name}", metavar=metavar, help=text)
    add("--glossary-ignore-case", "--ignore-case", action="store_true", help=_ANY_CASE)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from lexmap.glossary.summary import summarise

    sides, dialect = _settings(options, options.pair)
    if options.pair is not None and sides.pair is None:
        raise LexmapError(f"--pair must be like en-de, not {options.pair!r}")
    summary = summarise(options.file, sides, dialect, options.glossary_ignore_case)
    sys.stdout.buffer.write(f"{summary}\n".encode(errors="replace"))
    sys.stdout.buffer.flush()
    return 0


def add_glossary_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("glossary").add_argument
    add(
        "--glossary",
        metavar="FILE",
        action="append",
        help="terms to find in each source: CSV, TSV, XLSX, TBX, TMX, a list of terms to keep, "
        "or a dictionary from Wiktionary; may be given several times",
    )
    for name, (metavar, text) in _SETTINGS.items():
        add(f"--glossary-{name}", metavar=metavar, help=text)
    add("--glossary-ignore-case", action="store_true", help=_ANY_CASE)


def add_term_fit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--term-fit",
        choices=["exact", "natural"],
        help="natural: a term may be inflected, capitalised, in a compound or split "
        "(default: natural for a glossary's entries, and exact for a line's own terms)",
    )


def checked_pair(pair: str | None) -> tuple[str, str] | None:
    """The languages of `--pair`, if it is given."""
    from lexmap.io.languages import languages_of

    languages = languages_of(pair)
    if pair and not languages:
        raise LexmapError(f"--pair must be two languages, such as en-de, not {pair!r}")
    return languages


def _flag(name: str) -> str:
    return "--glossary-source and --glossary-target" if name == "columns" else f"--glossary-{name}"


def _settings(options: argparse.Namespace, pair: str | None) -> tuple["Sides", "Dialect"]:
    from lexmap.io.dialect import Dialect
    from lexmap.io.header import Sides
    from lexmap.io.languages import languages_of

    return Sides(options.glossary_source, options.glossary_target, languages_of(pair)), Dialect(
        options.glossary_encoding, options.glossary_delimiter, options.glossary_sheet, _flag
    )


def load_glossary(options: argparse.Namespace, pair: str | None = None) -> "Glossary | None":
    """`pair` is like `en-de`. Rows that are left out are named on standard error."""
    if not options.glossary:
        for name in [*_SETTINGS, "ignore_case"]:
            if getattr(options, f"glossary_{name}"):
                raise LexmapError(f"{_flag(name.replace('_', '-'))} needs --glossary")
        return None
    from lexmap.glossary.glossary import Glossary

    sides, dialect = _settings(options, pair)
    glossary = Glossary(options.glossary_ignore_case, options.term_fit or "natural")
    for path in options.glossary:
        glossary._read(path, sides, dialect)
    for message in glossary.skipped[:_SHOWN]:
        print(f"lexmap: {message}", file=sys.stderr)
    if (more := len(glossary.skipped) - _SHOWN) > 0:
        print(f"lexmap: {more:,} more rows of the glossary have faults", file=sys.stderr)
    return glossary
