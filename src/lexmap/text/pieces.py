"""The segmentation of an imported model whose user cuts the text into pieces."""

from collections.abc import Sequence
from typing import Any

import regex

from lexmap.io.files import StrPath, write_json
from lexmap.text.segmenter import Segmenter
from lexmap.text.vocabulary import BOS, SPECIAL_TOKENS, UNK, Vocabulary

VERSION = 1

# fairseq pads a dictionary with these, to a multiple of 8.
_PADDING = regex.compile(r"madeupword\d{4,}")


class PieceSegmenter(Segmenter):
    """Reads pieces between spaces. With `prepend_bos`, a sentence starts with `<s>`."""

    kind = "pieces"

    def __init__(self, tokens: Sequence[str], prepend_bos: bool = False) -> None:
        self.prepend_bos = prepend_bos
        self.vocabulary = vocabulary = Vocabulary(tokens)
        padding = [i for i, token in enumerate(tokens) if _PADDING.fullmatch(token)]
        vocabulary.special = sorted({*vocabulary.special, *padding})
        for i in padding:
            vocabulary.texts[i] = ""

    def encode(self, text: str) -> list[int]:
        ids = self._cut(text)
        return [BOS, *ids] if ids and self.prepend_bos else ids

    def _cut(self, text: str) -> list[int]:
        return self._ids(text.split())

    def _ids(self, pieces: Sequence[str]) -> list[int]:
        """A special token in the text is unknown: `<pad>` would otherwise hide its position."""
        ids = self.vocabulary.ids
        return [UNK if piece in SPECIAL_TOKENS else ids.get(piece, UNK) for piece in pieces]

    def arguments(self) -> dict[str, Any]:
        """What makes this segmenter again."""
        return {"prepend_bos": self.prepend_bos, "tokens": self.vocabulary.tokens}

    def save(self, path: StrPath) -> None:
        write_json(path, {"version": VERSION, "kind": self.kind, **self.arguments()})
