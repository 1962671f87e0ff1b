"""The main table, for a terminal."""

from lexmap.analysis.tables import read_table, records
from lexmap.io.files import StrPath
from lexmap.metrics.base import NeuralMetric
from lexmap.registry import METRICS
from lexmap.study.report.caveats import caveats
from lexmap.study.report.display import spread
from lexmap.study.report.names import NO_VALUE, SYNTHETIC, score


def _is_optional(metric: str) -> bool:
    return isinstance(METRICS[metric], NeuralMetric) and METRICS[metric].in_tables


def summary(main_csv: StrPath, synthetic: bool = False) -> str:
    """The table as aligned ASCII text, and a line on the neural metrics that were not run."""
    main = read_table(main_csv)
    metrics = [metric for metric in METRICS if metric in main]
    rows = [["test_set", "system", "beam", *metrics]]
    for row in records(main):
        scores = [score(row[m], m) + spread(row, m, METRICS[m].digits) for m in metrics]
        scores = [
            text.replace(NO_VALUE, "-").replace("−", "-").replace("±", "+-") for text in scores
        ]
        rows.append([row["test_set"], row["system"], str(row["beam"]), *scores])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(f"{cell:{'<' if i < 2 else '>'}{widths[i]}}" for i, cell in enumerate(row))
        for row in rows
    ]
    if left_out := [metric for metric in METRICS if _is_optional(metric) and metric not in metrics]:
        lines.append(f"not run: {', '.join(left_out)}")
    lines += caveats(main)
    return "\n".join([*lines, SYNTHETIC] if synthetic else lines)
