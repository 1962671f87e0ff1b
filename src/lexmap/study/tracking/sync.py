"""Uploading a study's offline runs."""

from pathlib import Path

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking.child import Child, logger
from lexmap.study.tracking.ledger import attempts


def sync_runs(settings: Tracking, directory: StrPath) -> list[str]:
    """Upload the waiting offline runs to the project of `settings`, and return their names.

    Uploading is the caller's whole purpose here, so a failure is an error. A run that is still
    being written, or was killed before it closed, is left for the attempt that completes it.
    """
    folder = Path(directory)
    offline = [a for a in attempts(folder) if a.offline_files and not a.uploaded]
    waiting = [attempt for attempt in offline if attempt.state.closed]
    for attempt in offline:
        if attempt not in waiting:
            logger.warning("wandb: %s is running or was killed, so it waits", attempt.plan.name)
    if not waiting:
        return []
    files = [str(file) for attempt in waiting for file in attempt.offline_files]
    command = ["wandb", "sync", "--yes", f"--project={settings.project}"]
    command += [f"--entity={settings.entity}"] if settings.entity else []
    log = folder / "sync.log"
    try:
        child = Child([*command, *files], "online", folder / "scratch", log)
        child.finish(settings.timeout * len(waiting))
    except (LexmapError, OSError) as error:
        raise LexmapError(f"wandb: the sync failed: {error}") from None
    finally:
        for attempt in waiting:
            if attempt.uploaded:
                attempt.move_to(settings)
    if left := [attempt.plan.name for attempt in waiting if not attempt.uploaded]:
        raise LexmapError(f"wandb: could not upload {', '.join(left)}; see {log}")
    return [attempt.plan.name for attempt in waiting]
