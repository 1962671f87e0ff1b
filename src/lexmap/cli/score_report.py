"""What `lexmap score` prints: plain values for JSON, and the same as text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lexmap.analysis.rounding import bound_digits, p_value_digits
from lexmap.analysis.settings import FEWEST_FOR_A_TEST, Bootstrap, significant
from lexmap.metrics.base import Counts, Outputs, Segments
from lexmap.metrics.comparison import Fault, estimates
from lexmap.metrics.coverage import Form, forms_in, has_natural, places, written
from lexmap.registry import METRICS

Report = dict[str, Any]


def build_report(
    names: Sequence[str],
    outputs: Outputs,
    segments: Segments,
    counts: Mapping[str, Counts],
    faults: Sequence[Sequence[Fault]],
    bootstrap: Bootstrap,
) -> Report:
    signatures, lines = {}, len(outputs[0])
    for metric, each in counts.items():
        if METRICS[metric].settings or "terms" not in METRICS[metric].reads(None):
            signatures[metric] = each.signature
        elif terms := int(each.systems[0][:, 1].sum()):  # With none there is nothing to say.
            signatures[metric] = f"{each.signature}|terms:{terms}"
    systems: list[dict[str, Any]] = [
        {
            "name": name,
            "scores": {metric: counts[metric].values()[number] for metric in signatures},
            "empty": outputs[number].count(""),
            "truncated": {m: n for m in signatures if (n := counts[m].truncated_of(number))},
            "missed": [_term(f, segments, outputs[number]) for f in found if not f.forbidden],
            "forbidden": [_term(f, segments, outputs[number]) for f in found if f.forbidden],
        }
        for number, (name, found) in enumerate(zip(names, faults, strict=True))
    ]
    report = {"lines": lines, "signatures": signatures, "systems": systems}
    if len(names) == 1:
        return report
    for metric in signatures:
        baseline, *others = estimates(counts[metric], bootstrap)
        for system, other in zip(systems[1:], others, strict=True):
            difference = other - baseline
            test = difference.columns("difference") | {"p_value": difference.p_value()}
            verdict = "better" if (test["low"] > 0) == METRICS[metric].higher_is_better else "worse"
            if not significant(test["p_value"], bootstrap.confidence):
                verdict = "not significant"
            verdict = verdict if lines >= FEWEST_FOR_A_TEST else "too few lines"
            system.setdefault("tests", {})[metric] = test | {"verdict": verdict}
    return report | {"bootstrap": bootstrap.plain()}


def _term(fault: Fault, segments: Segments, texts: Sequence[str]) -> dict[str, Any]:
    """It takes a reader to judge a finding about a natural term, so that has both sentences."""
    forms, text = forms_in(fault.term), texts[fault.line - 1]
    found = {"line": fault.line, "forms": [form.stored() for form in forms]}
    if not has_natural([forms]):
        return found
    words = next((text[start:end] for start, end in places(forms, text)), forms[0].source)
    return found | {"words": words, "source": segments.sources[fault.line - 1], "output": text}


def failures(report: Report, least: float) -> Iterator[str]:
    """Why `--fail-under` fails."""
    for system in report["systems"]:
        if (coverage := system["scores"].get("coverage", 100)) < least:
            yield f"{system['name']} has {coverage:.2f}% of the terms, which is under {least:g}%"
        if count := len(system["forbidden"]):
            yield f"{system['name']} has forbidden terms: {count:,}"


def as_text(report: Report, most_terms: int | None) -> Iterator[str]:
    systems, metrics = report["systems"], report["signatures"]
    rows = [[s["name"], *(f"{s['scores'][m]:.{_digits(m)}f}" for m in metrics)] for s in systems]
    yield from _table([["system", *metrics], *rows], "<" + ">" * len(metrics))
    for system in systems:
        of_all = f"of {report['lines']:,} lines of {system['name']}"
        if system["empty"]:
            yield f"{system['empty']:,} {of_all} are empty, and are scored as such."
        for metric, count in system["truncated"].items():
            yield f"{count:,} {of_all} are too long for {metric}, which scored only a part of each."
    if "bootstrap" in report:
        yield from _tests(systems, report["bootstrap"])
    yield ""
    yield from _table([[f"{metric}:", signature] for metric, signature in metrics.items()], "<<")
    for system in systems:
        for key, title in (("missed", "Missed terms"), ("forbidden", "Forbidden terms")):
            if terms := system[key]:
                yield f"\n{title} in {system['name']}: {len(terms)}"
                for term in terms[:most_terms]:
                    yield from _finding(term, "for" if key == "missed" else "as")
                if most_terms and len(terms) > most_terms:
                    yield "  ...; `--missed all` lists the rest"


def _finding(term: Report, relation: str) -> Iterator[str]:
    name = written([Form(**form) for form in term["forms"]])
    words = f", {relation} {term['words']}" if term.get("words") not in (None, name) else ""
    yield f"  line {term['line']}: {name}{words}"
    yield from (f"    {key}: {term[key]}" for key in ("source", "output") if key in term)


def _tests(systems: Sequence[Report], bootstrap: Report) -> Iterator[str]:
    yield (
        f"\nAgainst {systems[0]['name']}, by a paired bootstrap of "
        f"{bootstrap['resamples']} resamples with seed {bootstrap['seed']}:"
    )
    level = f"{100 * bootstrap['confidence']:g}% interval"
    rows = [["system", "metric", "difference", level, "p", ""]]
    for system in systems[1:]:
        for metric, test in system["tests"].items():
            change = f"{test['difference']:+.{_digits(metric)}f}"
            low, high = (
                f"{test[end]:+.{bound_digits(test[end], _digits(metric))}f}"
                for end in ("low", "high")
            )
            digits = p_value_digits(test["p_value"], bootstrap["confidence"], 4)
            p_value = f"{test['p_value']:.{digits}f}"
            rows.append(
                [system["name"], metric, change, f"{low} to {high}", p_value, test["verdict"]]
            )
    yield from _table(rows, "<<>>><")


def _digits(metric: str) -> int:
    return max(METRICS[metric].digits, 2)


def _table(rows: Sequence[Sequence[str]], alignments: str) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, alignments, widths, strict=True)
        yield "  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip()
