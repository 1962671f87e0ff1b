"""Telling by its start that a file is not the text that was expected."""

import json
import re
from collections.abc import Iterable
from itertools import islice

_PACKED = {
    "gzip": rb"\x1f\x8b",
    "xz": rb"\xfd7zXZ\x00",
    "bzip2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "LZ4": rb"\x04\x22\x4d\x18",
    "7-Zip": rb"7z\xbc\xaf\x27\x1c",
    "RAR": rb"Rar!\x1a\x07",
    "Parquet": rb"PAR1\x15",
}
_DECLARATION = re.compile(r"<(\?xml\s|!doctype\s|(tmx|dataset|mteval|(src|ref|tst)set)\s)", re.I)
_ROOT = re.compile(r"<(tmx|dataset|mteval|(?:src|ref|tst)set)[\s>]", re.IGNORECASE)


def packing_of(start: bytes) -> str | None:
    return next((name for name, mark in _PACKED.items() if re.match(mark, start)), None)


def structure_of(lines: Iterable[str]) -> str | None:
    """`json`, `tmx`, `wmt` for WMT's XML, `sgml` for its SGML, or `xml`; None for plain lines."""
    start = list(islice(filter(None, map(str.strip, lines)), 10))
    if not start:
        return None
    if _DECLARATION.match(start[0]) or _ROOT.match(start[0]):
        root = _ROOT.search("\n".join(start))
        return {"tmx": "tmx", "dataset": "wmt"}.get(root[1].lower(), "sgml") if root else "xml"
    indented = re.match(r'(\[\n?)?\{\n?"[^"\n]*"\s*:', "\n".join(start[:3])) and (
        start[0] in ("[", "{", "[{")
    )
    return "json" if indented or all(map(_is_record, start[:3])) else None


def _is_record(line: str) -> bool:
    """A sentence may be `[1]` or `{}`, but is no object with keys, nor a list of texts."""
    try:
        value = json.loads(line) if line.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return False
    return any(isinstance(each, str | dict | list) for each in value or ())
