"""`lexmap run`: Snakemake, with what a study needs filled in."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from lexmap.errors import LexmapError

_EXAMPLES = """examples:
  lexmap run                        the study in this folder, on all cores
  lexmap run manuals -n             what it would run in the folder manuals
  lexmap run models --cores 2       stop after training
  lexmap run --profile slurm --configfile config/paper.yaml"""
_CONFIGS = (".yaml", ".yml", ".json")


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "run",
        help="run a study",
        usage="lexmap run [DIR] [TARGET ...] [SNAKEMAKE'S OPTIONS]",
        description="Run the study in DIR, or in this folder. All else goes to Snakemake, and its\n"
        "paths start from that folder. `snakemake --help` lists the options.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(run=run, passed_on=[])


def run(options: argparse.Namespace) -> NoReturn:
    from lexmap.extras import require
    from lexmap.study.folder import RECORD
    from lexmap.study.folder.layout import lay_out, read_record

    require("study", "running a study")
    words, folder = list(options.passed_on), Path()
    if words and any(Path(words[0], name).is_file() for name in ("Snakefile", RECORD)):
        folder = Path(words.pop(0))
    if read_record(folder)[0] == 1:
        print(*lay_out(folder).notes, sep="\n", file=sys.stderr, flush=True)
    if not (folder / "Snakefile").is_file():
        raise LexmapError(
            "there is no study here; name its folder, as in `lexmap run DIR`, "
            "or lay one out with `lexmap init DIR`"
        )
    os.chdir(folder)
    # Snakemake takes this process's place, so that it gets Ctrl-C and a scheduler's signals itself.
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(words)])


def snakemake_arguments(words: list[str]) -> list[str]:
    """The user's own words, between our defaults and the configs. Of two values the later wins."""
    from lexmap.io.config import read_config
    from lexmap.study.config.frozen import frozen
    from lexmap.study.folder import CONFIG

    peek = argparse.ArgumentParser(prog="lexmap run", usage=argparse.SUPPRESS, add_help=False)
    peek.add_argument("--configfile", "--configfiles", nargs="+", default=[CONFIG])
    peek.add_argument("--config", nargs="*")  # Or it would pass for a short --configfile.
    peek.add_argument("--profile", default=os.environ.get("SNAKEMAKE_PROFILE"))
    peek.add_argument("--workflow-profile", default=Path("profiles/default").is_dir())
    peek.add_argument("--jobs", "-j")
    given, _ = peek.parse_known_args(words)

    defaults = ["--rerun-incomplete"]
    if not given.jobs and {given.profile, given.workflow_profile} <= {None, False, "none"}:
        defaults.append("--cores=all")
    # Snakemake would take a target after --configfile for a further config.
    first, *rest = given.configfile
    targets = [word for word in rest if word.startswith("results/") or not word.endswith(_CONFIGS)]
    configs = [str(frozen(read_config(word))) for word in [first, *rest] if word not in targets]
    end = words.index("--") if "--" in words else len(words)
    return [*targets, *defaults, *words[:end], "--configfile", *configs, *words[end:]]
