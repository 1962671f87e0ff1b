"""A glossary's entries by their source, and what they ask of a sentence."""

from collections.abc import Sequence

from lexmap.constraints.terms import MAX_TERM_LENGTH, Constraints
from lexmap.errors import LexmapError
from lexmap.glossary import matching
from lexmap.glossary.combining import Found, combine, contradicted, contradicts, with_capitals
from lexmap.glossary.entries import Entry
from lexmap.glossary.matching import Match
from lexmap.text.normalize import normalize

MAX_SENTENCE = 20_000
# Word processors put in typographic apostrophes and hyphens, where the other file may have none.
_PLAIN = str.maketrans("’ʼ‘‐‑", "'''--")


def _small(text: str) -> str:
    return text.replace("İ", "i").lower().replace("ς", "σ")


class Index:
    """`Glossary` without the reading of files."""

    def __init__(self, ignore_case: bool = False) -> None:
        self._ignore_case = ignore_case
        # The inner dictionaries are ordered sets.
        self._targets: dict[str, dict[str, None]] = {}
        self._bans: dict[str, dict[str, None]] = {}
        self._kept: set[str] = set()
        self._longest = 0

    def add(self, entry: Entry) -> str | None:
        """Returns what is wrong with the entry, if anything is."""
        source, target, kind, _ = entry
        if (length := max(len(source), len(target))) > MAX_TERM_LENGTH:
            return f"a term has {length} characters; the limit is {MAX_TERM_LENGTH}"
        key = self._key(source)
        self._longest = max(self._longest, len(key))
        targets = self._targets.setdefault(key, {})
        if kind == "forbidden":
            self._bans.setdefault(key, {})[target] = None
            clash = contradicts(target, targets)
        else:
            if kind == "kept":
                self._kept.add(key)
            else:
                targets[target] = None
            clash = key in self._bans and contradicted(target, self._bans[key])
        return f"{str(target)!r} is both required and forbidden for {source!r}" if clash else None

    def _key(self, text: str) -> str:
        """As long as `text`, so that places in the one are places in the other."""
        text = text if text.isascii() else text.translate(_PLAIN)
        return _small(text) if self._ignore_case else text

    def __len__(self) -> int:
        """The number of source terms."""
        return len(self._targets) - ("" in self._targets)

    def constraints(
        self, sentence: str, given: Constraints | None, sources: Sequence[str | None]
    ) -> Constraints:
        """See `Glossary.constraints`."""
        if not isinstance(sentence, str):
            raise LexmapError(f"a source must be text, not {sentence!r}")
        if not isinstance(given, Constraints | None):
            raise LexmapError(f"given must be Constraints, not {given!r}")
        if len(sentence) > MAX_SENTENCE:
            raise LexmapError(
                f"the source has {len(sentence):,} characters; the limit is {MAX_SENTENCE:,}"
            )
        text = normalize(sentence)
        found, places = self._find(text, sources)
        everywhere = with_capitals(list(self._bans.get("", ()))) if text else []
        return combine(found, everywhere, Constraints() if given is None else given, places)

    def source_terms(self, sentence: str) -> list[str]:
        """See `Glossary.source_terms`."""
        text = normalize(sentence)
        return [text[each.start : each.end] for each in self._find(text, ())[0] if each.targets]

    def _find(self, text: str, sources: Sequence[str | None]) -> tuple[list[Found], dict[int, int]]:
        """The terms beside `sources`, and where each of those starts."""
        key, openings = self._key(text), matching.openings(text)
        spans = matching.spans(key, self._longest, self._longest)
        matches = matching.whole_chinese_words(
            text, matching.find(key, self._targets, spans, openings)
        )
        taken = self._places(key, sources, matching.without_overlaps(matches))
        found = []
        for start, end, entry in matching.without_overlaps(
            match for match in matches if not match.overlaps(taken.values())
        ):
            targets = list(self._targets[entry])
            if start in openings and not text[start].islower():
                targets = with_capitals(targets)
            if entry in self._kept:
                targets = list(dict.fromkeys([text[start:end], *targets]))
            bans = with_capitals(list(self._bans.get(entry, ())))
            found.append(Found(start, end, targets, bans))
        return found, {i: match.start for i, match in taken.items()}

    def _places(
        self, text: str, sources: Sequence[str | None], terms: list[Match]
    ) -> dict[int, Match]:
        """Where each of `sources` stands, by preference where one of `terms` does."""
        places: dict[int, Match] = {}
        spans = {term[:2] for term in terms}
        for i, source in enumerate(sources):
            if source := _small(self._key(normalize(source or ""))):
                candidates = matching.spans(text, len(source), len(source))
                every = matching.find(_small(text), [source], candidates, [])
                if free := [match for match in every if not match.overlaps(places.values())]:
                    places[i] = max(free, key=lambda match: match[:2] in spans)
        return places
