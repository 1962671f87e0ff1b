"""Whose marks a column holds: one column's of terms, or the whole row's."""

import re
from collections import Counter
from collections.abc import Container, Iterable

from lexmap.glossary import shapes
from lexmap.glossary.marks import Field, field_named, name_of, note
from lexmap.io.header import Header, Sides, heading_of
from lexmap.io.languages import by_name, folded, is_language, language, split_tag

Columns = dict[int, list[tuple[int, Field]]]  # Those of terms, each with those of its marks.

_ROLE = re.compile(r"(?:(source|src)|target|tgt|translation) (?!needed|required)(.+)")


def marks_under(
    header: Header, shape: shapes.Shape, taken: Container[int | None], sides: Sides
) -> tuple[Columns, Columns, list[tuple[int, Field]]]:
    """The sources, the targets, and the marks of the row. A repeated heading is a synonym's."""
    cells, texts = header.cells, list(map(folded, header.cells))
    both: list[Columns] = [{header.source: []}, {header.target: []} if header.target >= 0 else {}]
    for columns, given in zip(both, sides[:2], strict=True):
        if not str(given).isdecimal():
            same = {texts[i] for i in columns if texts[i]}
            columns.update(
                {i: [] for i, t in enumerate(texts) if t in same and i not in header[2:]}
            )
    ours = both[0] | both[1]
    tags = _tags(cells, ours, sides)
    for side in (0, 1):
        for i in both[side]:
            tags[i] = tags.get(i) or sides.language(side) or ""
    languages = {language(tag) for tag in tags.values() if tag}
    names = list(map(name_of, cells))
    counts = Counter(names)
    of_row: list[tuple[int, Field]] = []
    for i, name in enumerate(names):
        if i in tags or i in taken or name in shape.unread:
            continue
        tag, rest = split_tag(cells[i])
        owner: int | None = None
        # `is` and `no` are seldom Icelandic and Norwegian.
        if tag and ("[" in cells[i] or by_name(tag) or language(tag) in languages):
            fit = [j for j in tags if tags[j] == tag]
            fit = fit or [j for j in tags if language(tags[j]) == language(tag)]
            targets_own = not both[1] and sides.language(1) in (None, language(tag))
            if not fit and all(tags[j] for j in ours) and not targets_own:
                continue
            owner = _nearest(fit, i)
        elif role := _ROLE.fullmatch(name):
            rest, owner = role[2], _nearest(both[0 if role[1] else 1], i)
        else:
            rest = name
            if (
                counts[name] > 1
                and names.index(name) < min(tags)
                and name not in names[max(tags) :]
            ):
                owner = min(j for j in tags if j > i)  # Each stands before its terms.
            elif (counts[name] > 1 or shape is shapes.PHRASE) and i > min(tags):
                owner = _nearest(tags, i)
                owner = owner if counts[name] > 1 or owner in ours or i < max(tags) else None
        if field := field_named(rest, note):
            (of_row if owner is None else ours.get(owner, [])).append((i, field))
    return both[0], both[1], of_row


def _tags(cells: list[str], ours: Container[int], sides: Sides) -> dict[int, str]:
    """The columns that hold terms in any language, with its tag."""
    wanted, tags = [sides.language(0), sides.language(1)], {}
    for i, cell in enumerate(cells):
        tag, rest = split_tag(cell)
        if i in ours or not (field_named(cell) or folded(cell) in ("id", "no")):
            found = heading_of(cell, wanted).language
            if found or is_language(cell) or (tag and folded(rest) == "term"):
                tags[i] = tag if tag and found in (None, language(tag)) else found or ""
    return tags


def _nearest(columns: Iterable[int], index: int) -> int | None:
    """To the left, if there is one."""
    return min(columns, key=lambda i: (i > index, abs(i - index)), default=None)
