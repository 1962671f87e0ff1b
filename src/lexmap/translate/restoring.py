"""Putting back into an output what its stand-ins stand for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from lexmap.records import TermSpan
from lexmap.text.normalize import UNSPACED
from lexmap.translate.carried import Carried

# A span of the output, and what replaces it.
Slot = tuple[int, int, Carried]

_GAP = regex.compile(rf"\A|(?= )|(?<=[{UNSPACED}])(?=\w)|(?=(?<!\p{{P}})\p{{P}}*\Z)")
_JOINT_BEFORE, _JOINT_AFTER = re.compile(r" \Z|(?<=\w)-\Z"), re.compile(r"\A |\A-(?=\w)")
# An XML tag, a BBCode tag, and the two ends of a Markdown link.
_TAG = re.compile(r"[<\[](/?)([^\s<>/=\]]+).*|!?\[|(\])\(.*")
_DISTINCT = 4  # A shorter word may be one of the target language's own.
_NOTHING = Carried(0, 0, "")
_SURPLUS = _NOTHING._replace(joins=(True, False))


def _written(text: str, carried: Sequence[Carried]) -> Iterator[tuple[re.Match[str], str]]:
    """The stand-ins in an output, each as it was given, and any more like `X1` that are made up."""
    patterns: set[str] = set()
    given: dict[str, str] = {}
    for span in carried:
        word = span.stand_in
        if not span.respelt:
            patterns.add(rf"(?<![A-Z\d]){word.rstrip('0123456789')}\d{{1,3}}(?!\d)")
        elif len(word) >= _DISTINCT or span.required:
            forms = {word} if span.required else {word, word[0].title() + word[1:]}
            given |= dict.fromkeys(forms, word)
            ending = "(?:e?[sn])?" if len(word) >= _DISTINCT else ""
            patterns |= {rf"\b{re.escape(form)}(?={ending}\b)" for form in forms}
    longest_first = "|".join(sorted(patterns, key=lambda each: (-len(each), each))) or "(?!)"
    return ((found, given.get(found[0], found[0])) for found in re.finditer(longest_first, text))


def missing(text: str, carried: Sequence[Carried]) -> list[Carried]:
    """Those that are required, and whose stand-in the output lacks."""
    seen, lacking = Counter(stand_in for _, stand_in in _written(text, carried)), []
    for span in carried:
        seen[span.stand_in] -= span.required
        lacking += [span] if span.required and seen[span.stand_in] < 0 else []
    return lacking


def with_pairs_filled(text: str, carried: Sequence[Carried]) -> str:
    """A pair of tags that has lost its words takes in the word before it."""
    for first, second in pairwise(carried):
        if first.tags and second.tags and not _unpaired([first, second]):
            empty = rf"(?<!\S)(?![A-Za-z]\d)(\w+) {first.stand_in} {second.stand_in}\b"
            text = re.sub(empty, rf"{first.stand_in} \1 {second.stand_in}", text, count=1)
    return text


def with_inserted(text: str, stand_in: str, source: str, terms: Sequence[TermSpan]) -> str:
    """With `stand_in` between two words, as far in as it stands in `source`, but in no term."""
    gaps = [gap.start() for gap in _GAP.finditer(text)]
    free = [gap for gap in gaps if not any(term.start < gap < term.end for term in terms)]
    before, _, after = source.partition(stand_in)
    share = len(before) / (len(before) + len(after.rstrip(".!?。")) or 1)
    place = min(free or [len(text)], key=lambda gap: abs(gap - share * len(text)))
    space = " " if text[place : place + 1].isalnum() else ""
    return f"{text[:place]} {stand_in}{space}{text[place:]}".strip()


def restored(
    text: str, carried: Sequence[Carried], terms: Sequence[Slot], held: Sequence[Carried]
) -> str:
    """`terms` put the user's own terms back. They bring with them the spans that are `held`."""
    waiting: dict[str, list[Carried]] = defaultdict(list)
    slots = list(terms)
    for span in carried:
        waiting[span.stand_in] += [] if span in held else [span]
    words = {span.stand_in: span for span in carried if span.respelt}
    for found, stand_in in _written(text, carried):
        left, word = waiting[stand_in], words.get(stand_in)
        in_term = any(start <= found.start() < end for start, end, _ in terms)
        if not in_term and (left or not word or len(stand_in) >= _DISTINCT):
            span = left.pop(0) if left else word or _SURPLUS
            slots.append((*found.span(), _cased_as(found[0], span) if word else span))
    slots.sort(key=lambda slot: slot[0])

    output, done, last = "", 0, _NOTHING
    spans = [*_in_order([span for _, _, span in slots]), _NOTHING]
    for (start, end, _), span in zip([*slots, (len(text), 0, _NOTHING)], spans, strict=True):
        between = text[done:start]
        # A model takes a stand-in for a name, and may join it to a word with a hyphen.
        if last.joins[1] or last.tags:
            between = _JOINT_AFTER.sub("" if last.joins[1] else " ", between)
        if span.joins[0] or span.tags:
            between = _JOINT_BEFORE.sub("" if span.joins[0] else " ", between)
        output, done, last = output + between + span.text, end, span
    return " ".join(output.split())


def _cased_as(written: str, span: Carried) -> Carried:
    """`jalapeño` as a noun of German has a capital. A word that is forbidden stays respelt."""
    text = span.text or written
    return span._replace(text=text[0].title() + text[1:] if written[0].isupper() else text)


def _in_order(spans: list[Carried]) -> list[Carried]:
    """Tags that would not nest, and placeholders such as `%s`, get the source's order back."""

    def reordered(chosen: list[int]) -> list[Carried]:
        moved = dict(zip(chosen, sorted(spans[i] for i in chosen), strict=True))
        return [moved.get(i, span) for i, span in enumerate(spans)]

    mixed = any(span.tags and span.positional for span in spans)
    spans = reordered([i for i, s in enumerate(spans) if s.positional or (mixed and s.tags)])
    as_in_source = reordered([i for i, span in enumerate(spans) if span.tags])
    stays = not mixed and _unpaired(spans) == _unpaired(as_in_source)
    return spans if stays else as_in_source


def _unpaired(spans: Sequence[Carried]) -> list[str]:
    """The tags that are left when each that closes has taken away the one that it closes."""
    left: list[str] = []
    for tag in (tag for span in spans for tag in span.tags if not tag.endswith("/>")):
        found = _TAG.fullmatch(tag)
        name = "".join(found.groups("")).replace("]", "/") if found else tag
        if left and name == f"/{left[-1]}":
            left.pop()
        else:
            left.append(name)
    return left
