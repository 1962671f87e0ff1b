"""The project's files that a study's folder gets, and where this install keeps them."""

from pathlib import Path

CONFIG = "config/config.yaml"
# These call the library, so they work only with the lexmap that they came with.
_WORKFLOW = ("Snakefile", "workflow", "envs")
_OTHERS = ("config", "profiles", "docs")


def project_root() -> Path:
    """A wheel has a copy of the project beside this file. An editable install has the checkout."""
    here = Path(__file__).resolve().parent
    return here / "project" if (here / "project").is_dir() else here.parents[3]


def is_workflow(name: str) -> bool:
    return name.partition("/")[0] in _WORKFLOW


def shipped_files() -> dict[str, bytes]:
    """By their path in a study. The commented starter takes the place of the demo's config."""
    root = project_root()
    files = {}
    for top in (*_WORKFLOW, *_OTHERS):
        for path in [root / top, *sorted((root / top).rglob("*"))]:
            name = path.relative_to(root)
            if path.is_file() and not any(p.startswith((".", "__pycache__")) for p in name.parts):
                files[name.as_posix()] = path.read_bytes()
    return files | {CONFIG: Path(__file__).with_name("starter.yaml").read_bytes()}
