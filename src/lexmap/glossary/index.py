"""A glossary's entries by their source, and what they ask of a sentence."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from lexmap.constraints.terms import (
    MAX_TERM_LENGTH,
    Constraints,
    Natural,
    Stem,
    alternatives,
    fitted,
    respelt,
)
from lexmap.errors import LexmapError
from lexmap.glossary import matching
from lexmap.glossary.combining import Found, combine, contradicts, same
from lexmap.glossary.entries import Entry
from lexmap.glossary.inflected import Inflected
from lexmap.glossary.matching import Match, Source
from lexmap.text.natural import find_natural
from lexmap.text.normalize import normalize
from lexmap.text.occurrences import Span, Text
from lexmap.text.words import capitals, caseless, folded, same_but_for_case

MAX_SENTENCE = 20_000
_TURKIC = ("tr", "az")
# Normalised text without these is folded already, and has no access key.
_SPECIAL = re.compile("[&_~´\u0100-\U0010ffff]")
_TURKIC_LETTER = re.compile("[ıİğĞşŞəƏ]")


class Index:
    """`Glossary` without the reading of files.

    `languages` are those of the source and the target, where known. They give the forms of words,
    and tell what `I` stands for. Every entry must be added before a sentence is looked at.
    """

    def __init__(self, ignore_case: bool = False, term_fit: str = "exact") -> None:
        self.languages: Sequence[str | None] = (None, None)
        self._ignore_case, self._fit = ignore_case, term_fit
        # These are by folded source. Every source is in the first.
        self._targets: dict[str, list[str]] = {}
        self._bans: dict[str, list[str]] = {}
        self._kept: set[str] = set()
        self._longest = 0
        self._has_turkic_targets = False
        # The sources that are not their own `caseless` form, by that form.
        self._cased: dict[str, list[str]] = {}
        # For sources with bans, by `_group`: the folded targets that are required and forbidden.
        self._both: dict[str, tuple[set[str], set[str]]] = {}

    def add(self, entry: Entry) -> str | None:
        """Returns what is wrong with the entry, if anything is."""
        source, target, kind, _ = entry
        if len(source) > MAX_TERM_LENGTH or len(target) > MAX_TERM_LENGTH:
            length = max(len(source), len(target))
            return f"a term has {length} characters; the limit is {MAX_TERM_LENGTH}"
        key = source
        if special := _SPECIAL.search(source + target):
            key = _key(source)
            if not folded(target).strip() or (source and not key):
                return "a term has only invisible characters"
            self._has_turkic_targets |= _TURKIC_LETTER.search(target) is not None
        if key not in self._targets:
            self._targets[key] = []
            if len(key) > self._longest:
                self._longest = len(key)
            if (small := caseless(key) if special else key.casefold()) != key:
                self._cased.setdefault(small, []).append(key)
        if kind == "kept":
            self._kept.add(key)
        else:
            (self._targets if kind == "required" else self._bans).setdefault(key, []).append(target)
        if self._bans and self._clashes(key, target, kind == "forbidden"):
            return f"{str(target)!r} is both required and forbidden for {source!r}"
        return None

    def _clashes(self, key: str, target: str, forbidden: bool) -> bool:
        group = caseless(key) if self._ignore_case else key
        if group not in self._both:
            if not forbidden:
                return False
            keys = self._in_any_case(key) if self._ignore_case else [key]
            known = {same(each) for k in keys for each in self._targets[k]}
            self._both[group] = known | self._kept.intersection(keys), set()
        targets, bans = self._both[group]
        (bans if forbidden else targets).add(target := same(target))
        return contradicts(target, targets) if forbidden else bool({target, Stem(target)} & bans)

    def __len__(self) -> int:
        """The number of source terms."""
        keys = set(map(caseless, self._targets)) if self._ignore_case else self._targets
        return len(keys) - ("" in keys)

    def constraints(self, sentence: str, given: Constraints | None) -> Constraints:
        """See `Glossary.constraints`."""
        if not isinstance(sentence, str):
            raise LexmapError(f"a source must be text, not {sentence!r}")
        if not isinstance(given, Constraints | None):
            raise LexmapError(f"given must be Constraints, not {given!r}")
        if len(sentence) > MAX_SENTENCE:
            raise LexmapError(
                f"the source has {len(sentence):,} characters; the limit is {MAX_SENTENCE:,}"
            )
        text, given = normalize(sentence), Constraints() if given is None else given
        found, taken = self._find(text, given)
        everywhere = self._fitted(self._bans.get("", ()), True) if text else []
        given = replace(given, language=given.language or self.languages[1] or "")
        return combine(text, found, everywhere, given, taken)

    def _find(self, text: str, given: Constraints) -> tuple[list[Found], dict[int, Span]]:
        """The terms beside the sources of those that are given, and where each of those is."""
        source = Source(text, japanese=self.languages[0] == "ja")
        varies = self._ignore_case or source.capitals or self._fit == "natural"
        longest = self._longest * (2 if varies else 1)  # ß and SS, or an ending.
        spans = matching.spans(source.text, self._longest, longest)
        matches = [
            match
            for match in matching.find(source.text, spans, lambda i, j: self._look_up(source, i, j))
            if source.is_whole(match, linked=all(map(self._is_kept, match.entries)))
        ]
        taken = self._places(source.text, given, matching.without_overlaps(matches))
        free = matching.without_overlaps(m for m in matches if not m.overlaps(taken.values()))
        places = {i: source.text.span(*match[:2]) for i, match in taken.items()}
        return [self._found(source, match) for match in free], places

    def _places(self, text: Text, given: Constraints, terms: list[Match]) -> dict[int, Match]:
        """Where each given term's source stands, by preference where one of `terms` does."""
        places: dict[int, Match] = {}
        spans = {term[:2] for term in terms}
        for i, source in enumerate(given.sources):
            every = _any_case(text, caseless(key := _key(normalize(source or ""))))
            if key and any(isinstance(p, Natural) for p in alternatives(given.require[i])):
                forms = find_natural(Text(text.key), key.lower(), self.languages[0] or "en", False)
                every += [Match(start, end, (key,)) for start, end, _ in forms]
            if free := [match for match in every if not match.overlaps(places.values())]:
                at = given.places[i]
                places[i] = max(free, key=lambda m: (text.span(*m[:2])[0] == at, m[:2] in spans))
        return places

    def _is_kept(self, key: str) -> bool:
        """DeepL and Google say so with the same term twice."""
        return key in self._kept or self._targets[key] == [key]

    def _look_up(self, source: Source, start: int, end: int) -> tuple[str, ...]:
        """The sources that a span stands for."""
        if (found := self._as_written(source, start, end)) or self._fit == "exact":
            return found
        span = source.text.key[start:end]
        for form in (span, *self._inflected.sources_of(span)):
            if keys := tuple(key for key in self._in_any_case(form) if self._may_be(span, key)):
                return keys
        return ()

    @cached_property
    def _inflected(self) -> Inflected:
        return Inflected(self._targets, *self.languages)

    def _may_be(self, span: str, key: str) -> bool:
        """Whether words that differ from a source in their case or endings still stand for it."""
        targets, inflected = self._targets[key], self._inflected
        is_kept = self._is_kept(key) or any(key in target.split() for target in targets)
        if not (self._ignore_case or key.islower()) and inflected.mistakes_name(span, key, is_kept):
            return False
        return not inflected.is_other_class(
            span, key, [*targets, *self._bans.get(key, ())] or [key]
        )

    def _as_written(self, source: Source, start: int, end: int) -> tuple[str, ...]:
        span = source.text.key[start:end]
        if self._ignore_case:
            return self._in_any_case(span)
        if span in self._targets:
            return (span,)
        if start in source.capitals and end - 1 in source.capitals:
            return self._in_any_case(span)
        if start in source.openings and span[0].isupper():
            return tuple(key for key in self._in_any_case(span) if key[1:] == span[1:])[:1]
        return ()

    def _in_any_case(self, span: str) -> tuple[str, ...]:
        """With an `I`, a Turkish entry comes first: `SINIR` is `sınır` sooner than `sinir`."""
        small = caseless(span)
        if small not in self._targets and small not in self._cased:
            return ()
        keys = [*[small] * (small in self._targets), *self._cased.get(small, ())]
        turkish = tuple(key for key in keys if same_but_for_case(key, span, turkish=True))
        if self.languages[0] in _TURKIC or any("ı" in key for key in turkish):
            return turkish
        return tuple(key for key in keys if same_but_for_case(key, span, turkish=False)) or turkish

    def _found(self, source: Source, match: Match) -> Found:
        start, end, keys = match
        targets = list(dict.fromkeys(target for key in keys for target in self._targets[key]))
        # A capital that only the sentence gives the word may go over to its translation.
        first = source.text.key[start]
        lent = first.isupper() and start not in source.capitals and keys[0][0].islower()
        opens = lent or (start in source.openings and not first.islower())
        is_name = all(map(self._is_kept, keys))
        targets = self._fitted(targets, opens, "exact" if is_name else None)
        written = source.written(start, end)
        if not self._kept.isdisjoint(keys) or (is_name and caseless(written) != caseless(keys[0])):
            is_uninflected = caseless(folded(written)) == caseless(keys[0])
            targets = list(dict.fromkeys([written, *targets, *([] if is_uninflected else keys)]))
        bans = self._fitted([ban for key in keys for ban in self._bans.get(key, ())], True)
        return Found(*source.text.span(start, end), targets, bans)

    def _fitted(self, terms: Sequence[str], capital: bool, fit: str | None = None) -> list[str]:
        """A natural term may always have a capital, and another may be given one."""
        own = [fitted(term, fit or self._fit) for term in terms]
        plain = [term for term in own if capital and not isinstance(term, Natural)]
        return list(dict.fromkeys([*own, *self._with_capitals(plain)]))

    def _with_capitals(self, terms: Iterable[str]) -> list[str]:
        """The terms, and how they would open a sentence."""
        if language := self.languages[1]:
            wanted = slice(-1, None) if language in _TURKIC else slice(1)
        else:
            wanted = slice(None if self._has_turkic_targets else 1)
        terms = list(terms)
        forms = (respelt(term, form) for term in terms for form in capitals(term)[wanted])
        return list(dict.fromkeys([*terms, *forms]))


def _key(source: str) -> str:
    """Folded, and without the mark of an access key."""
    if "&" in source or "_" in source or "~" in source:
        return Text(source).without_access_keys().key.strip()
    return folded(source).strip()


def _any_case(text: Text, wanted: str) -> list[Match]:
    spans = matching.spans(text, len(wanted), len(wanted))
    return matching.find(text, spans, lambda i, j: (wanted,) * (caseless(text.key[i:j]) == wanted))
