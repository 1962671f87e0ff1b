"""Reading a config file as people save it."""

import re
from typing import Any

import yaml

from lexmap.errors import LexmapError
from lexmap.io.dialect import Dialect
from lexmap.io.files import StrPath, read_lines

# Web pages and word processors put other spaces where YAML needs plain ones. A value keeps its own.
_ODD = "\u00a0\u2007\u2009\u202f\u3000"
_GAP = re.compile(
    rf"^[ {_ODD}]+|(?<=[-:,\[{{])[ \t{_ODD}]+|[ \t{_ODD}]+(?=[#\]}}]|$)", re.MULTILINE
)
_TABS = re.compile(r"^\t+", re.MULTILINE)


def read_config(path: StrPath) -> dict[str, Any]:
    """The settings in a YAML or JSON file, unchecked. A key that comes twice is an error."""
    name = str(path)
    text = "\n".join(read_lines(path, Dialect(option=lambda _: ""))).replace("\u200b", "") + "\n"
    text = _GAP.sub(lambda gap: " " * len(gap[0]), text)
    if not re.search(r"^ +[^\s#]", text, re.MULTILINE):  # Beside spaces, a tab's width would count.
        text = _TABS.sub(lambda tabs: "  " * len(tabs[0]), text)
    settings = _parse(text, name)
    if not isinstance(settings, dict):
        found = "it is empty" if settings is None else "put a space after each colon"
        raise LexmapError(f"{name}, line 1: expected settings such as `study: name`; {found}")
    return settings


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
        advice = "; indent with spaces alone" if r"'\t'" in str(error.problem) else ""
        raise LexmapError(
            f"{name}, line {line}: not YAML ({error.problem}{since}){advice}"
        ) from None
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
