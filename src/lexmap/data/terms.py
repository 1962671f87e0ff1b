"""Finding a dictionary's entries in a sentence and its reference."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from lexmap.constraints.terms import alternatives
from lexmap.data.parallel import map_chunks
from lexmap.glossary import matching
from lexmap.glossary.glossary import Glossary
from lexmap.glossary.matching import Match
from lexmap.records import Example, Term
from lexmap.text.occurrences import Text
from lexmap.text.segmenter import words_of

_LONGEST = 12  # Units in an entry: words, punctuation marks, Chinese characters.


def frequent_words(sentences: Iterable[str], count: int, processes: int = 1) -> set[str]:
    """The most frequent words, in lower case. Of equally frequent ones, the earlier counts."""

    def tally(chunk: list[str]) -> Counter[str]:
        return Counter(word for sentence in chunk for word in words_of(sentence.lower()))

    counts: Counter[str] = Counter()
    for part in map_chunks(tally, sentences if count else [], processes):
        counts.update(part)
    return {word for word, _ in counts.most_common(count)}


def find(text: str, entries: Container[str], any_first_letter: bool = False) -> list[Match]:
    """Every place where an entry stands as whole words, spelt as it is, longest first.

    With `any_first_letter`, the sentence's first word also matches in lower case.
    """
    read = Text(text)
    first = next((i for i, letter in enumerate(read.key) if letter.isalnum()), -1)

    def look_up(start: int, end: int) -> tuple[str, ...]:
        span = read.key[start:end] if read.key == text else text[slice(*read.span(start, end))]
        small = span[0].lower() + span[1:] if start == first and any_first_letter else span
        found = (span,) if span in entries else ()
        return (*found, small) if small != span and small in entries else found

    found = matching.find(read, matching.spans(read, _LONGEST, len(text)), look_up)
    return [Match(*read.span(*each[:2]), (entry,)) for each in found for entry in each.entries]


class TermFinder:
    """Terms are the longest matches that do not overlap, unless all their words are `frequent`."""

    def __init__(self, entries: Iterable[tuple[str, str]], frequent: set[str]) -> None:
        self._frequent = frequent
        self._translations: dict[str, set[str]] = {}
        self._targets = set()
        for source, target in entries:
            self._translations.setdefault(source, set()).add(target)
            self._targets.add(target)

    def in_both(self, source: str, reference: str) -> list[Term]:
        """Entries whose source is in the sentence and target in the reference, in source order."""
        targets = find(reference, self._targets)
        taken: dict[Match, Match] = {}
        for match in self._rare(find(source, self._translations, any_first_letter=True)):
            free = (
                target
                for target in targets
                if target.entries[0] in self._translations[match.entries[0]]
                and not target.overlaps(taken.values())
            )
            if not match.overlaps(taken) and (target := next(free, None)):
                taken[match] = target
        return [
            Term(source[m.start : m.end], target.entries[0]) for m, target in sorted(taken.items())
        ]

    def in_reference(self, reference: str) -> list[Term]:
        """Distinct targets in the reference alone, in its order (the paper's Appendix A.2)."""
        taken = matching.without_overlaps(self._rare(find(reference, self._targets)))
        return [Term(None, entry) for entry in dict.fromkeys(m.entries[0] for m in taken)]

    def _rare(self, matches: list[Match]) -> Iterator[Match]:
        return (m for m in matches if is_rare(m.entries[0], self._frequent))


def is_rare(term: str, frequent: set[str]) -> bool:
    return not frequent.issuperset(words_of(term.lower()))


def with_glossary(example: Example, glossary: Glossary) -> Example:
    """With what `lexmap translate` would require and forbid, which never sees a reference."""
    asked = glossary.constraints(example.source)
    required = zip(asked.sources, asked.require, strict=True)
    targets = ((source, alternatives(item)) for source, item in required)
    terms = [Term(source, first, tuple(others)) for source, (first, *others) in targets]
    return replace(example, terms=terms, banned=list(asked.forbid))
