"""The child process that builds a W&B Report from an outline, with wandb-workspaces."""

import os
import sys
from pathlib import Path
from typing import Any

import wandb
import wandb_workspaces.reports.v2 as wr

from lexmap.io.files import read_json, write_json, write_lines
from lexmap.study.tracking.child import exiting_on_faults
from lexmap.study.tracking.outline import Outline, Panel, Section

_GRID_WIDTH, _PANEL_HEIGHT = 24, 10


def _panel(panel: Panel, place: int) -> Any:
    """Tables take a whole row of the grid, and plots half of one."""
    across = 1 if panel.kind == "table" else 2
    width, (row, column) = _GRID_WIDTH // across, divmod(place, across)
    layout = wr.Layout(x=column * width, y=row * _PANEL_HEIGHT, w=width, h=_PANEL_HEIGHT)
    if panel.kind == "table":
        return wr.WeavePanelSummaryTable(table_name=panel.keys[0], layout=layout)
    if panel.kind == "media":
        return wr.MediaBrowser(title=panel.title, media_keys=panel.keys, layout=layout)
    return wr.LinePlot(
        title=panel.title,
        x=panel.axis,
        y=panel.keys,
        title_x=panel.axis,
        max_runs_to_show=100,
        layout=layout,
    )


def _blocks(section: Section, study: str) -> list[Any]:
    # A run set that names no project means the report's own, and needs no server to build.
    filters = f"Metric('Group') == {study!r} and Metric('ID') in {section.run_ids!r}"
    panels = [_panel(panel, place) for place, panel in enumerate(section.panels)]
    runs = wr.Runset(name=section.title, filters=filters)
    return [wr.H1(section.title), wr.PanelGrid(runsets=[runs], panels=panels, hide_run_sets=True)]


def _save(report: Any, receipt: Path) -> None:
    """A report that was saved to the same project before is updated, not copied."""
    report.entity = report.entity or wandb.Api().default_entity
    where = {"entity": report.entity, "project": report.project}
    before = read_json(receipt) if receipt.exists() else {}
    if where.items() <= before.items():
        report.id = before["id"]
    report.save()
    write_json(receipt, where | {"id": report.id, "url": report.url})


def main(folder: Path) -> None:
    outline = Outline.model_validate(read_json(folder / "outline.json"))
    report = wr.Report(
        entity=outline.settings.entity or "",
        project=outline.settings.project,
        title=outline.title,
        description=outline.description,
        width="fluid",
        blocks=[block for section in outline.sections for block in _blocks(section, outline.study)],
    )
    # wandb-workspaces has no public way to see what `save` would send.
    spec = report._to_model().model_dump_json(by_alias=True, exclude_none=True, indent=1)
    write_lines(folder / "report.json", [spec])
    if os.environ["WANDB_MODE"] == "online":
        _save(report, folder / "saved_report.json")


if __name__ == "__main__":
    with exiting_on_faults():
        main(Path(sys.argv[1]))
