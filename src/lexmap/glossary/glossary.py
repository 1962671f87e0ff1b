"""The public way to use a glossary."""

import re
import warnings
from collections.abc import Iterable, Sequence

from lexmap.constraints.terms import MAX_TERM_LENGTH, Constraints
from lexmap.errors import LexmapError
from lexmap.glossary import matching
from lexmap.glossary.combining import Found, combine, contradicts, with_capitals
from lexmap.glossary.entries import Entry, Incomplete, located
from lexmap.glossary.formats import read_entries
from lexmap.glossary.matching import Match
from lexmap.io.dialect import Dialect
from lexmap.io.files import StrPath
from lexmap.io.header import Column, Sides
from lexmap.io.languages import languages_of
from lexmap.io.lines import opener_of
from lexmap.text.normalize import normalize

MAX_SENTENCE = 20_000
# Word processors put in typographic apostrophes and hyphens, where the other file may have none.
_PLAIN = str.maketrans("’ʼ‘‐‑", "'''--")


def _argument(name: str) -> str:
    return "source= and target=" if name == "columns" else f"{name}="


def _small(text: str) -> str:
    return text.replace("İ", "i").lower().replace("ς", "σ")


class Glossary:
    """Source terms with their required and forbidden targets. Get one from `Glossary.load`.

    `skipped` has a message, with the file and the line, for each row that was left out.
    """

    def __init__(self, ignore_case: bool = False) -> None:
        self.skipped: list[str] = []
        self._ignore_case = ignore_case
        self._targets: dict[str, tuple[str, ...]] = {}
        self._bans: dict[str, tuple[str, ...]] = {}
        self._longest = 0

    @classmethod
    def load(
        cls,
        path: StrPath,
        *,
        source: Column = None,
        target: Column = None,
        pair: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        sheet: str | int | None = None,
        ignore_case: bool = False,
    ) -> "Glossary":
        """Read CSV, TSV, a spreadsheet, TBX, Wiktextract JSONL or a Wiktionary dictionary.

        `source` and `target` are each a language, a column's heading or its number from 1. A
        `pair` such as `en-de` stands in for them where the file names its languages. The next
        three are for a file that leaves them open. If rows are left out, there is one warning.
        """
        glossary = cls(ignore_case)
        sides = Sides(source, target, languages_of(pair))
        glossary._read(path, sides, Dialect(encoding, delimiter, sheet, _argument))
        if skipped := glossary.skipped:
            more = f" (and {len(skipped) - 1} more; see `skipped`)" if len(skipped) > 1 else ""
            warnings.warn(skipped[0] + more, stacklevel=2)
        return glossary

    @classmethod
    def of(cls, entries: Iterable[Entry], name: str, ignore_case: bool = False) -> "Glossary":
        """From entries of the file `name` that are read already. An unusable one is an error."""
        glossary = cls(ignore_case)
        for entry in entries:
            if fault := glossary._add(entry):
                raise LexmapError(f"{located(name, entry.place)}: {fault}")
        return glossary

    def _read(self, path: StrPath, sides: Sides, dialect: Dialect) -> None:
        name, before = str(path), len(self.skipped)
        given = [str(side) for side in sides[:2] if side is not None]
        if len(set(given)) < len(given) or any(re.fullmatch(r"0*|-\d+", side) for side in given):
            raise LexmapError(f"{dialect.option('columns')} must name two columns, counted from 1")

        mistakes = []

        def report(error: LexmapError) -> None:
            self.skipped.append(str(error))
            mistakes.extend([] if isinstance(error, Incomplete) else [str(error)])

        kept = 0
        for entry in read_entries(name, opener_of(path), sides, dialect, report):
            if fault := self._add(entry):
                self.skipped.append(f"{located(name, entry.place)}: {fault}")
            else:
                kept += 1
        if len(mistakes) > max(kept, 1):  # The rest is then likely to be misread, too.
            raise LexmapError(f"{mistakes[0]}; most rows are unusable")
        if not kept:
            cause = self.skipped[before:][:1]
            raise LexmapError(
                f"{cause[0]}; the file has no entry at all" if cause else f"{name} has no entries"
            )

    def _add(self, entry: Entry) -> str | None:
        source, target, forbidden, _ = entry
        if len(source) > MAX_TERM_LENGTH or len(target) > MAX_TERM_LENGTH:
            length = max(len(source), len(target))
            return f"a term has {length} characters; the limit is {MAX_TERM_LENGTH}"
        key = self._key(source)
        if len(key) > self._longest:
            self._longest = len(key)
        ours, theirs = (self._bans, self._targets) if forbidden else (self._targets, self._bans)
        if target not in (known := ours.get(key, ())):
            ours[key] = (*known, target)
        if forbidden:
            self._targets.setdefault(key, ())
        if key in theirs and any(
            contradicts(target, each) if forbidden else contradicts(each, target)
            for each in theirs[key]
        ):
            return f"{str(target)!r} is both required and forbidden for {source!r}"
        return None

    def _key(self, text: str) -> str:
        """As long as `text`, so that places in the one are places in the other."""
        text = text if text.isascii() else text.translate(_PLAIN)
        return _small(text) if self._ignore_case else text

    def __len__(self) -> int:
        """The number of source terms."""
        return len(self._targets) - ("" in self._targets)

    def constraints(
        self,
        sentence: str,
        given: Constraints | None = None,
        *,
        sources: Sequence[str | None] = (),
    ) -> Constraints:
        """What the glossary asks of this sentence's translation, in the order of the source.

        Terms that are `given` are kept, and win over the glossary's. `sources` may say what each
        of the given required terms translates, so that it replaces the entry for those words.
        """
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
        everywhere = with_capitals(self._bans.get("", ())) if text else []
        return combine(found, everywhere, Constraints() if given is None else given, places)

    def source_terms(self, sentence: str) -> list[str]:
        """For each item that `constraints(sentence)` requires, the words that it translates."""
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
            targets: Sequence[str] = self._targets[entry]
            if start in openings and not text[start].islower():
                targets = with_capitals(targets)
            bans = with_capitals(self._bans.get(entry, ()))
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
