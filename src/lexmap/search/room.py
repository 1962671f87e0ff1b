"""When a left-to-right search lets an output grow past its usual limit."""

from collections.abc import Sequence

# In nats a token. Translations are far likelier than this, and a model that is lost is not.
_SURE = -2.0
_PHRASE = 4


def stretched(limit: int, usual: int, most: int, prefix: Sequence[int], logprob: float) -> int:
    """The new limit, when `prefix` has come up to `limit`. A loop gets more room only once."""
    goes_on = logprob > _SURE * len(prefix) and (limit == usual or not is_loop(prefix))
    return max(limit, min(2 * limit, most)) if goes_on else limit


def is_loop(tokens: Sequence[object]) -> bool:
    """Whether most phrases of its second half have come before."""
    phrases = [tuple(tokens[i : i + _PHRASE]) for i in range(len(tokens) - _PHRASE + 1)]
    first, second = phrases[: len(phrases) // 2], phrases[len(phrases) // 2 :]
    return 2 * len(set(second).difference(first)) < len(second)
