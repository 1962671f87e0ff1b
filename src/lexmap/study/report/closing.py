"""What a run that went well says last."""

from collections.abc import Collection

from lexmap.study.report.console import summary
from lexmap.study.report.shown import Shown


def closing(shown: Shown, current: Collection[str]) -> str:
    """`current` are the files that the run has made or checked. No other is spoken of."""
    study, paths, lines = shown.study, shown.paths, []
    if str(main := paths.table("main")) in current:
        lines += ["", study.description or study.study, "", summary(main, study.synthetic), ""]
    if str(shown.page) in current:
        lines.append(f"Report: {shown.page}")
    return "\n".join([*lines, f"Results are in {paths.root}/"])
