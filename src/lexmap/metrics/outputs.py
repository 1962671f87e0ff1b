"""A system's outputs, as a file holds them."""

import json
from typing import Any

from lexmap.errors import LexmapError
from lexmap.text.normalize import normalize


def translations(lines: list[str], name: str) -> list[str]:
    """Plain lines, or those of `lexmap translate --output-format jsonl`, from the file `name`."""
    if not (lines and _json_object(lines[0])):
        return list(map(normalize, lines))
    texts = []
    for number, line in enumerate(lines, 1):
        text = _json_object(line).get("text") if line.strip() else ""
        if not isinstance(text, str):
            raise LexmapError(
                f'{name}, line {number}: expected JSON with the translation in "text"'
            )
        texts.append(normalize(text))
    return texts


def _json_object(line: str) -> dict[str, Any]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
