"""A Hugging Face tokenizer, seen as a source encoder and a target vocabulary."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lexmap.errors import LexmapError
from lexmap.models.pretrained import Prompt
from lexmap.text.vocabulary import SPACE_MARK, Vocabulary

_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")
# Language tokens and padding that some tokenizers do not list as special.
_UNLISTED_SPECIAL = re.compile(r">>\w+<<|__[a-z]{2,3}__|madeupword\d+")


@dataclass(frozen=True)
class HubSource:
    tokenizer: Any
    prefix: str

    def encode(self, text: str) -> list[int]:
        """All that the encoder reads, with its prefix and special tokens."""
        return self.tokenizer(self.prefix + text, verbose=False).input_ids if text else []


@dataclass(frozen=True)
class HubTarget:
    vocabulary: Vocabulary
    start: list[int]  # What the decoder is given before it writes; `vocabulary.bos` is the last.
    encode: Callable[[str], list[int]]


def read_tokenizer(tokenizer: Any, model: Any, prompt: Prompt) -> tuple[HubSource, HubTarget]:
    prefix, start = _task(tokenizer, model, prompt)
    size = len(model.get_output_embeddings().weight)
    tokens = _target_tokens(tokenizer, size)
    added = [i for i, token in tokenizer.added_tokens_decoder.items() if token.special]
    special = {*tokenizer.all_special_ids, *added, *start}
    to_bytes = _reader(tokenizer, tokens)
    texts = [
        b"" if not token or i in special or _UNLISTED_SPECIAL.fullmatch(token) else to_bytes(token)
        for i, token in enumerate(tokens)
    ]

    def usual_pieces(text: str) -> list[int]:
        ids = tokenizer(text_target=text, add_special_tokens=False).input_ids
        return [i for i in ids if i < size]

    names = [token or f"<unused {i}>" for i, token in enumerate(tokens)]
    vocabulary = Vocabulary.written(names, texts, start[-1], tokenizer.eos_token_id, usual_pieces)
    return HubSource(tokenizer, prefix), HubTarget(vocabulary, start, usual_pieces)


def _target_tokens(tokenizer: Any, size: int) -> list[str]:
    """A name for each row of the output layer, which is empty where the tokenizer has none."""
    separate = getattr(tokenizer, "separate_vocabs", False)
    ids = tokenizer.get_tgt_vocab() if separate else tokenizer.get_vocab()
    names = {i: token for token, i in ids.items()}
    return [names.get(i, "") for i in range(size)]


def _reader(tokenizer: Any, tokens: list[str]) -> Callable[[str], bytes]:
    """The function from a token's name to the UTF-8 that it writes."""
    from transformers.convert_slow_tokenizer import bytes_to_unicode

    decoder = getattr(getattr(tokenizer, "backend_tokenizer", None), "decoder", None)
    if type(decoder).__name__ == "ByteLevel":
        codes = {letter: bytes([byte]) for byte, letter in bytes_to_unicode().items()}
        return lambda token: b"".join(codes.get(letter) or letter.encode() for letter in token)
    if type(tokenizer).__name__ == "ByT5Tokenizer":
        return lambda token: token.encode("latin-1")
    if not any(token.startswith(SPACE_MARK) for token in tokens):
        raise LexmapError(
            f"{type(tokenizer).__name__} is neither SentencePiece nor byte-level, so its pieces do "
            "not say where words start"
        )

    def sentencepiece(token: str) -> bytes:
        byte = _BYTE_TOKEN.fullmatch(token)
        return bytes.fromhex(byte[1]) if byte else token.replace(SPACE_MARK, " ").encode()

    return sentencepiece


def _task(tokenizer: Any, model: Any, prompt: Prompt) -> tuple[str, list[int]]:
    """The text before each source, and the decoder's first tokens."""
    prefix, generation = prompt.prefix or "", model.generation_config
    first = generation.decoder_start_token_id
    if first is None:
        first = getattr(model.config, "decoder_start_token_id", None)
    if hasattr(tokenizer, "set_tgt_lang_special_tokens"):
        language, leads = _set_languages(tokenizer, prompt)
        # The first mBART starts from the language token, and the others write it first.
        return prefix, [language] if model.config.model_type == "mbart" and not leads else [
            tokenizer.eos_token_id if first is None else first,
            language,
        ]

    targets = [code[2:-2] for code in getattr(tokenizer, "supported_language_codes", [])]
    if targets and not prefix.startswith(">>"):  # A Marian model with several target languages.
        prefix = f">>{_known(prompt.target_language, targets, 'target')}<< {prefix}"
    elif prompt.source_language or prompt.target_language:
        raise LexmapError("this model has no language tokens; leave out the languages")
    if first is None:
        raise LexmapError("its config has no decoder_start_token_id")
    forced = generation.forced_bos_token_id
    return prefix, [first] if forced is None else [first, forced]


def _set_languages(tokenizer: Any, prompt: Prompt) -> tuple[int, bool]:
    """The target's language token, and whether it comes before the text."""
    codes = list(getattr(tokenizer, "lang_code_to_id", None) or [])
    codes = codes or [t for t in tokenizer.get_added_vocab() if re.fullmatch(r"[a-z]+_\w+", t)]
    # A tokenizer that was saved with a target language was set up for one pair.
    saved = tokenizer.init_kwargs if tokenizer.init_kwargs.get("tgt_lang") else {}
    tokenizer.src_lang = _known(prompt.source_language or saved.get("src_lang"), codes, "source")
    tokenizer.tgt_lang = _known(prompt.target_language or saved.get("tgt_lang"), codes, "target")
    first, second = tokenizer(text_target="").input_ids
    leads = second == tokenizer.eos_token_id
    return first if leads else second, leads


def _known(code: str | None, codes: list[str], side: str) -> str:
    if code is not None and code in codes:
        return code
    near = [each for each in codes if code and each.lower().startswith(code[:2].lower())]
    problem = f"it has no {side} language {code!r}" if code else f"name the {side} language"
    raise LexmapError(f"{problem}; its codes include {', '.join((near or codes)[:6])}")
