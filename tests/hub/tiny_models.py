"""Small random Hugging Face models, each with its family's real tokenizer class."""

import io
import json
from typing import NamedTuple

import sentencepiece
import torch
import transformers as hf
from tokenizers import ByteLevelBPETokenizer

from lexmap.data.synthetic import sentence_pairs

LINES = [side for pair in sentence_pairs(300, seed=1) for side in pair] + ["AT&T, km/h: Öl-Fuß"]
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
SIZE = {"d_model": 16, "max_position_embeddings": 128, "init_std": 0.5} | {
    f"{side}_{name}": value
    for side in ("encoder", "decoder")
    for name, value in {"layers": 2, "attention_heads": 2, "ffn_dim": 16}.items()
}
T5_SIZE = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 2, "num_heads": 2}


class Family(NamedTuple):
    make: object
    prompt: dict
    source: list[str]  # The tokens around an encoder's input, whose text stands for "...".
    start: list[str]  # The tokens that its decoder is given, as its model card says.


def pieces(folder, **options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(LINES), model_writer=model, character_coverage=1.0, minloglevel=2,
        num_threads=1, **{"vocab_size": 200} | options,
    )  # fmt: skip
    (folder / "pieces.model").write_bytes(model.getvalue())
    spm = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [(spm.id_to_piece(i), spm.get_score(i)) for i in range(3, len(spm))]


def numbered(folder, tokens):
    (folder / "ids.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    return str(folder / "ids.json")


def marian(folder):
    tokens = ["</s>", "<unk>", ">>deu<<", ">>nld<<", *(p for p, _ in pieces(folder)), "<pad>"]
    spm, pad = str(folder / "pieces.model"), len(tokens) - 1
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    config = hf.MarianConfig(vocab_size=len(tokens), **ids, **SIZE)
    return hf.MarianTokenizer(spm, spm, numbered(folder, tokens)), config


def mbart(folder):
    vocab = [(token, 0.0) for token in SPECIAL] + pieces(folder)
    tokenizer = hf.MBartTokenizer(vocab=vocab)
    return tokenizer, hf.MBartConfig(vocab_size=len(tokenizer), **SIZE)


def mbart50(folder):
    vocab = [(token, 0.0) for token in SPECIAL] + pieces(folder)
    tokenizer = hf.MBart50Tokenizer(vocab=vocab)
    return tokenizer, hf.MBartConfig(vocab_size=len(tokenizer), decoder_start_token_id=2, **SIZE)


def m2m100(folder):
    tokens = [*SPECIAL, *(piece for piece, _ in pieces(folder))]
    tokenizer = hf.M2M100Tokenizer(numbered(folder, tokens), str(folder / "pieces.model"))
    return tokenizer, hf.M2M100Config(vocab_size=len(tokens) + 108, **SIZE)


def nllb(folder):
    letters = sorted({*"".join(LINES).replace(" ", "▁")})
    merges = [("▁", "H"), ("u", "n"), ("▁H", "un"), ("▁Hun", "d"), ("e", "r"), ("▁", "d")]
    tokens = [*SPECIAL, *letters, *map("".join, merges)]
    tokenizer = hf.NllbTokenizer(vocab={token: i for i, token in enumerate(tokens)}, merges=merges)
    return tokenizer, hf.M2M100Config(vocab_size=len(tokenizer), **SIZE)


def bart(folder):
    bpe = ByteLevelBPETokenizer()
    bpe.train_from_iterator(LINES, 400, special_tokens=[*SPECIAL, "<mask>"], show_progress=False)
    learnt = json.loads(bpe.to_str())["model"]
    tokenizer = hf.BartTokenizer(vocab=learnt["vocab"], merges=list(map(tuple, learnt["merges"])))
    return tokenizer, hf.BartConfig(vocab_size=len(tokenizer), **SIZE)


def t5_with_byte_fallback(folder):
    vocab = [(t, 0.0) for t in ("<pad>", "</s>", "<unk>")] + pieces(
        folder, byte_fallback=True, vocab_size=450
    )
    tokenizer = hf.T5Tokenizer(vocab=vocab, extra_ids=4)
    return tokenizer, hf.T5Config(
        vocab_size=len(tokenizer) + 5, decoder_start_token_id=0, **T5_SIZE
    )


def byt5(folder):
    return hf.ByT5Tokenizer(), hf.T5Config(vocab_size=384, decoder_start_token_id=0, **T5_SIZE)


def languages(source, target):
    return {"source_language": source, "target_language": target}


FAMILIES = {
    "marian": Family(marian, {"target_language": "deu"}, [">>deu<<", "...", "</s>"], ["<pad>"]),
    "mbart": Family(mbart, languages("en_XX", "de_DE"), ["...", "</s>", "en_XX"], ["de_DE"]),
    "mbart50": Family(
        mbart50, languages("fr_XX", "de_DE"), ["fr_XX", "...", "</s>"], ["</s>", "de_DE"]
    ),
    "m2m100": Family(m2m100, languages("fr", "de"), ["__fr__", "...", "</s>"], ["</s>", "__de__"]),
    "nllb": Family(
        nllb, languages("fra_Latn", "deu_Latn"), ["fra_Latn", "...", "</s>"], ["</s>", "deu_Latn"]
    ),
    "bart": Family(bart, {}, ["<s>", "...", "</s>"], ["</s>", "<s>"]),
    "t5": Family(t5_with_byte_fallback, {}, ["...", "</s>"], ["<pad>"]),
    "byt5": Family(byt5, {}, ["...", "</s>"], ["<pad>"]),
}


def save(name, folder):
    torch.manual_seed(0)
    tokenizer, config = FAMILIES[name].make(folder)
    model = hf.AutoModelForSeq2SeqLM.from_config(config).eval()
    if name == "bart":
        model.generation_config.forced_bos_token_id = 0
    model.save_pretrained(folder / "model")
    tokenizer.save_pretrained(folder / "model")
    return folder / "model", tokenizer, model
