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
T5, TASK = "google-t5/t5-small", "translate English to German: "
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


def numbered(folder, tokens, name="ids"):
    (folder / f"{name}.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    return str(folder / f"{name}.json")


def marian(folder):
    tokens = ["</s>", "<unk>", ">>deu<<", ">>nld<<", *(p for p, _ in pieces(folder)), "<pad>"]
    spm, pad = str(folder / "pieces.model"), len(tokens) - 1
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    config = hf.MarianConfig(vocab_size=len(tokens), **ids, **SIZE)
    return hf.MarianTokenizer(spm, spm, numbered(folder, tokens)), config


def marian_with_two_vocabularies(folder):
    """The target's is in another order, and has ordinary pieces at the source's special ids."""
    ordinary = [piece for piece, _ in pieces(folder)]
    source = ["</s>", "<unk>", "<pad>", ">>deu<<", ">>nld<<", *ordinary]
    target = ["</s>", "<unk>", *sorted(ordinary, key=lambda piece: piece != "▁Hund"), "<pad>"]
    spm, files = (
        str(folder / "pieces.model"),
        (numbered(folder, source), numbered(folder, target, 2)),
    )
    config = hf.MarianConfig(
        vocab_size=len(source), decoder_vocab_size=len(target), pad_token_id=2, eos_token_id=0,
        decoder_start_token_id=len(target) - 1, share_encoder_decoder_embeddings=False, **SIZE,
    )  # fmt: skip
    return hf.MarianTokenizer(spm, spm, *files, separate_vocabs=True), config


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


def merged(special):
    letters = sorted({*"".join(LINES).replace(" ", "▁")})
    merges = [("▁", "H"), ("u", "n"), ("▁H", "un"), ("▁Hun", "d"), ("e", "r"), ("▁", "d")]
    tokens = [*special, *letters, *map("".join, merges)]
    return {"vocab": {token: i for i, token in enumerate(tokens)}, "merges": merges}


def nllb(folder):
    tokenizer = hf.NllbTokenizer(**merged(SPECIAL))
    return tokenizer, hf.M2M100Config(vocab_size=len(tokenizer), **SIZE)


def nllb_moe(folder):
    tokenizer = hf.NllbTokenizer(**merged(SPECIAL))
    experts = {"num_experts": 4, "encoder_sparse_step": 2, "decoder_sparse_step": 2}
    return tokenizer, hf.NllbMoeConfig(vocab_size=len(tokenizer), **experts, **SIZE)


def seamless(folder):
    codes = ["__eng__", "__fra__", "__deu__", "__cmn_Hant__"]
    tokenizer = hf.SeamlessM4TTokenizer(
        **merged(["<pad>", "<unk>", "<s>", "</s>"]), additional_special_tokens=codes
    )
    size = {key: value for key, value in SIZE.items() if key not in ("d_model", "init_std")}
    config = hf.SeamlessM4TConfig(
        vocab_size=len(tokenizer), hidden_size=16, initializer_range=0.5, **size
    )
    return tokenizer, config


def t5gemma(folder):
    tokenizer = hf.GemmaTokenizer(**merged(["<pad>", "<eos>", "<bos>", "<unk>", "<mask>"]))
    stack = {"vocab_size": len(tokenizer), "hidden_size": 16, "intermediate_size": 16}
    stack |= {"num_hidden_layers": 2, "num_attention_heads": 2, "num_key_value_heads": 1}
    stack |= {"head_dim": 8, "sliding_window": 4, "initializer_range": 0.5}
    return tokenizer, hf.T5GemmaConfig(encoder=stack, decoder=stack, vocab_size=len(tokenizer))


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
    "nllb-moe": Family(
        nllb_moe,
        languages("fra_Latn", "deu_Latn"),
        ["fra_Latn", "...", "</s>"],
        ["</s>", "deu_Latn"],
    ),
    "seamless": Family(
        seamless, languages("eng", "__deu__"), ["__eng__", "...", "</s>"], ["</s>", "__deu__"]
    ),
    "t5gemma": Family(
        t5gemma,
        {},
        [
            "...",
        ],
        ["<bos>"],
    ),
    "marian-two": Family(
        marian_with_two_vocabularies, {"prefix": ">>deu<< "}, [">>deu<<", "...", "</s>"], ["<pad>"]
    ),
    "bart": Family(bart, {}, ["<s>", "...", "</s>"], ["</s>", "<s>"]),
    "t5": Family(t5_with_byte_fallback, {}, ["...", "</s>"], ["<pad>"]),
    "byt5": Family(byt5, {}, ["...", "</s>"], ["<pad>"]),
}


def target_ids(tokenizer, tokens):
    ids = tokenizer.target_encoder if getattr(tokenizer, "separate_vocabs", False) else None
    return [ids[token] for token in tokens] if ids else tokenizer.convert_tokens_to_ids(tokens)


def source_ids(name, tokenizer, source):
    text = tokenizer.tokenize(source)
    around = [t for token in FAMILIES[name].source for t in (text if token == "..." else [token])]
    return torch.tensor([tokenizer.convert_tokens_to_ids(around)])


def save(name, folder):
    torch.manual_seed(0)
    tokenizer, config = FAMILIES[name].make(folder)
    model = hf.AutoModelForSeq2SeqLM.from_config(config).eval()
    if name == "bart":
        model.generation_config.forced_bos_token_id = 0
    model.save_pretrained(folder / "model")
    tokenizer.save_pretrained(folder / "model")
    return folder / "model", tokenizer, model
