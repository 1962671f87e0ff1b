"""The paper's tables, laid out from the tidy ones."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, by, records
from lexmap.search.settings import PAPER_SYSTEMS
from lexmap.study.analyses.diversity.report import diversity_display
from lexmap.study.analyses.exact import report as exact
from lexmap.study.analyses.findings.report import findings_display
from lexmap.study.analyses.scores.table import NOT_RUN
from lexmap.study.analyses.tradeoff.report import tradeoff_display
from lexmap.study.analyses.tuning.report import tuning_display
from lexmap.study.report.display import Cell, Display, Row, cells
from lexmap.study.report.names import (
    METRICS,
    NO_VALUE,
    SELECTIONS,
    digits_for,
    interval,
    number,
    p_value,
    plural,
    score,
    sweep_title,
    system_name,
)

Record = Mapping[str, Any]
# The systems that a config adds, by name: their `model`, and whether they use `terms`.
Systems = Mapping[str, Record]

# Each is a system and its baseline.
_PAPER_TESTS = (
    ("gbs", "transformer"),
    ("lexmap", "dat"),
    ("dat", "transformer"),
    ("lexmap", "gbs"),
)


def _shown_tests(further: Systems) -> Iterator[tuple[str, str]]:
    """A further system faces the paper's system with the same kind of model and use of terms."""
    yield from _PAPER_TESTS
    for name, system in further.items():
        for baseline, like in PAPER_SYSTEMS.items():
            if (system["model"] == "ar", system["terms"]) == (like.model == "ar", like.terms):
                yield name, baseline


def _keyed(frame: pd.DataFrame, *columns: str) -> dict[tuple[Any, ...], Record]:
    return {tuple(row[column] for column in columns): row for row in records(frame)}


def _set_title(tables: Tables, name: str) -> str:
    about = _keyed(tables["sets"], "test_set")[name,]
    terms = f", {plural(about['terms'], 'term')}" if about["terms"] else ""
    return f"{name} ({about['pair']}, {plural(about['sentences'], 'sentence')}{terms})"


def _confidence(tables: Tables) -> float:
    return float(tables["main_intervals"]["confidence"].iloc[0])


def intervals_note(tables: Tables) -> str:
    return f"Brackets hold {100 * _confidence(tables):g}% bootstrap intervals over sentences."


def _score_cell(row: Record, metric: str, rivals: pd.DataFrame, spread: Record | None) -> Cell:
    if metric not in row:
        return Cell(NOT_RUN)
    text = score(row[metric], metric)
    best = rivals[metric].max() if METRICS[metric].higher_is_better else rivals[metric].min()
    bold = text != NO_VALUE and text == score(best, metric)
    if spread is None:
        return Cell(text, bold=bold)
    digits = METRICS[metric].digits
    if spread["seeds"] > 1:
        text += f" ± {number(spread['spread'], digits)}"
    return Cell(text, (interval(spread["low"], spread["high"], digits),), bold)


def scores_display(tables: Tables, split: str) -> Display:
    """Tables 1 and 2. `split` is main or validation; only main has intervals."""
    known = _keyed(tables["main_intervals"], "test_set", "system", "metric")
    groups = []
    for name, rivals in by(tables[split], "test_set"):
        rows = [
            cells(system_name(row["system"]), row["beam"])
            + [_score_cell(row, m, rivals, known.get((name, row["system"], m))) for m in METRICS]
            for row in records(rivals)
        ]
        groups.append((_set_title(tables, name), rows))
    notes = [
        "GBS and LexMAP are given the terms. Transformer and DAT are the same searches without.",
        "The best value of each set is bold, whether or not its lead is significant.",
    ]
    if (seeds := tables["main_intervals"]["seeds"].max()) > 1:
        spread = " ± their standard deviation" if split == "main" else ""
        notes.append(f"Values are the mean of {seeds} seeds{spread}.")
    if split == "main":
        notes.append(intervals_note(tables))
    title = f"Coverage and quality on the {'test' if split == 'main' else split} sets"
    return Display(title, ["System", "Beam", *(m.heading for m in METRICS.values())], groups, notes)


def _test_cell(test: Record | None, digits: int) -> Cell:
    if test is None:
        return Cell(NO_VALUE)
    bounds = interval(test["low"], test["high"], digits, signed=True)
    significant = test["p_value"] < 1 - test["confidence"]
    details = bounds, p_value(test["p_value"])
    return Cell(number(test["difference"], digits, signed=True), details, significant)


def significance_display(tables: Tables, further: Systems) -> Display:
    tests = _keyed(tables["main_significance"], "test_set", "system", "baseline", "metric")
    metrics = {name: metric for name, metric in METRICS.items() if name in tables["main"]}
    groups = []
    for name, _ in by(tables["main"], "test_set"):
        rows = [
            cells(f"{system_name(system)} − {system_name(baseline)}")
            + [
                _test_cell(tests.get((name, system, baseline, m)), metrics[m].digits)
                for m in metrics
            ]
            for system, baseline in _shown_tests(further)
            if (name, system, baseline, "bleu") in tests
        ]
        groups.append((_set_title(tables, name), rows))
    notes = [
        f"Differences with p < {1 - _confidence(tables):g} are bold. The tests are two-sided, and "
        "not corrected for their number.",
        intervals_note(tables),
    ]
    header = ["Difference", *(metric.heading for metric in metrics.values())]
    return Display("Paired bootstrap tests", header, groups, notes)


def _across_beams(rows: pd.DataFrame, cell: Callable[[Record], str]) -> list[Cell]:
    return cells(*map(cell, records(rows.sort_values("beam"))))


def _beams(frame: pd.DataFrame) -> list[str]:
    return [f"K={beam}" for beam in sorted(set(frame["beam"]))]


def sweep_display(sweep: pd.DataFrame) -> Display:
    """The numbers of Figure 1."""
    groups, beams = [], _beams(sweep)
    for name, of_set in by(sweep, "test_set"):
        rows: list[Row] = []
        for system, of_system in by(of_set, "system"):
            found = dict(by(of_system, "selection"))
            for selection, label in SELECTIONS.items():
                values = cells(NOT_RUN, *[""] * (len(beams) - 1))
                if selection in found:
                    values = _across_beams(found[selection], lambda row: number(row["bleu"], 2))
                rows.append(cells(system_name(system), label) + values)
        groups.append((sweep_title(name, of_set), rows))
    notes = ["The oracle chooses with the reference, which no reranker sees."]
    return Display("BLEU against beam size", ["System", "Selection", *beams], groups, notes, 2)


def mass_display(mass: pd.DataFrame, intervals: str) -> Display:
    """The table of Figure 4."""
    columns = {
        "top1_per_token": ("Top-1 per token", 3),
        "rest_per_token": ("Rest per token", 3),
        "top1_per_sentence": ("Top-1 total", 2),
        "rest_per_sentence": ("Rest total", 2),
    }
    groups = []
    for name, of_set in by(mass, "test_set"):
        n = digits_for(of_set["mass"], 2, fewest=3)
        rows = [
            [
                *cells(system_name(row["system"]), row["beam"]),
                Cell(f"{number(row['mass'], n)} {interval(row['low'], row['high'], n)}"),
                *cells(*(number(row[column], digits) for column, (_, digits) in columns.items())),
            ]
            for row in records(of_set)
        ]
        groups.append((sweep_title(name, of_set), rows))
    notes = [
        "Mass is the beam's summed probability. The other columns are mean log-probabilities in "
        "nats, with the end token, of the top hypothesis and of all the others.",
        intervals,
    ]
    header = ["System", "Beam", "Mass", *(label for label, _ in columns.values())]
    return Display("Probability held by the beam", header, groups, notes)


def _milliseconds(row: Record) -> str:
    value = 1000 * row["seconds_per_sentence"]
    return number(value, digits_for([value], 3))


def speed_display(speed: pd.DataFrame) -> Display:
    """Table 3."""
    groups, machines = [], {}
    for name, of_set in by(speed, "test_set"):
        rows = [
            cells(system_name(system)) + _across_beams(of_system, _milliseconds)
            for system, of_system in by(of_set, "system")
        ]
        groups.append((sweep_title(name, of_set), rows))
        first = records(of_set)[0]
        threads = plural(first["threads"], "thread")
        machines[name] = f"{first['hardware']} ({first['device']}, {threads})"
    notes = ["Mean wall-clock time at batch size 1, warm and without loading."]
    if len(set(machines.values())) == 1:
        notes.append(f"Timed on {next(iter(machines.values()))}.")
    else:
        notes += [f"The set {name} was timed on {machine}." for name, machine in machines.items()]
    title = "Decoding time in milliseconds per sentence"
    return Display(title, ["System", *_beams(speed)], groups, notes)


def displays(tables: Tables, further: Systems) -> dict[str, Display]:
    """Every table that has a Markdown and a LaTeX form, by the name of its CSV file."""
    intervals = intervals_note(tables)
    builders: dict[str, Callable[[], Display]] = {
        "main": lambda: scores_display(tables, "main"),
        "validation": lambda: scores_display(tables, "validation"),
        "main_significance": lambda: significance_display(tables, further),
        "findings": lambda: findings_display(tables["findings"], intervals),
        "sweep": lambda: sweep_display(tables["sweep"]),
        "mass": lambda: mass_display(tables["mass"], intervals),
        "speed": lambda: speed_display(tables["speed"]),
        "exact_mass": lambda: exact.mass_display(tables["exact_mass"], intervals),
        "rescoring": lambda: exact.rescoring_display(tables["rescoring"], intervals),
        "search_errors": lambda: exact.errors_display(tables["search_errors"], intervals),
        "diversity": lambda: diversity_display(tables["diversity"], intervals),
        "diversity_systems": lambda: diversity_display(tables["diversity_systems"], intervals),
        "tradeoff": lambda: tradeoff_display(tables["tradeoff"], intervals),
        "tuning": lambda: tuning_display(tables["tuning"]),
    }
    return {name: build() for name, build in builders.items() if name in tables}
