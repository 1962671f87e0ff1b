"""A model's tokens, and the text that each one writes."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from lexmap.errors import LexmapError

BOS, PAD, EOS, UNK = range(4)
SPECIAL_TOKENS = ("<s>", "<pad>", "</s>", "<unk>")

SPACE_MARK = "▁"
# Stands in tokens for a literal "▁". It is a Unicode noncharacter, which normal text never holds.
ESCAPED_MARK = "\ufdd0"
JOIN_MARK = "@@"

_UNMARK = str.maketrans({SPACE_MARK: " ", ESCAPED_MARK: SPACE_MARK})


def joined_text(token: str) -> str:
    """What a token writes, where joins are marked: a space follows it unless it has the mark."""
    return token.removesuffix(JOIN_MARK) if token.endswith(JOIN_MARK) else f"{token} "


class Vocabulary:
    """Tokens in one of two styles: `▁Haus tür` marks spaces, and `Haus@@ tür` marks joins.

    `texts[i]` is what token i writes, with its spaces, so an output is its tokens' texts put
    together. `unfinished[i]` says that an output cannot end with it. `usual_pieces` cuts text as
    the model's training data was cut, where that is known.
    """

    def __init__(
        self, tokens: Sequence[str], usual_pieces: Callable[[str], list[int]] | None = None
    ) -> None:
        self.tokens = list(tokens)
        self.usual_pieces = usual_pieces
        self.ids = {token: i for i, token in enumerate(self.tokens)}
        if len(self.ids) < len(self.tokens):
            twice = next(token for i, token in enumerate(self.tokens) if self.ids[token] != i)
            raise LexmapError(f"the token {twice!r} is listed twice")
        for token in ("<s>", "</s>"):
            if token not in self.ids:
                raise LexmapError(f"the tokens must include {token}")
        self.bos, self.eos = self.ids["<s>"], self.ids["</s>"]
        self.special = sorted(self.ids[t] for t in (*SPECIAL_TOKENS, "") if t in self.ids)

        joins = any(token.endswith(JOIN_MARK) for token in self.tokens)
        spaces = sum(token.startswith(SPACE_MARK) for token in self.tokens)
        # A corpus cut with join marks may hold "▁" as a character, but not as the start of many.
        self.marks_spaces = spaces > (2 if joins else 0)
        if self.marks_spaces:
            self.texts = [token.translate(_UNMARK) for token in self.tokens]
            self.unfinished = np.array([not text.strip() for text in self.texts])
        else:
            self.unfinished = np.array([token.endswith(JOIN_MARK) for token in self.tokens])
            self.texts = [joined_text(token) for token in self.tokens]
        for i in self.special:
            self.texts[i] = ""

    @classmethod
    def written(
        cls,
        tokens: Sequence[str],
        texts: Sequence[bytes],
        bos: int,
        eos: int,
        usual_pieces: Callable[[str], list[int]] | None = None,
    ) -> "Vocabulary":
        """Tokens that write the given UTF-8, with its spaces. Those that write nothing are special.

        A token may hold part of a character. In `texts`, such bytes are surrogate escapes.
        """
        self = cls.__new__(cls)
        self.tokens, self.usual_pieces, self.bos, self.eos = list(tokens), usual_pieces, bos, eos
        self.ids = {token: i for i, token in enumerate(self.tokens)}
        self.texts = [text.decode(errors="surrogateescape") for text in texts]
        self.special = [i for i, text in enumerate(texts) if not text]
        self.marks_spaces = True
        self.unfinished = np.array([not text.strip() for text in self.texts])
        return self

    def __len__(self) -> int:
        return len(self.tokens)

    def text(self, ids: Iterable[int]) -> str:
        written = "".join(map(self.texts.__getitem__, ids)).encode(errors="surrogateescape")
        return " ".join(written.decode(errors="replace").split())
