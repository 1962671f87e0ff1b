"""A system's outputs, as a file holds them."""

import json
from collections.abc import Sequence
from itertools import islice
from typing import Any

from lexmap.errors import LexmapError
from lexmap.io.documents import text_document
from lexmap.text.normalize import normalize

ADVICE = "give its sentences as plain text, one on each line"


def translations(lines: Sequence[str], name: str, language: str = "") -> list[str]:
    """Plain lines, those of `lexmap translate --output-format jsonl`, or a study's n-best lists.

    JSON lines may also have the text under the code of its `language`, as WMT25's do.
    """
    if not is_json_lines(lines):
        check_plain(lines, name)
        filled = [*filter(None, map(str.strip, lines))]
        if filled and all("\t" in line for line in filled):
            raise LexmapError(f"{name}: it has columns; give the translations alone, as `cut` does")
        return list(map(normalize, lines))
    texts = []
    for number, line in enumerate(lines, 1):
        text = _text(json_object(line), language) if line.strip() else ""
        if not isinstance(text, str):
            raise LexmapError(
                f'{name}, line {number}: expected JSON with the translation in "text", or under '
                + (f'"{language}"' if language else "the code of the target that --pair names")
            )
        texts.append(normalize(text))
    return texts


def check_plain(lines: Sequence[str], name: str) -> None:
    if kind := text_document(lines, name):
        raise LexmapError(f"{name}: this is {kind}; {ADVICE}")


def is_json_lines(lines: Sequence[str]) -> bool:
    """Also if a title or a comment stands above them."""
    objects = [bool(json_object(line)) for line in islice(filter(str.strip, lines), 10)]
    return any(objects[:1]) or 2 * sum(objects) > len(objects)


def json_object(line: str) -> dict[str, Any]:
    """It is empty if the line holds anything else."""
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _text(row: dict[str, Any], language: str) -> object:
    """An empty n-best list is that of a sentence that failed."""
    match row:
        case {"text": text} | {"hypotheses": [{"text": text}, *_]}:
            return text
        case {"hypotheses": []}:
            return ""
    return row.get(language)
