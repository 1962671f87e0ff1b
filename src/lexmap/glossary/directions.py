"""Tables in which each row names its own two languages, as DeepL's and TICO-19's do."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from lexmap.errors import LexmapError
from lexmap.glossary.concepts import listed
from lexmap.glossary.entries import Entry, Reading, turned
from lexmap.io.languages import fits, is_known, is_language, language

Rows = Iterator[tuple[int, list[str]]]

_CODE = re.compile(r"([a-z]{2,3}([-_]\w+)*)?", re.IGNORECASE)


def in_direction(
    rows: Rows,
    columns: Sequence[int | None],
    entries_of: Callable[[Rows], Iterator[Entry]],
    reading: Reading,
) -> Iterator[Entry]:
    """The pair's rows. A file that has them only the other way round is turned round."""
    sides, advice = reading.sides, f"name the two with {reading.dialect.option('columns')}"
    pair = sides.pair if sides.pair and is_known(sides.pair) else ("", "")
    asked = [
        str(g) if is_language(str(g or "")) else p for g, p in zip(sides[:2], pair, strict=True)
    ]
    wanted, seen = list(asked), set()
    backwards: list[tuple[int, list[str]]] = []
    forwards = False

    @functools.cache
    def runs(tags: tuple[str, ...]) -> bool:
        """A row that names no language is for any."""
        return all(not tag or not w or fits(tag, w) for tag, w in zip(tags, wanted, strict=True))

    def ours() -> Rows:
        nonlocal forwards
        for number, cells in rows:
            tags = tuple("" if i is None else cells[i].strip() for i in columns)
            if tags not in seen:
                seen.add(tags)
                if all(
                    not tag or not a or fits(tag, a) for tag, a in zip(tags, asked, strict=True)
                ):
                    wanted[:] = [
                        w or (t and language(t)) for w, t in zip(wanted, tags, strict=True)
                    ]
                    if not runs(tags):
                        raise LexmapError(f"{reading.name} has rows {_listed(seen)}; {advice}")
            if runs(tags):
                forwards = True
                yield number, cells
            elif all(tags) and runs(tags[::-1]):
                backwards.append((number, cells))
            elif all(_CODE.fullmatch(tag) or is_language(tag) for tag in tags):
                reading.pass_over(number, f"it is {_listed([tags])}")
            else:
                reading.fault(number, f"expected languages, but it is {_listed([tags])}")

    yield from entries_of(ours())
    reading.languages = wanted[0], wanted[1]
    if forwards:
        for number, _ in backwards:
            reading.pass_over(number, f"it is {_listed([wanted[::-1]])}")
    elif backwards:
        reading.shape += ", turned round"
        yield from turned(entries_of(iter(backwards)))
    elif seen:
        raise LexmapError(
            f"{reading.name} has no entry {_listed([wanted])}, only {_listed(seen)}; {advice}"
        )


def _listed(directions: Iterable[Sequence[str]]) -> str:
    return listed(f"from {source or 'any'} to {target or 'any'}" for source, target in directions)
