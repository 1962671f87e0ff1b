"""A study's folder outside the checkout, and the installed workflow that it points at."""

from pathlib import Path

CONFIG = "config/config.yaml"
RECORD = ".lexmap.json"


def project_root() -> Path:
    """The folder that has the Snakefile, workflow/, envs/, config/, profiles/ and docs/.

    A wheel has a copy of them beside this file. An editable install has the checkout.
    Every study's Snakefile imports this function by name.
    """
    here = Path(__file__).resolve().parent
    return here / "project" if (here / "project").is_dir() else here.parents[3]
