"""The options that give a command a glossary."""

import argparse
import sys
from typing import TYPE_CHECKING

from lexmap.errors import LexmapError

if TYPE_CHECKING:
    from lexmap.glossary.glossary import Glossary

_SHOWN = 10
_SIDE = "a language, a column's heading or its number (default: the model's {} language)"
_SETTINGS = {
    "source": ("NAME", _SIDE.format("source")),
    "target": ("NAME", _SIDE.format("target")),
    "encoding": ("NAME", "needed unless it is UTF-8, UTF-16 or Windows-1252"),
    "delimiter": ("CHAR", "what separates the columns, if the file leaves that open"),
    "sheet": ("NAME", "a sheet's name or number, if several hold terms"),
}


def add_glossary_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("glossary").add_argument
    add(
        "--glossary",
        metavar="FILE",
        action="append",
        help="terms to find in each source: CSV, TSV, XLSX, TBX, Wiktextract JSONL or a "
        "Wiktionary dictionary; may be given several times",
    )
    for name, (metavar, text) in _SETTINGS.items():
        add(f"--glossary-{name}", metavar=metavar, help=text)
    add("--glossary-ignore-case", action="store_true", help="find source terms in any letter case")


def _flag(name: str) -> str:
    return "--glossary-source and --glossary-target" if name == "columns" else f"--glossary-{name}"


def load_glossary(options: argparse.Namespace, pair: str | None = None) -> "Glossary | None":
    """`pair` is like `en-de`. Rows that are left out are named on standard error."""
    if not options.glossary:
        for name in [*_SETTINGS, "ignore_case"]:
            if getattr(options, f"glossary_{name}"):
                raise LexmapError(f"{_flag(name.replace('_', '-'))} needs --glossary")
        return None
    from lexmap.glossary.glossary import Glossary
    from lexmap.io.dialect import Dialect
    from lexmap.io.header import Sides
    from lexmap.io.languages import languages_of

    sides = Sides(options.glossary_source, options.glossary_target, languages_of(pair))
    dialect = Dialect(
        options.glossary_encoding, options.glossary_delimiter, options.glossary_sheet, _flag
    )
    glossary = Glossary(options.glossary_ignore_case)
    for path in options.glossary:
        glossary._read(path, sides, dialect)
    for message in glossary.skipped[:_SHOWN]:
        print(f"lexmap: {message}", file=sys.stderr)
    if (more := len(glossary.skipped) - _SHOWN) > 0:
        print(f"lexmap: {more:,} more rows of the glossary have faults", file=sys.stderr)
    return glossary
