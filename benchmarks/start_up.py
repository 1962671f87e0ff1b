"""How long `lexmap translate` takes for its first line, with an empty cache and a full one."""

import os
import subprocess
import sys
import tempfile
import time

from benchmarks.race import Bench, show


def run(bench: Bench) -> None:
    rows = []
    for kind in ("dat", "ar"):
        model, seconds = bench.path(f"multi30k/models/en-de/{kind}"), []
        command = [sys.executable, "-m", "lexmap", "translate", "--model", str(model)]
        with tempfile.TemporaryDirectory() as cache:
            variables = os.environ | {"NUMBA_CACHE_DIR": cache}
            for _ in range(2):
                start = time.perf_counter()
                line = b"A small dog runs across the green grass.\tHund\n"
                subprocess.run(command, input=line, env=variables, capture_output=True, check=True)
                seconds.append(f"{time.perf_counter() - start:.1f}")
        rows.append([f"`{kind}`", *seconds])
    show("model|seconds, first ever|seconds, cached", rows)
