"""Giving a finished line the number of words that was asked for.

A search counts the words that its pieces spell. A line may have more or fewer: its bullets and tags
never reach the model, and Moses tokens lose their spaces.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from lexmap.constraints.length import MAX_WORDS, Words, count_words
from lexmap.constraints.terms import Constraints, alternatives
from lexmap.errors import Infeasible, LexmapError
from lexmap.metrics.tokenizers import is_unspaced
from lexmap.models.abilities import Loaded
from lexmap.text.normalize import normalize
from lexmap.translate.decoders import Outcome
from lexmap.translate.languages import languages_of_model
from lexmap.translate.searcher import Job

_MOST_TRIES = 6

Translate = Callable[[Sequence[str], Sequence[Any]], list[Outcome]]


def with_words(constraints: Any, words: Words) -> Any:
    """With this length, unless they have their own. What is no `Constraints` is refused later."""
    given = Constraints() if constraints is None else constraints
    lacks = isinstance(given, Constraints) and not given.words
    return replace(given, words=words) if lacks else constraints


def check_language(code: str) -> None:
    if is_unspaced(code):
        raise LexmapError(f"words counts what stands between spaces, and {code} has none")


def at_length(
    model: Loaded,
    translate: Translate,
    sources: Sequence[str],
    constraints: Sequence[Any],
    stands: int,
) -> list[Outcome]:
    """Only outputs of the right length.

    With `stands` above 0, a line is first translated without its length, and that list stands if so
    many of its best have the length anyway.
    """
    outcomes: dict[int, Outcome] = {}
    terms, asked = dict(enumerate(constraints)), {}
    for i, (source, own) in enumerate(zip(sources, constraints, strict=True)):
        if isinstance(own, Constraints) and own.words and isinstance(source, str):
            try:
                asked[i] = _length_for(model, source, own)
                terms[i] = replace(own, words=None if stands else asked[i])
            except LexmapError as error:
                outcomes[i] = error
                del terms[i]
    tried: dict[int, list[Words]] = {i: [] for i in asked}
    while terms:
        found = translate([sources[i] for i in terms], list(terms.values()))
        outcomes.update(zip(terms, found, strict=True))
        terms = {i: own for i, own in terms.items() if i in asked}
        for i, own in list(terms.items()):
            tried[i] += [own.words] if own.words else []
            outcomes[i], again = _judged(outcomes[i], asked[i], tried[i], stands)
            if again:
                terms[i] = replace(own, words=again)
            else:
                del terms[i]
    return [outcomes[i] for i in range(len(sources))]


def _length_for(model: Loaded, source: str, constraints: Constraints) -> Words:
    """What a line asks a Hugging Face model for is none of its words."""
    text, reader = normalize(source), model.source
    task, rest = reader.task_of(text) if hasattr(reader, "task_of") else ("", text)
    check_language(constraints.language or languages_of_model(model, task)[1])
    return Words.of(constraints.words, rest)


def _judged(
    found: Outcome, asked: Words, tried: list[Words], stands: int
) -> tuple[Outcome, Words | None]:
    """What has the length, and the length to search for next, if any."""
    nothing = Infeasible(f"found no translation of {asked}")
    if isinstance(found, LexmapError):
        return nothing if isinstance(found, Infeasible) and len(tried) > 1 else found, None
    kept = [each for each in found if not asked.excess(each.text)]
    if not tried:
        return kept, None if kept[:stands] == found[:stands] else asked
    if kept or not found:
        return kept, None
    others = (tried[-1].less(asked.excess(each.text)) for each in found)
    again = next((each for each in others if each not in tried), None)
    return nothing, again if len(tried) < _MOST_TRIES else None


def shared_out(words: Words, sentences: Sequence[Job], usual: Sequence[int]) -> list[Job]:
    """Each sentence of a line with a part of its `words`, in proportion to its `usual` number."""
    least = [
        max(1, sum(min(map(count_words, alternatives(term))) for term in terms.require))
        for _, terms in sentences
    ]

    def parts(total: int) -> list[int]:
        ends = [round(total * end / sum(usual)) for end in accumulate(usual, initial=0)]
        own = [max(end - start, n) for (start, end), n in zip(pairwise(ends), least, strict=True)]
        for _ in range(min(sum(own) - total, sum(own) - sum(least))):
            own[max(range(len(own)), key=lambda i: own[i] - least[i])] -= 1
        return own

    # Rounding could leave a sentence more of the fewest than of the most.
    fewest = parts(words.fewest)
    most = [MAX_WORDS] * len(fewest) if words.is_open else parts(words.most)
    return [
        (text, replace(terms, words=Words(min(low, high), high)))
        for (text, terms), low, high in zip(sentences, fewest, most, strict=True)
    ]
