"""Reading bilingual dictionaries."""

import re
from collections.abc import Iterator

from lexmap.config.data import File
from lexmap.data.texts import numbered_rows
from lexmap.errors import LexmapError
from lexmap.text.normalize import normalize

# Gender, labels, glosses and romanisation: {m}, [archaic], (animal), /gǒu/.
_NOTES = re.compile(r"\{[^{}]*\}|\[[^\[\]]*\]|\([^()]*\)|(?<!\S)/[^/]*/(?!\w)")
_FRAGMENT = re.compile(r"^-|-$|\.\.\.|…|[(){}\[\]]")


def read_dictionary(file: File) -> Iterator[tuple[str, str]]:
    """Normalised (source, target) entries. Lines that start with `#` are comments.

    A line is `source<TAB>target`, or as in the Wiktionary extracts:
    `hat {n} (a head covering) :: Hut {m}, Mütze`.
    """
    for where, raw in numbered_rows(file):
        line = "\t".join(raw)
        if line.startswith("#") or not line.strip():
            continue
        if " ::" in line:
            yield from _wiktionary_entries(line)
            continue
        cells = [normalize(cell) for cell in raw]
        if len(cells) < 2 or not cells[0] or not cells[1]:
            raise LexmapError(f"{where}: expected `source<TAB>target` or `source :: target`")
        if any(cell.startswith('"') and cell.count('"') == 1 for cell in cells[:2]):
            raise LexmapError(f"{where}: a quoted term holds a tab or a line break")
        yield cells[0], cells[1]


def _wiktionary_entries(line: str) -> Iterator[tuple[str, str]]:
    head, _, translations = line.rpartition(" ::")
    source = normalize(re.split(r" [{(\[]", head)[0])
    removed = 1
    while removed:  # Notes can be nested.
        translations, removed = _NOTES.subn(" ", translations)
    for target in map(normalize, re.split(r"[,;，]", translations)):
        # Affixes and patterns with gaps cannot stand in a sentence as they are.
        if source and any(map(str.isalnum, target)) and not _FRAGMENT.search(target):
            yield source, target
