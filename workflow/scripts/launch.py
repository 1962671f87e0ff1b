"""Start a training's processes."""

import argparse
import sys
from pathlib import Path

from lexmap.errors import exit_on_error
from lexmap.training.launch import Layout, launch, refuse_futile_attempt

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--launcher")
for count in ("nodes", "processes", "threads", "attempt"):
    parser.add_argument(f"--{count}", type=int)
parser.add_argument("--checkpoints", type=Path)
parser.add_argument("command", nargs="+")
options = vars(parser.parse_args())
command = options.pop("command")
with exit_on_error():
    refuse_futile_attempt(options.pop("checkpoints"), options.pop("attempt"))
    sys.exit(launch(command, Layout.parse(options, "resources of train")))
