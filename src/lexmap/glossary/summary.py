"""How a glossary's file was understood."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from lexmap.constraints.terms import MAX_TERM_LENGTH, Stem, TermFit, check_fit
from lexmap.glossary.entries import Entry, Kind, Reading
from lexmap.glossary.glossary import Glossary, argument_for
from lexmap.io.dialect import Dialect
from lexmap.io.files import StrPath
from lexmap.io.header import Column, Sides
from lexmap.io.languages import languages_of

_FIRST = 5
_KINDS: tuple[Kind, ...] = ("required", "forbidden", "kept")


@dataclass
class GlossarySummary:
    """`counts` and `first`, a few (source, target) entries, are by kind. `str` gives it all.

    `left_out` names each row that gave no entry, with the reason.
    """

    shape: str = ""
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    languages: tuple[str, str] = ("", "")
    columns: dict[str, list[str]] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_KINDS, 0))
    first: dict[str, list[tuple[str, str]]] = field(default_factory=lambda: {k: [] for k in _KINDS})
    left_out: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        source, target = (each or "not named" for each in self.languages)
        facts = {
            "shape": self.shape,
            "encoding": self.encoding,
            "delimiter": self.delimiter and ("tab" if self.delimiter == "\t" else self.delimiter),
            "sheet": self.sheet,
            "languages": f"{source} to {target}" if any(self.languages) else "not named",
            "columns": "; ".join(f"{role} {', '.join(c)}" for role, c in self.columns.items()),
        }
        lines = [f"{name}: {value}" for name, value in facts.items() if value]
        for kind, count in self.counts.items():
            lines.append(f"{kind}: {count:,}")
            for source, target in self.first[kind]:
                entry = source if kind == "kept" else f"{source or '(anywhere)'} -> {target}"
                lines.append(f"  {entry}{' (stem)' * isinstance(target, Stem)}")
        lines.append(f"left out: {len(self.left_out):,}")
        return "\n".join(lines + [f"  {message}" for message in self.left_out])


def describe_glossary(
    path: StrPath,
    *,
    source: Column = None,
    target: Column = None,
    pair: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | int | None = None,
    ignore_case: bool = False,
    term_fit: TermFit = "natural",
) -> GlossarySummary:
    """How `Glossary.load` reads the file with these arguments. It raises where that does."""
    check_fit(term_fit)  # It changes nothing in the reading.
    sides = Sides(source, target, languages_of(pair))
    return summarise(path, sides, Dialect(encoding, delimiter, sheet, argument_for), ignore_case)


def summarise(path: StrPath, sides: Sides, dialect: Dialect, ignore_case: bool) -> GlossarySummary:
    summary, glossary = GlossarySummary(), Glossary(ignore_case)

    def watch(reading: Reading, entries: Iterable[Entry]) -> Iterator[Entry]:
        reading.passed_over, reading.any_direction = summary.left_out.append, True
        glossary.skipped = summary.left_out
        for entry in entries:
            source, target, kind, _ = entry
            if max(len(source), len(target)) <= MAX_TERM_LENGTH:
                # This is how DeepL's and Google's glossaries keep a term.
                kind = "kept" if kind == "required" and source == target else kind
                summary.counts[kind] += 1
                if summary.counts[kind] <= _FIRST:
                    summary.first[kind].append((source, target))
            yield entry
        summary.shape, summary.languages = reading.shape, reading.languages
        summary.columns = reading.columns

    noting = replace(dialect, note=lambda name, value: setattr(summary, name, value))
    glossary._read(path, sides, noting, watch)
    if summary.sheet is None:
        summary.encoding = summary.encoding or "utf-8"  # Or ASCII, which needs no decoder.
    return summary
