"""fairseq's `dict.LANGUAGE.txt`: a token and its count on each line, after four unlisted tokens."""

from collections.abc import Sequence

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_lines, write_lines
from lexmap.text.vocabulary import SPECIAL_TOKENS

_OVERWRITE = " #fairseq:overwrite"


def read_dictionary(path: StrPath) -> list[str]:
    """The tokens in the order of their ids. Of a token listed twice, one id becomes padding."""
    tokens = list(SPECIAL_TOKENS)
    ids = {token: i for i, token in enumerate(tokens)}
    for number, line in enumerate(read_lines(path), 1):
        token, space, count = line.rstrip(" ").removesuffix(_OVERWRITE).rpartition(" ")
        if not space or not count.removeprefix("-").isdigit():
            raise LexmapError(f"{path}, line {number}: expected a token, a space and a count")
        new = len(tokens)
        tokens.append(token)
        if token in SPECIAL_TOKENS or not token.strip():
            tokens[new] = _padding(new)
            continue
        if token in ids:
            tokens[ids[token]] = _padding(ids[token])
        ids[token] = new
    return tokens


def _padding(index: int) -> str:
    return f"madeupword{index:08}"


def write_dictionary(path: StrPath, tokens: Sequence[str]) -> None:
    write_lines(path, (f"{token} 1" for token in tokens[len(SPECIAL_TOKENS) :]))
