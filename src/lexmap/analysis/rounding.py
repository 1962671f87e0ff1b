"""How many decimals a test's numbers need, so that rounding never contradicts its verdict."""

from lexmap.analysis.settings import significant

_MOST_DIGITS = 12


def p_value_digits(p_value: float, confidence: float, fewest: int) -> int:
    """0.04995 is significant at 95%, so it is not written as 0.050."""
    verdict = significant(p_value, confidence)
    enough = range(fewest, _MOST_DIGITS)
    return next(
        (n for n in enough if significant(round(p_value, n), confidence) == verdict), _MOST_DIGITS
    )


def bound_digits(bound: float, fewest: int) -> int:
    """An interval that starts at 0.003 leaves out 0, so that is not written as 0.00."""
    return next((n for n in range(fewest, _MOST_DIGITS) if round(bound, n)), fewest)
