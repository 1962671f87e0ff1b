"""Tables in which each row names its own two languages, as DeepL's and TICO-19's do."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from lexmap.errors import LexmapError
from lexmap.glossary.concepts import listed
from lexmap.glossary.entries import Entry, Reading, turned
from lexmap.io.languages import fits, is_language, language

Rows = Iterator[tuple[int, list[str]]]

_CODE = re.compile(r"([a-z]{2,3}([-_]\w+)*)?", re.IGNORECASE)


def in_direction(
    rows: Rows,
    columns: Sequence[int | None],
    entries_of: Callable[[Rows], Iterator[Entry]],
    reading: Reading,
) -> Iterator[Entry]:
    """The pair's rows. A file that has them only the other way round is turned round."""
    source, target = (side if is_language(str(side or "")) else None for side in reading.sides[:2])
    asked = tuple(reading.sides._replace(source=source, target=target).tags())
    wanted, seen = asked, set()
    advice = f"name the two with {reading.dialect.option('columns')}"
    backwards: list[tuple[int, list[str]]] = []
    forwards = False

    def ours() -> Rows:
        nonlocal forwards, wanted
        for number, cells in rows:
            tags = tuple("" if i is None else cells[i].strip() for i in columns)
            if columns[0] == columns[1]:  # One cell has both, as in `en-de`.
                tags = tags[0].replace("_", "-").partition("-")[::2]
            seen.add(tags)
            if _runs(tags, asked):
                if not all(wanted):  # The first row settles what the user has left open.
                    wanted = tuple(w or language(t) for w, t in zip(wanted, tags, strict=True))
                if not _runs(tags, wanted):
                    raise LexmapError(f"{reading.name} has rows {_listed(seen)}; {advice}")
                forwards = True
                yield number, cells
            elif all(tags) and _runs(tags[::-1], asked):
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


@functools.lru_cache(maxsize=1000)
def _runs(tags: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    """A row that names no language is for any."""
    return all(
        not tag or not each or fits(tag, each) for tag, each in zip(tags, wanted, strict=True)
    )


def _listed(directions: Iterable[Sequence[str]]) -> str:
    return listed(f"from {source or 'any'} to {target or 'any'}" for source, target in directions)
