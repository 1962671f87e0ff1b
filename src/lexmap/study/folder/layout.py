"""Laying out a study, and updating it after an upgrade, without losing anything of the user's.

The record holds the checksum of each file as lexmap last offered it. That tells a file that the
user has edited from one that is merely old. A folder whose record is of version 1 also holds a
copy of the workflow and the manual, which give way to the installed ones.
"""

import hashlib
import os
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from lexmap.errors import LexmapError
from lexmap.io.files import check_version, read_json, replacing, write_json
from lexmap.study.folder import CONFIG, RECORD, project_root

RECORD_VERSION = 2
NEW = ".new"


@dataclass
class Changes:
    """`version` is that of the record that was found: 0 for a folder that had none."""

    version: int
    written: dict[str, bytes] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def lay_out(folder: Path) -> Changes:
    """If anything is in the way, this stops before it has changed a file.

    The record is written last, so that a second call finishes what an interrupted one began.
    """
    if folder.resolve() == project_root():
        raise LexmapError(f"{folder} is lexmap's own checkout, where `lexmap run` works as it is")
    files = _offered()
    try:
        version, recorded = read_record(folder)
        if version == 1:
            _refuse_edited_workflow(folder, recorded)
        changes = Changes(version)
        changes.written = _to_write(folder, files, recorded)
        changes.removed = _to_remove(folder, {n: c for n, c in recorded.items() if n not in files})
        for name, content in changes.written.items():
            with replacing(folder / name) as scratch:
                scratch.write_bytes(content)
        for name in changes.removed:
            (folder / name).unlink()
        for name in recorded.keys() - files.keys():
            for parent in PurePosixPath(name).parents[:-1]:
                with suppress(OSError):  # It goes only if it is empty.
                    (folder / parent).rmdir()
        # Snakemake looks for `--profile slurm` here, and not in profiles/.
        with suppress(OSError):
            (folder / "slurm").symlink_to("profiles/slurm")
        checksums = {name: _checksum(content) for name, content in files.items()}
        write_json(folder / RECORD, {"version": RECORD_VERSION, "files": checksums})
    except OSError as error:
        raise LexmapError(f"cannot lay out a study in {folder}: {error.strerror}") from None
    if version == 1:
        changes.notes.append(f"{folder} now runs the installed workflow, and has no copy of it.")
    for name in recorded:
        if name.startswith("envs/") and (folder / name).exists():
            changes.notes.append(f"Kept your {name}, which is used in place of lexmap's.")
    for name in files:
        if (folder / (name + NEW)).exists():
            changes.notes.append(
                f"Kept your {name}. Merge lexmap's {name}{NEW} into it, and delete that."
            )
    return changes


def read_record(folder: Path) -> tuple[int, dict[str, str]]:
    """The record's version, or 0 if there is none, and each file's checksum."""
    path = folder / RECORD
    if not path.exists():
        return 0, {}
    stored = read_json(path)
    check_version(
        stored.get("version") if isinstance(stored, dict) else None, RECORD_VERSION, str(path)
    )
    files = stored.get("files")
    if not isinstance(files, dict) or any(
        name.startswith("/") or ".." in PurePosixPath(name).parts for name in files
    ):
        raise LexmapError(f"{path}: damaged; delete it, and run `lexmap init {folder}`")
    return stored["version"], files


def _offered() -> dict[str, bytes]:
    """By their path in a study. The commented starter takes the place of the demo's config."""
    root, here = project_root(), Path(__file__).parent
    paths = {
        path.relative_to(root).as_posix(): path
        for pattern in ("config/*.yaml", "profiles/*/*.yaml")
        for path in sorted(root.glob(pattern))
    }
    paths |= {CONFIG: here / "starter.yaml", "Snakefile": here / "starter.smk"}
    return {name: path.read_bytes() for name, path in paths.items()}


def _refuse_edited_workflow(folder: Path, recorded: dict[str, str]) -> None:
    """The installed workflow would pass over these edits in silence."""
    edited = []
    for name, checksum in recorded.items():
        path = folder / name
        if name == "Snakefile" or name.startswith("workflow/"):
            if path.exists() and not _matches(path, checksum) and not _includes_lexmap(path):
                edited.append(name)
            if (folder / (name + NEW)).exists():
                edited.append(name + NEW)
    if edited:
        raise LexmapError(
            f"{folder} has its own copy of an earlier workflow, which this lexmap cannot run, and "
            f"you have edited it: {', '.join(edited)}. Nothing was changed. Move those files out "
            f"of the folder and run `lexmap init {shlex.quote(str(folder))}`, which keeps your "
            "configs and results. Then put your own rules at the end of the new Snakefile; "
            f'"After an upgrade" in {project_root() / "docs/studies.md"} shows how'
        )


def _to_write(folder: Path, files: dict[str, bytes], recorded: dict[str, str]) -> dict[str, bytes]:
    written = {}
    for name, content in files.items():
        path, offered = folder / name, _checksum(content)
        for parent in path.parents:
            if os.path.lexists(parent) and not parent.is_dir():
                raise _in_the_way(parent)
        if not os.path.lexists(path):
            written[name] = content
        elif not path.is_file():
            raise _in_the_way(path)
        elif name == CONFIG or offered == recorded.get(name) or _matches(path, offered):
            continue
        elif _is_ours(path, recorded.get(name)):
            written[name] = content
        elif name == "Snakefile":
            if not _includes_lexmap(path):
                raise _in_the_way(path)
        else:
            beside = folder / (name + NEW)
            if os.path.lexists(beside) and not _is_ours(beside, recorded.get(name), offered):
                raise _in_the_way(beside)
            written[name + NEW] = content
    return written


def _to_remove(folder: Path, dropped: dict[str, str]) -> list[str]:
    """The unedited ones of the files that lexmap no longer lays out."""
    present = [name for name in dropped if (folder / name).exists()]
    # A file behind a linked folder may serve others too.
    ours = [
        name
        for name in present
        if _matches(folder / name, dropped[name])
        and (folder / name).resolve() == folder.resolve() / name
    ]
    # envs/NAME.yaml reads envs/NAME.txt beside it, so they stay or go together.
    edited = {Path(n).with_suffix("") for n in present if n.startswith("envs/") and n not in ours}
    return [name for name in ours if Path(name).with_suffix("") not in edited]


def _includes_lexmap(path: Path) -> bool:
    return path.name == "Snakefile" and path.is_file() and b"project_root()" in path.read_bytes()


def _in_the_way(path: Path) -> LexmapError:
    return LexmapError(f"{path} is in the way, and is not lexmap's; move it, or use another folder")


def _is_ours(path: Path, *checksums: str | None) -> bool:
    return not path.is_symlink() and _matches(path, *checksums)


def _matches(path: Path, *checksums: str | None) -> bool:
    return path.is_file() and _checksum(path.read_bytes()) in checksums


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
