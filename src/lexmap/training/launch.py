"""Starting the processes of one training: on this machine, or on the nodes of a Slurm job.

Each process gets the variables that `torchrun` would set. Unlike `torchrun`, the launcher lets a
signalled training take as long as it needs to save, and on one node it listens on loopback only.
"""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Literal, Self

from pydantic import model_validator

from lexmap.errors import LexmapError
from lexmap.settings import Positive, Settings

_LOOPBACK = "127.0.0.1"
_RANK_FROM_SLURM = 'RANK=$SLURM_PROCID LOCAL_RANK=$SLURM_LOCALID exec "$@"'
# How long the others get to end by themselves once one process has failed.
_GRACE_SECONDS = 30.0


class Layout(Settings):
    """`threads` are each process's under `srun`, and are shared out among local processes."""

    launcher: Literal["local", "srun"] = "local"
    nodes: Positive = 1
    processes: Positive = 1  # On each node.
    threads: Positive = 1

    @model_validator(mode="after")
    def _reaches_nodes(self) -> Self:
        if self.nodes > 1 and self.launcher != "srun":
            raise ValueError("training on several nodes needs the Slurm profile")
        return self

    @property
    def size(self) -> int:
        return self.nodes * self.processes


def launch(command: Sequence[str], layout: Layout, grace: float = _GRACE_SECONDS) -> int:
    """Run `command` once for each process of `layout`. The status is 0 if all of theirs are.

    A single process takes the place of this one.
    """
    environment = os.environ | slurm_end_time()
    if layout.size == 1:
        os.execvpe(command[0], list(command), environment)
    with _rendezvous(layout) as meeting:
        start = _start_with_srun if layout.launcher == "srun" else _start_here
        return _wait(start(command, layout, environment | meeting), grace)


def _start_here(
    command: Sequence[str], layout: Layout, environment: dict[str, str]
) -> list[subprocess.Popen[bytes]]:
    environment = environment | _thread_limits(max(1, layout.threads // layout.processes))
    return [
        subprocess.Popen(command, env=environment | {"RANK": rank, "LOCAL_RANK": rank})
        for rank in map(str, range(layout.processes))
    ]


def _start_with_srun(
    command: Sequence[str], layout: Layout, environment: dict[str, str]
) -> list[subprocess.Popen[bytes]]:
    if "SLURM_JOB_ID" not in environment:
        raise LexmapError("the launcher srun works only inside a Slurm job")
    srun = [
        "srun",
        f"--nodes={layout.nodes}",
        f"--ntasks={layout.size}",
        f"--ntasks-per-node={layout.processes}",
        f"--cpus-per-task={layout.threads}",
        "--kill-on-bad-exit=1",
        "--wait=0",  # The first process writes the model after the others have ended.
        "--export=ALL",
    ]
    task = ["/bin/sh", "-c", _RANK_FROM_SLURM, "sh", *command]
    environment = environment | _thread_limits(layout.threads)
    return [subprocess.Popen([*srun, *task], env=environment, stdin=subprocess.DEVNULL)]


def _thread_limits(threads: int) -> dict[str, str]:
    return {f"{library}_NUM_THREADS": str(threads) for library in ("OMP", "MKL", "OPENBLAS")}


@contextlib.contextmanager
def _rendezvous(layout: Layout) -> Iterator[dict[str, str]]:
    """Hosts the store where the processes find each other, on a port that is certainly free."""
    from torch.distributed import TCPStore  # A single process starts sooner without it.

    chosen = _LOOPBACK if layout.nodes == 1 else os.environ.get("MASTER_ADDR")
    address = chosen or socket.gethostname()
    try:
        # A node may know its own name as a loopback address, so the name is not bound.
        listener = socket.create_server((chosen or "", 0))
    except OSError as error:
        raise LexmapError(f"cannot listen on {address}: {error}; check MASTER_ADDR") from None
    port = listener.getsockname()[1]
    store = TCPStore(
        address, port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach()
    )
    variables = {
        "WORLD_SIZE": str(layout.size),
        "MASTER_ADDR": address,
        "MASTER_PORT": str(store.port),
        "TORCHELASTIC_USE_AGENT_STORE": "True",  # Or the first process would host another.
        "TORCHELASTIC_RESTART_COUNT": "0",
    }
    if address == _LOOPBACK and sys.platform == "linux":
        for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            variables[name] = os.environ.get(name, "lo")
    yield variables


def slurm_end_time() -> dict[str, str]:
    """When this job's time is up. Slurm before 23.02 does not say, and the executor drops it."""
    job = os.environ.get("SLURM_JOB_ID")
    if not job or "SLURM_JOB_END_TIME" in os.environ:
        return {}
    try:
        end = subprocess.run(
            ["squeue", "--noheader", "--format=%e", f"--jobs={job}"],
            env=os.environ | {"SLURM_TIME_FORMAT": "%s"},
            capture_output=True,
            text=True,
            check=True,
            timeout=60,
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError) as error:
        print(f"lexmap: this job's time limit is unknown ({error})", file=sys.stderr)
        return {}
    return {"SLURM_JOB_END_TIME": end} if end.isdigit() else {}


def _wait(processes: list[subprocess.Popen[bytes]], grace: float) -> int:
    def ask_to_save(*_: object) -> None:
        for process in processes:
            process.send_signal(signal.SIGUSR1)  # srun passes this on, but kills at a TERM.

    numbers = (signal.SIGTERM, signal.SIGINT, signal.SIGUSR1)
    before = {number: signal.signal(number, ask_to_save) for number in numbers}
    try:
        while (statuses := {process.poll() for process in processes}) <= {None, 0}:
            if None not in statuses:
                return 0
            time.sleep(0.1)
        deadline = time.monotonic() + grace
        for process in processes:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
        return 1
    finally:
        for process in processes:
            process.kill()
            process.wait()
        for number, handler in before.items():
            signal.signal(number, handler)
