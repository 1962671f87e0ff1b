"""One update of each base-size model, and the memory that a batch takes for each token.

Usage: python benchmarks/base_size.py [--device cuda] [--precision bf16]
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import torch

from lexmap.data.encoded import EncodedCorpus
from lexmap.models.dat.network import DAT
from lexmap.models.dat.settings import DatArchitecture, DatTraining
from lexmap.models.settings import Architecture, Compute
from lexmap.models.transformer.network import Transformer
from lexmap.models.transformer.settings import ArTraining
from lexmap.training.learner import Learner
from lexmap.training.world import join_world

VOCABULARY, LENGTH = 40_000, 31  # With its end token, a sentence has 32.
BASE = {"norm": "post", "activation": "gelu", "positions": "learned", "tie": "all"}


def peak_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device)
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def one_update(kind: str, sentences: int, compute: Compute) -> tuple[int, float, float, int]:
    """Parameters, loss, seconds and peak memory of an update that is a single batch."""
    with join_world(compute) as world:
        torch.manual_seed(1)
        if kind == "dat":
            network, recipe = DAT(DatArchitecture(**BASE), VOCABULARY, VOCABULARY), DatTraining()
        else:
            network, recipe = (
                Transformer(Architecture(**BASE), VOCABULARY, VOCABULARY),
                ArTraining(),
            )
        learner = Learner(network.to(world.device), recipe, 1, world, batch_tokens=10**9)
        # Adam makes its state after the first backward pass; later updates hold it throughout.
        held = [torch.ones_like(p) for p in network.parameters() for _ in range(2)]
        peaks = []
        learner.optimizers[0].register_step_pre_hook(
            lambda *_: peaks.append(peak_bytes(world.device))
        )
        ids = np.random.default_rng(1).integers(4, VOCABULARY, 2 * sentences * LENGTH, np.int32)
        corpus = EncodedCorpus(ids, np.full(2 * sentences, LENGTH, np.int32))
        start = time.perf_counter()
        loss = learner.update(1, corpus, [np.arange(sentences)])
        return sum(map(torch.numel, held)) // 2, loss, time.perf_counter() - start, peaks[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", default="bf16")
    compute = Compute.parse(vars(parser.parse_args()))
    for kind, sizes in (("ar", (32, 64)), ("dat", (16, 32))):
        peaks = []
        for sentences in sizes:  # A new process for each, as a peak cannot be reset.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                parameters, loss, seconds, peak = pool.submit(
                    one_update, kind, sentences, compute
                ).result()
            peaks.append(peak)
            print(
                f"{kind}: {parameters / 1e6:.1f}M parameters, {sentences * (LENGTH + 1)} tokens, "
                f"loss {loss:.2f}, {seconds:.1f} s, peak {peak / 1e9:.2f} GB"
            )
        per_token = (peaks[1] - peaks[0]) / ((sizes[1] - sizes[0]) * (LENGTH + 1))
        print(f"{kind}: {per_token / 1e6:.2f} MB for each further token")


if __name__ == "__main__":
    main()
