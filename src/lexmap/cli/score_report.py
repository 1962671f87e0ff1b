"""What `lexmap score` prints: plain values for JSON, and the same as text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lexmap.analysis.settings import Bootstrap
from lexmap.metrics.base import Counts
from lexmap.metrics.comparison import Fault, estimates
from lexmap.registry import METRICS

Report = dict[str, Any]

# A bootstrap over a handful of sentences finds almost any difference significant.
_FEWEST_LINES = 30


def build_report(
    names: Sequence[str],
    lines: int,
    counts: Mapping[str, Counts],
    faults: Sequence[Sequence[Fault]],
    bootstrap: Bootstrap,
) -> Report:
    signatures = {}
    for metric, each in counts.items():
        if METRICS[metric].settings or "terms" not in METRICS[metric].reads(None):
            signatures[metric] = each.signature
        elif terms := int(each.systems[0][:, 1].sum()):  # With none there is nothing to say.
            signatures[metric] = f"{each.signature}|terms:{terms}"
    systems: list[dict[str, Any]] = [
        {
            "name": name,
            "scores": {metric: counts[metric].values()[number] for metric in signatures},
            "missed": [_term(fault) for fault in found if not fault.forbidden],
            "forbidden": [_term(fault) for fault in found if fault.forbidden],
        }
        for number, (name, found) in enumerate(zip(names, faults, strict=True))
    ]
    report = {"lines": lines, "signatures": signatures, "systems": systems}
    if len(names) == 1:
        return report
    for metric in signatures:
        baseline, *others = estimates(counts[metric], bootstrap)
        for system, other in zip(systems[1:], others, strict=True):
            test = (other - baseline).columns("difference") | {
                "p_value": (other - baseline).p_value()
            }
            better = (test["difference"] > 0) == METRICS[metric].higher_is_better
            significant = test["p_value"] < 1 - bootstrap.confidence
            verdict = ("better" if better else "worse") if significant else "not significant"
            verdict = verdict if lines >= _FEWEST_LINES else "too few lines"
            system.setdefault("tests", {})[metric] = test | {"verdict": verdict}
    return report | {"bootstrap": bootstrap.plain()}


def _term(fault: Fault) -> dict[str, Any]:
    return {"line": fault.line, "forms": [vars(form) for form in fault.term]}


def as_text(report: Report, most_terms: int | None) -> Iterator[str]:
    systems, metrics = report["systems"], report["signatures"]
    rows = [[s["name"], *(_number(m, s["scores"][m]) for m in metrics)] for s in systems]
    yield from _table([["system", *metrics], *rows], "<" + ">" * len(metrics))
    if "bootstrap" in report:
        yield from _tests(systems, report["bootstrap"])
    yield ""
    yield from _table([[f"{metric}:", signature] for metric, signature in metrics.items()], "<<")
    for system in systems:
        for key, title in (("missed", "Missed terms"), ("forbidden", "Forbidden terms")):
            if terms := system[key]:
                yield f"\n{title} in {system['name']}: {len(terms)}"
                for term in terms[:most_terms]:
                    forms = (form["text"] + "*" * form["stem"] for form in term["forms"])
                    yield f"  line {term['line']}: {' | '.join(forms)}"
                if most_terms and len(terms) > most_terms:
                    yield "  ...; `--missed all` lists the rest"


def _tests(systems: Sequence[Report], bootstrap: Report) -> Iterator[str]:
    yield (
        f"\nAgainst {systems[0]['name']}, by a paired bootstrap of "
        f"{bootstrap['resamples']} resamples with seed {bootstrap['seed']}:"
    )
    level = f"{100 * bootstrap['confidence']:g}% interval"
    rows = [["system", "metric", "difference", level, "p", ""]]
    for system in systems[1:]:
        for metric, test in system["tests"].items():
            change, low, high = (
                _number(metric, test[k], "+") for k in ("difference", "low", "high")
            )
            p_value = f"{test['p_value']:.4f}"
            rows.append(
                [system["name"], metric, change, f"{low} to {high}", p_value, test["verdict"]]
            )
    yield from _table(rows, "<<>>><")


def _number(metric: str, value: float, sign: str = "") -> str:
    return f"{value:{sign}.{max(METRICS[metric].digits, 2)}f}"


def _table(rows: Sequence[Sequence[str]], alignments: str) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, alignments, widths, strict=True)
        yield "  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip()
