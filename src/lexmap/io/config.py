"""Reading a config file as people save it."""

import re
from typing import Any

import yaml

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath
from lexmap.io.lines import opened, opener_of, text_lines
from lexmap.io.saved import Saved

_INDENT = re.compile(r"^[ \t]*(?:-[ \t]+)*", re.MULTILINE)
# Web pages and word processors put other spaces where YAML needs plain ones. A value keeps its own.
_ODD = "\u00a0\u2007\u2009\u202f\u3000"
_GAP = re.compile(rf"(?:^|(?<=[-:,\[{{]))[ \t{_ODD}]+|[ \t{_ODD}]+(?=[#\]}}]|$)", re.MULTILINE)
_PLAIN = str.maketrans(dict.fromkeys(_ODD, " "))
_TAB_WIDTHS = (2, 4, 8)


def read_config(path: StrPath) -> dict[str, Any]:
    """The settings in a YAML or JSON file, unchecked. A key that comes twice is an error."""
    name = str(path)
    with opened(name, opener_of(path)) as file:
        text = "\n".join(text_lines(file, name, Saved(option=lambda _: ""))) + "\n"
    text = _GAP.sub(lambda gap: gap[0].translate(_PLAIN), text.replace("\u200b", ""))

    readings, faults = [], []
    for version in dict.fromkeys(_without_tabs(text, width) for width in _TAB_WIDTHS):
        try:
            readings.append(_parse(version, name))
        except LexmapError as error:
            faults.append(error)
    tabs = (indent.start() for indent in _INDENT.finditer(text) if "\t" in indent[0])
    line = next((text.count("\n", 0, start) + 1 for start in tabs), None)
    if not readings:
        tabbed = f"; line {line} is indented with a tab, so use spaces there" if line else ""
        raise LexmapError(f"{faults[0]}{tabbed}")
    if line and any(reading != readings[0] for reading in readings):
        raise LexmapError(
            f"{name}, line {line}: the width of a tab decides what this means; indent with spaces"
        )
    if not isinstance(readings[0], dict):
        found = "it is empty" if readings[0] is None else "put a space after each colon"
        raise LexmapError(f"{name}, line 1: expected settings such as `study: name`; {found}")
    return readings[0]


def _without_tabs(text: str, width: int) -> str:
    text = _INDENT.sub(lambda indent: indent[0].expandtabs(width), text)
    return _GAP.sub(lambda gap: gap[0].replace("\t", " "), text)


def _parse(text: str, name: str) -> Any:
    try:
        _refuse_repeats(yaml.compose(text, yaml.SafeLoader), name, set())
        return yaml.safe_load(text)
    except LexmapError:
        raise
    except yaml.MarkedYAMLError as error:
        mark, opening = error.problem_mark, error.context_mark
        line = min(mark.line + 1 if mark else 1, text.count("\n"))
        since = f", {error.context} from line {opening.line + 1}" if opening else ""
        raise LexmapError(f"{name}, line {line}: not YAML ({error.problem}{since})") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise LexmapError(f"{name}, line {line}: not YAML ({error.reason})") from None
    except (ValueError, RecursionError) as error:  # Such as the date 2024-13-01.
        raise LexmapError(f"{name}: not YAML ({error})") from None


def _refuse_repeats(node: yaml.Node | None, name: str, seen: set[int]) -> None:
    """YAML readers keep the last of two equal keys, and silently drop the first's section."""
    if node is None or isinstance(node, yaml.ScalarNode) or id(node) in seen:
        return
    seen.add(id(node))
    lines: dict[str, int] = {}
    for item in node.value:
        key, value = item if isinstance(node, yaml.MappingNode) else (None, item)
        if isinstance(key, yaml.ScalarNode) and key.value != "<<":
            line = key.start_mark.line + 1
            if key.value in lines:
                raise LexmapError(
                    f"{name}, line {line}: the key {key.value} is already on line "
                    f"{lines[key.value]}; join the two"
                )
            lines[key.value] = line
        _refuse_repeats(value, name, seen)
