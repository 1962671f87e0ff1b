"""One call's search, as users want it: with different texts in a list, and a DAT that is fluent."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lexmap.constraints.terms import Constraints
from lexmap.records import Hypothesis
from lexmap.search.base import MAX_BEAM, Search
from lexmap.translate.decoders import Outcome

Job = tuple[str, Constraints]

# A list with too few different texts is searched again with so many times the beam.
_WIDER = (2, 4, 8)
_REPEAT = re.compile(r"\b(\w+(?: \w+){0,2}) \1\b", re.IGNORECASE)


@dataclass(frozen=True)
class Searcher:
    """`run` searches segments under their constraints, with the options that it is given.

    `scored` gives hypotheses the scores that they would have if they were found for a segment.
    """

    run: Callable[[Sequence[str], Sequence[Constraints], Any], list[Outcome]]
    search: Search
    options: Any
    nbest: int
    scored: Callable[[str, list[Hypothesis]], list[Hypothesis]]

    def hasty(self) -> list["Searcher"]:
        """For a first glance, and for further searches. Most searches are their own for both."""
        options = (self.options.model_copy(update=each) for each in self.search.haste(self.options))
        return [self if each == self.options else replace(self, options=each) for each in options]

    def __call__(self, jobs: Sequence[Job], task: str) -> list[Outcome]:
        """`task` is put before each source."""
        outcomes: list[Outcome] = [[] for _ in jobs]

        def run(places: list[int], **changes: Any) -> None:
            sources, terms = [task + jobs[i][0] for i in places], [jobs[i][1] for i in places]
            found = self.run(sources, terms, self.options.model_copy(update=changes))
            for i, each in zip(places, found, strict=True):
                outcomes[i] = each if isinstance(each, list) else outcomes[i] or each

        bars = [self._bars_stutter and not _REPEAT.search(source) for source, _ in jobs]
        for barred in set(bars):
            places = [i for i, each in enumerate(bars) if each == barred]
            changes = {"no_stutter": True} if barred else {}
            run(places, **changes)
            for times in _WIDER if self.nbest > 1 else ():
                if places := [i for i in places if self._is_short(outcomes[i])]:
                    run(places, beam=min(times * self.options.beam, MAX_BEAM), **changes)
        return outcomes

    @property
    def _bars_stutter(self) -> bool:
        """On a DAT, unless the caller has chosen. It gives way where a source repeats itself."""
        unset = type(self.options).model_fields.keys() - self.options.model_fields_set
        return self.search.needs == "lattice" and "no_stutter" in unset

    def _is_short(self, found: Outcome) -> bool:
        return isinstance(found, list) and len(self.distinct(found)) < self.nbest <= len(found)

    def distinct(self, found: list[Hypothesis]) -> list[Hypothesis]:
        """Of those that spell one text, the first. Draws keep their repeats."""
        if self.search.draws or self.nbest == 1:
            return found
        best: dict[str, Hypothesis] = {}
        for each in found:
            best.setdefault(each.text, each)
        return list(best.values())
