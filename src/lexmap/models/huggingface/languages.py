"""How a multilingual model is told its languages."""

import re
from collections.abc import Collection
from typing import Any

from lexmap.errors import LexmapError
from lexmap.models.pretrained import Prompt

# NLLB's `deu_Latn`, and SeamlessM4T's `__deu__`.
_CODE = re.compile(r"[a-z]+_\w+|__\w+__")


def set_languages(tokenizer: Any, prompt: Prompt) -> tuple[int, bool]:
    """The target's language token, and whether it comes before the text."""
    tokens = list(getattr(tokenizer, "lang_code_to_id", None) or [])
    tokens = tokens or list(filter(_CODE.fullmatch, tokenizer.get_added_vocab()))
    codes = [token.strip("_") for token in tokens]
    # A tokenizer that was saved with a target language was set up for one pair. SeamlessM4T's
    # says French by default.
    pair = tokenizer.init_kwargs.get("tgt_lang") and codes == tokens
    saved = tokenizer.init_kwargs if pair else {}
    tokenizer.src_lang = known(prompt.source_language or saved.get("src_lang"), codes, "source")
    tokenizer.tgt_lang = known(prompt.target_language or saved.get("tgt_lang"), codes, "target")
    first, second = tokenizer(text_target="").input_ids[-2:]
    leads = second == tokenizer.eos_token_id
    return first if leads else second, leads


def known(code: str | None, codes: Collection[str], side: str) -> str:
    """One of `codes`, which may be given as its token: `deu`, `__deu__` or `>>deu<<`."""
    if (plain := (code or "").strip("_<>")) in codes:
        return plain
    near = [each for each in codes if plain and each.lower().startswith(plain[:2].lower())]
    problem = f"it has no {side} language {code!r}" if code else f"name the {side} language"
    raise LexmapError(f"{problem}; its codes include {', '.join((near or [*codes])[:6])}")
