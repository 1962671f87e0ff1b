"""A corpus with a file for its source and one for each reference: plain lines, or SGML."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice, pairwise, zip_longest

from lexmap.data.settings import Corpus
from lexmap.data.sgml import Place, is_sgml, read_segments, without_terms
from lexmap.data.texts import Text, open_texts
from lexmap.data.translators import Translators
from lexmap.errors import LexmapError


def read_sides(corpus: Corpus) -> Iterator[Sequence[str]]:
    """Each source, followed by its references."""
    source, translators = corpus.source, Translators(corpus.translators)
    with ExitStack() as stack:
        sides = [stack.enter_context(open_texts(file)) for file in corpus.files]
        for target, texts in zip(corpus.targets, sides[1:], strict=True):
            if len(texts) != len(sides[0]):
                raise LexmapError(
                    f"{source} matches {len(sides[0])} files but {target} matches {len(texts)}"
                )
        for matched in zip(*sides, strict=True):
            yield from _aligned(_sentences(matched, translators))
    translators.check(" with ".join(map(str, corpus.targets)))


def _sentences(sides: Sequence[Text], translators: Translators) -> list[Text]:
    """The sides as they are, or where they are SGML, their segments for each reference."""
    texts: list[Text] = []
    places: dict[str, list[Place]] = {}
    for name, lines in sides:
        start = list(islice(lines, 2))
        if not is_sgml("".join(start)):
            texts.append(Text(name, chain(start, lines)))
            continue
        segments = read_segments(name, chain(start, lines))
        places[name] = list(segments)
        pick = translators.pick if texts else Translators(None).pick
        columns = list(
            zip_longest(*(pick(each) or [""] for each in segments.values()), fillvalue="")
        )
        if not texts and len(columns) > 1:
            raise LexmapError(f"{name} has several texts for a segment, so it cannot be the source")
        texts += [Text(name, map(without_terms, column)) for column in columns or [()]]
    for first, second in pairwise(places):
        for ours, theirs in zip_longest(places[first], places[second], fillvalue="nothing"):
            if ours != theirs:
                raise LexmapError(f"{first} has {ours} where {second} has {theirs}")
    return texts


def _aligned(texts: Sequence[Text]) -> Iterator[Sequence[str]]:
    rows = zip_longest(*(text.lines for text in texts))
    for done, row in enumerate(rows):
        if None in row:
            counts, filled = [done] * len(texts), False
            for rest in chain([row], rows):
                counts = [n + (line is not None) for n, line in zip(counts, rest, strict=True)]
                filled = filled or any(line and line.strip() for line in rest)
            if filled:
                short, long = (texts[counts.index(end(counts))].name for end in (min, max))
                raise LexmapError(
                    f"{short} has {done} lines but {long} has {max(counts)}; "
                    "the sides of a corpus must match line for line"
                )
            return  # Only empty lines at the end of a side.
        yield row
