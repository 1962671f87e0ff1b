"""Reversible segmentation: word boundaries, then byte-pair encoding inside them.

Spaces stay in the pieces as "▁", so the text is the pieces put together and nothing has to be
detokenised: `AT&T` is cut into `▁AT`, `&`, `T` and comes back as it was.
"""

import json
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import regex
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, check_version, read_json, write_json
from lexmap.text.normalize import UNSPACED
from lexmap.text.vocabulary import ESCAPED_MARK, SPACE_MARK, SPECIAL_TOKENS, Vocabulary

VERSION = 1

_MARK = str.maketrans({" ": SPACE_MARK, SPACE_MARK: ESCAPED_MARK})
_CUT = "\x1f"  # A boundary between Chinese words. Normal text holds no control characters.
_HAN = regex.compile(r"\p{Han}{2,}")
_LETTERS = regex.compile(r"[\p{L}\p{M}\p{N}]+")
# No piece crosses from letters to digits or to punctuation.
_SPACED_LETTER = rf"(?:(?![{UNSPACED}])[\p{{L}}\p{{M}}])"
_WORD = rf"{SPACE_MARK}?(?:[{UNSPACED}]+|{_SPACED_LETTER}+|\p{{N}}+|[^{SPACE_MARK}])"
# Terms bring these even when the corpus does not.
_BASIC_ALPHABET = string.ascii_letters + string.digits + string.punctuation + SPACE_MARK


class Segmenter:
    """Cuts normalised text into the ids of `vocabulary`. Unknown characters become `<unk>`."""

    def __init__(self, tokens: Sequence[str], merges: Sequence[tuple[str, str]]) -> None:
        self.merges = list(merges)
        self.vocabulary = Vocabulary(tokens, self._cut)
        self._tokenizer = _tokenizer(
            models.BPE(self.vocabulary.ids, self.merges, unk_token="<unk>")
        )

    def encode(self, text: str) -> list[int]:
        return self._cut(f" {text}") if text else []

    def _cut(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(_marked(text)).ids)

    @classmethod
    def learn(
        cls,
        lines: Callable[[], Iterable[str]],
        merges: int,
        map_lines: Callable[[Callable[[str], str], Iterable[str]], Iterator[str]] = map,
    ) -> "Segmenter":
        """Learn up to `merges` merges. `lines` is called twice, so that the text can stream.

        `map_lines` may spread the finding of Chinese words over processes.
        """
        characters: set[str] = set()
        for line in lines():
            characters.update(line)
        alphabet = sorted({*"".join(characters).translate(_MARK), *_BASIC_ALPHABET})
        trainer = trainers.BpeTrainer(
            vocab_size=len(alphabet) + merges,
            min_frequency=2,
            initial_alphabet=alphabet,
            show_progress=False,
        )
        tokenizer = _tokenizer(models.BPE())
        marked = map_lines(_marked, (f" {line}" for line in lines()))
        first = next(marked, "")  # Any workers start here, and not from the trainer's threads.
        tokenizer.train_from_iterator(chain([first], marked), trainer)
        learnt = json.loads(tokenizer.to_str())["model"]
        tokens = sorted(learnt["vocab"], key=learnt["vocab"].get)
        return cls([*SPECIAL_TOKENS, *tokens], [tuple(pair) for pair in learnt["merges"]])

    def save(self, path: StrPath) -> None:
        write_json(
            path, {"version": VERSION, "tokens": self.vocabulary.tokens, "merges": self.merges}
        )

    @classmethod
    def load(cls, path: StrPath) -> "Segmenter":
        stored = read_json(path)
        check_version(
            stored.get("version") if isinstance(stored, dict) else None, VERSION, str(path)
        )
        try:
            return cls(stored["tokens"], [tuple(pair) for pair in stored["merges"]])
        except Exception as error:  # tokenizers raises a bare Exception.
            raise LexmapError(f"{path}: damaged vocabulary ({error})") from None


def _tokenizer(model: models.BPE) -> Tokenizer:
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(_CUT, "removed"), pre_tokenizers.Split(Regex(_WORD), "isolated")]
    )
    return tokenizer


def _marked(text: str) -> str:
    return _HAN.sub(_chinese_words, text.translate(_MARK))


def _chinese_words(run: regex.Match[str]) -> str:
    import rjieba  # Loading its dictionary takes a moment that other languages should not pay.

    return _CUT.join(rjieba.cut(run.group()))


def words_of(text: str) -> list[str]:
    """The words of a text, without its punctuation. Chinese is cut into words too."""
    return _LETTERS.findall(_HAN.sub(_chinese_words, text))
