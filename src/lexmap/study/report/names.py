"""What systems and metrics are called, and how their numbers are written."""

import math
from collections.abc import Iterable

import pandas as pd

from lexmap.analysis.rounding import bound_digits, p_value_digits
from lexmap.registry import METRICS

SYNTHETIC = "Synthetic data: these numbers say nothing about real translation."
NO_VALUE = "–"

_SYSTEMS = {"transformer": "Transformer", "gbs": "GBS", "dat": "DAT", "lexmap": "LexMAP"}
_MODELS = {"ar": "Transformer", "dat": "DAT", "distilled": "Distilled DAT"}


def system_name(system: str) -> str:
    return _SYSTEMS.get(system, system)


def model_name(model: str) -> str:
    return _MODELS.get(model, model)


def number(value: float, digits: int, signed: bool = False) -> str:
    if math.isnan(value):
        return NO_VALUE
    rounded = round(value, digits) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
    return f"{rounded:{'+' if signed and rounded else ''}.{digits}f}".replace("-", "−")


def digits_for(values: Iterable[float], significant: int, fewest: int = 0) -> int:
    """The decimals at which the smallest positive value still shows `significant` digits."""
    smallest = min((value for value in values if value > 0), default=1)
    exponent = int(f"{smallest:.{significant - 1}e}".partition("e")[2])
    return max(fewest, min(significant - 1 - exponent, 9))


def score(value: float, metric: str) -> str:
    """A metric's value. Coverage reads 100.0 only if no term at all is missed.

    Likewise forbidden terms read 0.0 only if none appears.
    """
    if metric == "coverage" and 99.9 < value < 100:
        value = 99.9
    if metric == "forbidden" and 0 < value < 0.1:
        value = 0.1
    return number(value, METRICS[metric].digits)


def interval(low: float, high: float, digits: int, signed: bool = False) -> str:
    """One that is `signed` is set against 0, so no end is rounded to that."""
    if math.isnan(low):
        return ""
    ends = (
        number(end, bound_digits(end, digits) if signed else digits, signed) for end in (low, high)
    )
    return f"[{', '.join(ends)}]"


def percent(share: float, digits: int = 1) -> str:
    return NO_VALUE if math.isnan(share) else f"{number(100 * share, digits)}%"


def p_value(value: float, confidence: float) -> str:
    if value < 0.001 and confidence <= 0.999:
        return "p < 0.001"
    return f"p = {value:.{p_value_digits(value, confidence, digits_for([value], 1, 3))}f}"


def plural(count: float, noun: str) -> str:
    return f"{int(count):,} {noun}{'' if count == 1 else 's'}"


def intervals_note(confidence: float) -> str:
    return f"Brackets hold {100 * confidence:g}% bootstrap intervals over sentences."


def sweep_title(name: str, rows: pd.DataFrame) -> str:
    """A set's name, with the number of its sentences that the sweep decoded."""
    return f"{name} ({plural(rows['sentences'].iloc[0], 'sentence')})"
