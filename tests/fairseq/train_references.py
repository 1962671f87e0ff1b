"""Runs in fairseq's Python: train tiny models, and record what fairseq computes with them."""

import json
import sys
from pathlib import Path

import torch
from fairseq import checkpoint_utils
from fairseq.dataclass.configs import GenerationConfig
from fairseq_cli import preprocess, train
from omegaconf import OmegaConf

variants = json.loads(sys.argv[1])
COMMON = """--arch transformer --encoder-layers 2 --decoder-layers 2 --encoder-embed-dim 32
--decoder-embed-dim 32 --encoder-ffn-embed-dim 64 --decoder-ffn-embed-dim 64 --dropout 0
--encoder-attention-heads 2 --decoder-attention-heads 2 --optimizer adam --lr 0.005 --cpu
--max-tokens 256 --max-update 80 --num-workers 0 --disable-validation --no-epoch-checkpoints
--save-interval 1000 --max-source-positions 200 --max-target-positions 200"""


def command(module, line):
    sys.argv[1:] = line.split()
    module.cli_main()


for data, joined in (("joint", "--joined-dictionary"), ("separate", "")):
    command(preprocess, f"-s en -t de --trainpref train --validpref test --destdir {data} {joined}")

for name, (data, flags) in variants.items():
    command(train, f"{data} {COMMON} --save-dir {name} {flags}")
    path = f"{name}/checkpoint_last.pt"
    (model,), config, task = checkpoint_utils.load_model_ensemble_and_task([path])
    generator = task.build_generator([model.eval()], GenerationConfig(beam=1, max_len_b=40))
    cases = []
    for pair in zip(*(Path(f"test.{s}").read_text().splitlines() for s in ("en", "de"))):  # noqa: B905
        source = task.src_dict.encode_line(pair[0], add_if_not_exist=False).long()[None]
        target = task.tgt_dict.encode_line(pair[1], add_if_not_exist=False).long()[None]
        inputs = {"src_tokens": source, "src_lengths": torch.tensor([source.shape[1]])}
        with torch.no_grad():
            logits, _ = model(**inputs, prev_output_tokens=target.roll(1, 1))
        ((best,),) = generator.generate([model], {"net_input": inputs})
        cases.append(
            {
                "source": source[0, :-1].tolist(),
                "target": target[0, :-1].tolist(),
                "logprobs": logits[0].log_softmax(1).tolist(),
                "greedy": best["tokens"][:-1].tolist(),
            }
        )
    Path(name, "expected.json").write_text(json.dumps(cases))

    # Some releases stored omegaconf's own objects, and torch had another format before 1.6.
    state = torch.load(path)
    model_options = {k: v for k, v in vars(state["cfg"]["model"]).items() if k != "data"}
    state["cfg"] = OmegaConf.create({"model": model_options, "task": dict(state["cfg"]["task"])})
    torch.save(state, f"{name}/old.pt", _use_new_zipfile_serialization=False)
