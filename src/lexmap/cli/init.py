"""`lexmap init`."""

import argparse
import shlex
from pathlib import Path
from typing import Any


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "init",
        help="lay out a study in a folder, or update one after an upgrade",
        description="Write a Snakefile that runs the installed workflow, a commented config, the "
        "ready configs and the Slurm profile. No file that you wrote or edited is replaced.",
        allow_abbrev=False,
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="it may exist, and hold your data")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from lexmap.extras import install_command, missing
    from lexmap.study.folder import CONFIG, project_root
    from lexmap.study.folder.layout import lay_out

    folder = options.folder
    changes = lay_out(folder)
    count = len(changes.written) + len(changes.removed)
    if not changes.version:
        print(f"Laid out a study in {folder}.")
        print(
            f"Its config is {folder / CONFIG}{'' if CONFIG in changes.written else ', as before'}."
        )
    else:
        print(f"Updated {count} of the files in {folder}." if count else f"{folder} is up to date.")
    for note in changes.notes:
        print(note)
    print(f"The manual is in {project_root() / 'docs'}.")
    print(f"Every key of a config is in {project_root() / 'config/README.md'}.")
    if not (folder / "slurm/config.yaml").exists():
        print("There is no link named slurm, so for a cluster give --profile profiles/slurm.")
    if missing("study"):
        print(f"To run it, first install the extra: {install_command('study')}")
    print(f"Run it with: lexmap run {shlex.quote(str(folder))}")
    return 0
