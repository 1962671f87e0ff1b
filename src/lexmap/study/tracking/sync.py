"""Uploading a study's offline runs. That is the job's whole purpose, so a failure is an error."""

import shutil
from pathlib import Path

from lexmap.errors import LexmapError
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking.child import Child, logger, one_line, raise_logged_errors
from lexmap.study.tracking.runs import LOG_AGAIN, RunFolder, current_runs, run_folders
from lexmap.study.tracking.session import SUCCEEDED, recorder


def _upload(run: RunFolder, part: Path, timeout: float) -> None:
    """wandb marks a part as synced though it lost a file, so `unchecked` stays until we know."""
    settings = run.plan.settings
    command = ["wandb", "sync", "--yes", f"--project={settings.project}", str(part)]
    command += [f"--entity={settings.entity}"] if settings.entity else []
    scratch, log = run.path / "sync", run.path / "sync.log"
    shutil.rmtree(scratch, ignore_errors=True)
    (part / "unchecked").touch()
    for mark in part.glob("*.synced"):
        mark.unlink()
    Child(command, "online", scratch, log).finish(timeout)
    raise_logged_errors(logs := [*scratch.glob("wandb/logs/debug-sync.*.log")])
    if not logs or not any(part.glob("*.synced")):
        raise LexmapError(f"see {log}")
    (part / "unchecked").unlink()


def _sync(run: RunFolder, settings: Tracking) -> bool:
    """Returns whether there was anything to upload."""
    # wandb finds an artifact's files by absolute paths, and may delete them in a failed upload.
    tried = any((part / "unchecked").exists() for part in run.waiting)
    if run.files.exists() and not run.uploaded and (run.state.place != run.path or tried):
        recorder(run, "offline").finish(settings.timeout, SUCCEEDED)
    if run.waiting and not run.uploaded:  # Otherwise the rest follows what has arrived.
        project = settings.model_dump(include={"entity", "project"})
        run.plan.settings = run.plan.settings.model_copy(update=project)
        run.save(run.plan)
    for part in (parts := run.waiting):
        _upload(run, part, settings.timeout)
    shutil.rmtree(run.files, ignore_errors=True)
    return bool(parts)


def sync_runs(settings: Tracking, directory: str) -> list[str]:
    """Upload the waiting runs to the project of `settings`, and return their names."""
    names, faults = [], []
    for run in run_folders(Path(directory)):
        try:
            names += [run.plan.name] if _sync(run, settings) else []
        except (LexmapError, OSError) as error:
            faults.append(f"could not upload {run.plan.name} from {run.path}: {one_line(error)}")
        if run.unclosed:
            logger.warning("wandb: %s is running or was killed, so it waits", run.plan.name)
    for name, current in current_runs(Path(directory)).items():
        if not current or not current.state.complete:
            faults.append(f"{name} is not fully logged; {LOG_AGAIN}")
    if names or not faults:
        print(f"Uploaded {', '.join(names)}." if names else "No offline run is waiting.")
    if faults:
        raise LexmapError("\n".join(f"wandb: {fault}" for fault in faults))
    return names
