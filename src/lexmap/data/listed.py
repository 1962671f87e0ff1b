"""Reading the terms that come with a published test set. They keep the list's order."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from lexmap.constraints.terms import alternatives, fitted
from lexmap.data.jsonl import json_rows
from lexmap.data.settings import ListedTerms
from lexmap.data.sgml import read_segments, tagged_terms, unescape, without_terms
from lexmap.data.texts import open_texts
from lexmap.data.tsv import numbered_rows
from lexmap.errors import LexmapError
from lexmap.io.dialect import config_key
from lexmap.records import Example, Term
from lexmap.text.normalize import normalize

# Where a row stands in its file, the corpus's line that it is about, and its terms.
Row = tuple[str, int, list[Term]]

_JOINS = re.compile(r"@@ | ?@(-)@ ?")
_ELIDED = re.compile(r" ?' ")  # As in `l' hôpital`, which was tokenised.
_SAME_SENTENCE = 0.9  # Of the letters; a tokeniser may have rewritten a few.


def read_listed_terms(settings: ListedTerms, examples: Sequence[Example]) -> dict[int, list[Term]]:
    """The terms of each line that has some. `examples` are the whole corpus."""
    read = {
        "dinu": _dinu_rows,
        "fairseq": _fairseq_rows,
        "wmt21": _wmt21_rows,
        "wmt25": _wmt25_rows,
    }
    sources = {example.line: example.source for example in examples}
    terms: dict[int, list[Term]] = {}
    for where, line, listed in read[settings.format](settings, sources):
        if line in terms:
            raise LexmapError(f"{where}: line {line} of the corpus already has its terms")
        if listed:
            terms[line] = [_fitted(term, settings) for term in listed]
    return terms


def _fitted(term: Term, settings: ListedTerms) -> Term:
    first, *others = (fitted(each, settings.term_fit) for each in alternatives(term.required))
    return Term(term.source, first, tuple(others) if settings.alternatives else ())


def _dinu_rows(settings: ListedTerms, sources: dict[int, str]) -> Iterator[Row]:
    """A row's number, the corpus's line from 1, then source and target terms in turn."""
    rows, strays, above = 0, [], []
    for where, raw in numbered_rows(settings.file):
        cells = [normalize(cell) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if not cells:
            continue
        cells[:2] = (cell.removesuffix(".0") for cell in cells[:2])  # As pandas may write them.
        if len(cells) < 4 or not (cells[0].isdecimal() and cells[1].isdecimal()):
            above.append(f"{where}: expected `row<TAB>line<TAB>source<TAB>target...`")
            if rows or any(map(str.isdecimal, cells[:2])):
                raise LexmapError(above[-1])
            continue  # A title or a header.
        if len(cells) % 2 or not all(cells):
            raise LexmapError(f"{where}: a term lacks its source or its target")
        line, terms = int(cells[1]), list(map(Term, cells[2::2], cells[3::2]))
        if line not in sources:
            raise LexmapError(f"{where}: the corpus has no line {line}")
        rows += 1
        if _letters(cells[2]) not in _letters(sources[line]):
            strays.append(f"{where}: `{cells[2]}` is not in line {line} of the corpus")
        yield where, line, terms
    if above and not rows:
        raise LexmapError(above[0])
    if 2 * len(strays) > rows:
        raise LexmapError(f"{strays[0]}, and most rows are like that; is this the right corpus?")


def _fairseq_rows(settings: ListedTerms, sources: dict[int, str]) -> Iterator[Row]:
    """`sentence<TAB>source|||target...`, where the text may be tokenised and cut into pieces."""
    letters = {line: _letters(source) for line, source in sources.items()}
    line_of = {sentence: line for line, sentence in letters.items()}
    # Most lines may be a sentence alone, whose commas say nothing about the delimiter.
    for number, (where, (sentence, *cells)) in enumerate(numbered_rows(settings.file, "\t"), 1):
        if "|||" in sentence:
            raise LexmapError(
                f"{where}: expected a tab between the sentence and its terms; "
                f"name any other delimiter with {config_key('delimiter')}"
            )
        terms = [_fairseq_term(cell, where) for cell in cells if normalize(cell)]
        if not terms:
            continue
        key, own = _letters(_untokenized(sentence)), letters.get(number, "")
        line = number if key == own else line_of.get(key)
        if line is None and _are_alike(key, own):
            line = number
        if line not in sources:
            raise LexmapError(f"{where}: this sentence is not in the set's corpus")
        yield where, line, terms


def _wmt21_rows(settings: ListedTerms, sources: dict[int, str]) -> Iterator[Row]:
    """The source's SGML, in which a term is `<term tgt="first|second"> words </term>`."""
    with open_texts(settings.file) as texts:
        segments = [
            (name, *each) for name, lines in texts for each in read_segments(name, lines).items()
        ]
    for line, (name, place, versions) in enumerate(segments, 1):
        where, text, terms = f"{name}, {place}", next(iter(versions.values())), []
        for source, listed in tagged_terms(text):
            targets = [_ELIDED.sub("'", normalize(each)) for each in listed]
            if not all([normalize(source), *targets]):
                raise LexmapError(f"{where}: a term lacks its words or its `tgt`")
            first, *others = dict.fromkeys(targets)
            terms.append(Term(normalize(source), first, tuple(others)))
        _check_same(where, without_terms(text), sources.get(line, ""))
        yield where, line, terms


def _wmt25_rows(settings: ListedTerms, sources: dict[int, str]) -> Iterator[Row]:
    """JSON lines, with an object from sources to targets under `proper` or `terms`."""
    for line, (where, row) in enumerate(json_rows(settings.file), 1):
        listed = row.get("proper", row.get("terms"))
        if not isinstance(listed, dict) or not all(
            isinstance(each, str) and normalize(each) for pair in listed.items() for each in pair
        ):
            raise LexmapError(f'{where}: expected {{"source": "target"}} under "proper" or "terms"')
        own = sources.get(line, "")
        texts = [each for each in row.values() if isinstance(each, str)]
        if texts and not any(_letters(normalize(each)) == _letters(own) for each in texts):
            _check_same(where, texts[0], own)
        yield where, line, [Term(normalize(s), normalize(t)) for s, t in listed.items()]


def _check_same(where: str, sentence: str, source: str) -> None:
    if not _are_alike(_letters(normalize(sentence)), _letters(source)):
        raise LexmapError(f"{where}: the set's corpus has another sentence in this place")


def _are_alike(first: str, second: str) -> bool:
    return first == second or SequenceMatcher(None, first, second, False).ratio() >= _SAME_SENTENCE


def _fairseq_term(cell: str, where: str) -> Term:
    *source, target = map(_untokenized, cell.split("|||"))
    if len(source) > 1 or not all([*source, target]):
        raise LexmapError(f"{where}: expected `source|||target` or a target alone, not `{cell}`")
    return Term(source[0] if source else None, target)


def _untokenized(text: str) -> str:
    """Without subword-nmt's `@@`, and Moses's `@-@` and entities."""
    return normalize(unescape(_JOINS.sub(r"\1", normalize(text))))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
