"""Which sentences of a set were trained on, and whether that spoils its scores."""

from collections.abc import Iterable, Sequence

from lexmap.data.lengths import words_in
from lexmap.records import Example

# Any large corpus has "Thank you.", and so may a test set that owes it nothing.
_PHRASE = 4  # Words.
_SHARE = 0.02  # Of the set's words, for all such phrases together.


def trained_on(examples: Sequence[Example], train: Iterable[tuple[str, str]]) -> list[Example]:
    """Those whose source or one of whose references is a side of a training pair."""
    texts = {text for example in examples for text in _texts(example)}
    seen = {side for pair in train for side in pair if side in texts}
    return [example for example in examples if not seen.isdisjoint(_texts(example))]


def is_chance(seen: Sequence[Example], examples: Sequence[Example]) -> bool:
    """Whether the `seen` sentences are only a few stock phrases."""
    lengths = [_length(example) for example in seen]
    return max(lengths, default=0) <= _PHRASE and sum(lengths) <= _SHARE * sum(
        map(_length, examples)
    )


def _texts(example: Example) -> list[str]:
    return [example.source, example.reference, *example.other_references]


def _length(example: Example) -> int:
    return words_in(example.source or example.reference)
