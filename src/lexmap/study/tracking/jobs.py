"""The workflow's jobs for wandb. `study` is a `Plan` with no name and stage yet."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lexmap.errors import LexmapError
from lexmap.io.files import json_line, read_json, read_jsonl, write_json
from lexmap.study.analyses.base import Curve
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking.child import Child, harmless, logger, mode_of
from lexmap.study.tracking.runs import Files, Plan, run_folders
from lexmap.study.tracking.session import catch_up, log_run


def _log(study: Plan, stage: str, files: Files, state: Path) -> None:
    plan = study.model_copy(update={"name": stage, "stage": stage, "files": files})
    write_json(state, log_run(plan, state.parent).receipt())


def _below(root: Path, paths: Iterable[Path]) -> dict[str, Path]:
    return {path.relative_to(root).as_posix(): path.absolute() for path in paths}


def log_data(study: Plan, tables: list[Path], counts: list[Path], state: Path) -> None:
    """The config, what the filters dropped from each pair, and the size of each set."""
    files = Files(
        tables={f"data/{path.stem}": path.absolute() for path in tables},
        artifacts={f"{study.study}-data": ("data", _below(state.parents[1], counts))},
    )
    _log(study, "data", files, state)


def log_results(
    study: Plan,
    trained: Mapping[str, tuple[dict[str, Any], Path, Path]],
    lists: list[Path],
    sweep: list[Path],
    tables: list[Path],
    figures: list[Path],
    page: Path,
    curves: list[Curve],
    state: Path,
) -> None:
    """`trained` has each model's config, folder and training log, by a name like `en-de/dat`."""
    root, artifacts = state.parents[1], {}
    for name, (config, folder, log) in trained.items():
        with harmless(f"{name} is not logged"):
            plan = study.model_copy(update={"name": name, "stage": "train", "config": config})
            catch_up(plan, state.parent, [row for _, row in read_jsonl(log)])
        paths = [
            path
            for path in sorted(folder.rglob("[!.]*"))
            if path.is_file() and (study.settings.model_weights or path.suffix != ".safetensors")
        ]
        artifacts[f"{study.study}-{name.replace('/', '-')}"] = "model", _below(folder, paths)
    for kind, paths in {"nbest": [*lists, *sweep], "report": [*tables, *figures, page]}.items():
        artifacts[f"{study.study}-{kind}"] = kind, _below(root, paths)
    files = Files(
        tables={f"tables/{path.stem}": path.absolute() for path in tables},
        curves=curves,
        translations=[path.absolute() for path in lists],
        images={
            f"figures/{path.stem}": path.absolute() for path in figures if path.suffix == ".png"
        },
        pages={"report": page.absolute()},
        artifacts=artifacts,
    )
    _log(study, "results", files, state)


def sync_runs(settings: Tracking, directory: str) -> list[str]:
    """Upload the waiting offline runs to the project of `settings`, and return their names.

    Uploading is the caller's whole purpose here, so a failure is an error.
    """
    folder, waiting = Path(directory), []
    for run in filter(lambda run: run.waiting, run_folders(folder)):
        if run.state.closed:
            waiting.append(run)
        else:
            logger.warning("wandb: %s is running or was killed, so it waits", run.plan.name)
    command = ["wandb", "sync", "--yes", f"--project={settings.project}"]
    command += [f"--entity={settings.entity}"] if settings.entity else []
    log = folder / "sync.log"
    try:
        if parts := [str(part) for run in waiting for part in run.waiting]:
            child = Child([*command, *parts], "online", folder / "scratch", log)
            child.finish(settings.timeout * len(waiting))
    except (LexmapError, OSError) as error:
        raise LexmapError(f"wandb: the sync failed: {error}") from None
    finally:
        for run in filter(lambda run: run.uploaded, waiting):
            run.save(run.plan.model_copy(update={"settings": settings}))
        _keep_failed_uploads_waiting(folder / "scratch")
    if left := [run.plan.name for run in waiting if run.waiting]:
        raise LexmapError(f"wandb: could not upload {', '.join(left)}; see {log}")
    names = [run.plan.name for run in waiting]
    print(f"Uploaded {', '.join(names)}." if names else "No offline run is waiting.")
    return names


def _keep_failed_uploads_waiting(scratch: Path) -> None:
    """`wandb sync` marks a run as synced though a file was refused, and says so only in its log."""
    for log in scratch.glob("wandb/logs/debug-sync.*.log"):
        with harmless("its log of the sync is unreadable"):
            for _, entry in read_jsonl(log):
                if "failed to upload" in entry.get("msg", "") and "sync_path" in entry:
                    Path(f"{entry['sync_path']}.synced").unlink(missing_ok=True)
        log.rename(log.with_suffix(".read"))


def build_report(
    settings: Tracking, directory: str, sections: dict[str, list[str]], receipts: list[Path]
) -> None:
    """Write the W&B Report's spec to `report.json`, and save the Report if the study is online.

    `sections` has the keys of the tables under each heading. `receipts` show that all is logged.
    """
    folder, mode = Path(directory), mode_of(settings)
    runs = [run for run in run_folders(folder) if run.state.run_id]
    if not any(run.plan.name == "results" for run in runs):
        raise LexmapError(f"wandb: {folder} holds no logged results to report on")
    with harmless("the report is not saved"):
        where = folder / "report.json"
        where.unlink(missing_ok=True)
        arguments = ["lexmap.study.tracking.workspace", str(folder.absolute())]
        child = Child(arguments, mode, folder / "scratch", folder / "report.log")
        child.finish(settings.timeout, json_line([settings.plain(), sections]).encode())
        if mode == "online":
            where = read_json(folder / "saved_report.json")["url"]
            if any(run.waiting for run in runs):
                logger.warning("wandb: the report lacks the offline runs until wandb_sync has run")
        print(f"The W&B Report is at {where}")
