"""Which of sacreBLEU's tokenisers a target language gets, as under `sacrebleu -l PAIR`."""

from lexmap.extras import require

_TWO_LETTERS = {"zho": "zh", "chi": "zh", "cmn": "zh", "jpn": "ja", "kor": "ko"}
_TOKENIZERS = {"zh": "zh", "ja": "ja-mecab", "ko": "ko-mecab"}
# Each has an extra that is named as its code.
_NEED_MECAB = {"ja": "Japanese", "ko": "Korean"}
_UNSPLIT = ("th", "tha", "lo", "lao", "km", "khm", "my", "mya", "bo", "bod", "yue", "wuu", "lzh")


def bleu_tokenizer(language: str) -> str:
    """The value of sacreBLEU's `--tokenize`. One that is not installed is an error."""
    language = _TWO_LETTERS.get(language, language)
    if language in _NEED_MECAB:
        require(language, f"BLEU for {_NEED_MECAB[language]}")
    return _TOKENIZERS.get(language, "13a")


def is_unsplit(language: str) -> bool:
    """Whether it is written without spaces, and sacreBLEU has nothing to find its words."""
    return language in _UNSPLIT


def unsplit_warning(language: str) -> str:
    return f"sacreBLEU finds no words in the language {language}, so go by chrF and not by BLEU"


def is_unspaced(language: str) -> bool:
    """Whether it is written without spaces, be it with a tokeniser of its own."""
    return is_unsplit(language) or _TWO_LETTERS.get(language, language) in ("zh", "ja")
