"""The workflow's jobs that log a study's files. `study` is a `Plan` with no name and stage yet."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lexmap.errors import LexmapError
from lexmap.io.files import json_line, read_json, read_jsonl, write_json
from lexmap.study.analyses.base import Curve
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking.child import Child, harmless, logger, mode_of
from lexmap.study.tracking.runs import LOG_AGAIN, Plan, State, current_runs
from lexmap.study.tracking.session import Session


def _log(study: Plan, stage: str, state: Path, **content: Any) -> dict[str, Any]:
    plan = study.model_copy(update={"name": stage, "stage": stage, **content})
    return Session(plan, state.parent).close().receipt()


def _below(root: Path, paths: Iterable[Path]) -> list[Path]:
    return [path.relative_to(root) for path in paths]


def log_data(study: Plan, tables: list[Path], counts: list[Path], state: Path) -> None:
    """The config, what the filters dropped from each pair, and the size of each set."""
    root = state.parents[1]
    media = {f"data/{path.stem}": path for path in _below(root, tables)}
    artifacts = {f"{study.study}-data": ("data", Path(), _below(root, [*tables, *counts]))}
    write_json(state, _log(study, "data", state, media=media, artifacts=artifacts))


def _log_training(plan: Plan, model: Path, log: Path, directory: Path) -> State:
    """Give a finished training's run whatever rows it lacks."""
    known = read_json(model / "model.json")["training"].get("id")  # Release 0.1 wrote none.
    training = known or hashlib.sha256(log.read_bytes()).hexdigest()[:12]
    plan = plan.model_copy(update={"stage": "train", "training": training})
    return Session(plan, directory, [row for _, row in read_jsonl(log)]).close()


def log_results(
    study: Plan,
    trained: Mapping[str, tuple[dict[str, Any], Path, Path]],
    lists: list[Path],
    sweep: list[Path],
    tables: list[Path],
    figures: list[Path],
    page: Path,
    curves: list[Curve],
    sections: dict[str, list[str]],
    receipts: list[Path],
    state: Path,
) -> None:
    """`trained` has each model's config, folder and training log, by a name like `en-de/dat`.

    A W&B Report that was built before is brought up to date, with `sections` and `receipts`.
    """
    root, artifacts, trainings = state.parents[1], {}, dict.fromkeys(trained)
    for name, (config, folder, log) in trained.items():
        with harmless(f"{name} is not logged"):
            plan = study.model_copy(update={"name": name, "config": config})
            trainings[name] = _log_training(plan, folder, log, state.parent).run_id
        paths = [
            path
            for path in sorted(folder.rglob("[!.]*"))
            if path.is_file() and (study.settings.model_weights or path.suffix != ".safetensors")
        ]
        model = "model", folder.relative_to(root), _below(folder, paths)
        artifacts[f"{study.study}-{name.replace('/', '-')}"] = model
    for kind, paths in {"nbest": [*lists, *sweep], "report": [*tables, *figures, page]}.items():
        artifacts[f"{study.study}-{kind}"] = kind, Path(), _below(root, paths)
    media = {f"tables/{path.stem}": path for path in _below(root, tables)}
    media |= {f"figures/{p.stem}": p for p in _below(root, figures) if p.suffix == ".png"}
    media["report"] = page.relative_to(root)
    content = {"media": media, "curves": curves, "translations": _below(root, lists)}
    receipt = _log(study, "results", state, artifacts=artifacts, **content)
    write_json(state, receipt | {"trainings": trainings})
    if state.with_name("report.log").exists():
        with harmless("the W&B Report is out of date"):
            build_report(study.settings, str(state.parent), sections, receipts)


def build_report(
    settings: Tracking, directory: str, sections: dict[str, list[str]], receipts: list[Path]
) -> None:
    """Write the W&B Report's spec to `report.json`, and save the Report if the study is online.

    `sections` has the keys of the tables under each heading. `receipts` name the current runs.
    """
    folder, mode = Path(directory), mode_of(settings)
    where = folder / "report.json"
    where.unlink(missing_ok=True)
    runs = {"results": None} | current_runs(folder)
    for name, run in runs.items():
        if not run or not run.state.run_id:
            raise LexmapError(f"wandb: {folder} has no run of {name} to report on; {LOG_AGAIN}")
    arguments = ["lexmap.study.tracking.workspace", str(folder.absolute())]
    child = Child(arguments, mode, folder / "scratch", folder / "report.log")
    child.finish(settings.timeout, json_line([settings.plain(), sections]).encode())
    if mode == "online":
        where = read_json(folder / "saved_report.json")["url"]
        if any(run and run.waiting for run in runs.values()):
            logger.warning("wandb: the report lacks the offline runs until wandb_sync has run")
    print(f"The W&B Report is at {where}")
