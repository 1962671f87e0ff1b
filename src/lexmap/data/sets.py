"""Building validation and test sets, with or without terms."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from lexmap.data.corpus import read_pairs, read_translations
from lexmap.data.dictionary import read_dictionary
from lexmap.data.listed import read_listed_terms
from lexmap.data.settings import EvaluationSet, ListedTerms, Terms
from lexmap.data.terms import TermFinder, frequent_words
from lexmap.errors import LexmapError
from lexmap.io.files import StrPath
from lexmap.records import Example, even_sample


def build_set(
    name: str,
    settings: EvaluationSet,
    train: StrPath | None,
    processes: int = 1,
    pair: str | None = None,
) -> list[Example]:
    """`train` is the filtered training corpus, if any, which says what words are frequent."""
    examples = [
        Example(line, source, reference, [], others)
        for line, source, reference, *others in read_translations(settings.corpus, pair)
    ]
    if not examples:
        raise LexmapError(f"the set {name} has no sentences")
    if isinstance(settings.terms, ListedTerms):
        listed = read_listed_terms(settings.terms, examples)
        if not listed:
            raise LexmapError(f"{settings.terms.file} lists no term for the set {name}")
        examples = [replace(e, terms=listed[e.line]) for e in examples if e.line in listed]
    elif settings.terms:
        examples = _with_terms(examples, settings.terms, train, processes, pair)
        if not examples:
            raise LexmapError(
                f"no sentence of the set {name} has a term from {settings.terms.dictionary}; "
                "check terms.reverse and terms.skip_frequent"
            )
    return even_sample(examples, settings.sentences)


def _pairs(train: StrPath | None) -> Iterable[tuple[str, str]]:
    return read_pairs(train) if train else []


def _with_terms(
    examples: list[Example], terms: Terms, train: StrPath | None, processes: int, pair: str | None
) -> list[Example]:
    entries = read_dictionary(terms.dictionary, terms.columns, pair, terms.reverse)
    side = 0 if terms.match == "both" else 1
    finder = TermFinder(
        entries,
        frequent_words((row[side] for row in _pairs(train)), terms.skip_frequent, processes),
    )
    found = (
        finder.in_reference(e.reference) if side else finder.in_both(e.source, e.reference)
        for e in examples
    )
    return [replace(e, terms=terms) for e, terms in zip(examples, found, strict=True) if terms]


def describe_set(
    examples: list[Example], settings: EvaluationSet, pair: str, train: StrPath | None
) -> dict[str, Any]:
    """`in_training` counts sentences that were trained on, as `held_out` did not name this set."""
    sources = {example.source for example in examples}
    seen = {source for source, _ in _pairs(train) if source in sources}
    return {
        "pair": pair,
        "sentences": len(examples),
        "terms": sum(len(example.terms) for example in examples),
        "term_order": _term_order(settings.terms) if settings.terms else None,
        "in_training": sum(example.source in seen for example in examples) if train else None,
    }


def _term_order(terms: Terms | ListedTerms) -> str:
    if isinstance(terms, ListedTerms):
        return "list"
    return "source" if terms.match == "both" else "reference"
