"""Laying out a study, and updating it after an upgrade, without losing anything of the user's.

The record holds the checksum of each file as lexmap last offered it. That tells a file that the
user has edited from one that is merely old.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from lexmap.errors import LexmapError
from lexmap.io.files import check_version, read_json, replacing, write_json
from lexmap.study.folder.shipped import CONFIG, is_workflow, project_root, shipped_files

RECORD = ".lexmap.json"
RECORD_VERSION = 1
NEW = ".new"


@dataclass
class Changes:
    """`unmerged` are the user's files that have lexmap's version beside them, as NAME.new."""

    first: bool
    written: dict[str, bytes] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    unmerged: list[str] = field(default_factory=list)


def lay_out(folder: Path) -> Changes:
    """If anything is in the way, this stops before it has written a file."""
    if folder.resolve() == project_root():
        raise LexmapError(f"{folder} is lexmap's own checkout, where `lexmap run` works as it is")
    files = shipped_files()
    try:
        changes = _plan(folder, files)
        for name, content in changes.written.items():
            with replacing(folder / name) as scratch:
                scratch.write_bytes(content)
        for name in changes.removed:
            (folder / name).unlink()
        write_json(folder / RECORD, {"version": RECORD_VERSION, "files": _checksums(files)})
    except OSError as error:
        raise LexmapError(f"cannot lay out a study in {folder}: {error.strerror}") from None
    # Snakemake looks for `--profile slurm` here, and not in profiles/.
    with suppress(OSError):
        (folder / "slurm").symlink_to("profiles/slurm")
    changes.unmerged = [name for name in files if (folder / (name + NEW)).exists()]
    return changes


def _plan(folder: Path, files: dict[str, bytes]) -> Changes:
    recorded = _read_record(folder)
    changes = Changes(first=not recorded)
    for name, content in files.items():
        path, offered = folder / name, _checksum(content)
        for parent in path.parents:
            if os.path.lexists(parent) and not parent.is_dir():
                raise _in_the_way(parent)
        if not os.path.lexists(path):
            changes.written[name] = content
        elif not path.is_file():
            raise _in_the_way(path)
        elif name == CONFIG or offered in (recorded.get(name), _checksum(path.read_bytes())):
            continue
        elif _is_ours(path, recorded.get(name)):
            changes.written[name] = content
        elif is_workflow(name) and changes.first:
            raise _in_the_way(path)
        else:
            beside = folder / (name + NEW)
            if os.path.lexists(beside) and not _is_ours(beside, recorded.get(name), offered):
                raise _in_the_way(beside)
            changes.written[name + NEW] = content
    changes.removed = [
        name for name in recorded if name not in files and _is_ours(folder / name, recorded[name])
    ]
    return changes


def check_current(folder: Path) -> None:
    """Refuse a workflow that another lexmap laid out. A checkout has no record, and passes."""
    recorded = _read_record(folder)
    if not recorded:
        return
    offered = _checksums(shipped_files())
    for name in filter(is_workflow, offered | recorded):
        if recorded.get(name) != offered.get(name):
            raise LexmapError(
                f"this study's workflow is from another lexmap; `lexmap init {folder}` updates it, "
                "and keeps your config, edits and results"
            )
        if (folder / (name + NEW)).exists():
            raise LexmapError(
                f"{folder / name} has your edits and {NEW} beside it has lexmap's; "
                f"merge them, and delete {folder / name}{NEW}"
            )


def _read_record(folder: Path) -> dict[str, str]:
    path = folder / RECORD
    if not path.exists():
        return {}
    stored = read_json(path)
    check_version(
        stored.get("version") if isinstance(stored, dict) else None, RECORD_VERSION, str(path)
    )
    files = stored.get("files")
    if not isinstance(files, dict) or any(
        name.startswith("/") or ".." in PurePosixPath(name).parts for name in files
    ):
        raise LexmapError(f"{path}: damaged; delete it, and run `lexmap init {folder}`")
    return files


def _in_the_way(path: Path) -> LexmapError:
    return LexmapError(f"{path} is in the way, and is not lexmap's; move it, or use another folder")


def _is_ours(path: Path, *checksums: str | None) -> bool:
    return path.is_file() and not path.is_symlink() and _checksum(path.read_bytes()) in checksums


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _checksums(files: dict[str, bytes]) -> dict[str, str]:
    return {name: _checksum(content) for name, content in files.items()}
