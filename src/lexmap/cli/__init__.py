"""The `lexmap` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from lexmap.cli import glossary, importing, init, run, score, translate
from lexmap.errors import LexmapError


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0, 1 if some lines failed, or 2 if the command could not run at all."""
    parser = argparse.ArgumentParser(
        prog="lexmap",
        description="Translate with required terms, score translations, and run studies.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"lexmap {version('lexmap')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (translate, score, glossary, init, run, importing):
        command.register(commands)
    options, unknown = parser.parse_known_args(arguments)
    if "passed_on" in options:
        options.passed_on = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        return int(options.run(options))
    except LexmapError as error:
        print(f"lexmap: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # As with `| head`. Python would complain again while exiting.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
