"""Start a training's processes."""

import argparse
import sys

from lexmap.errors import exit_on_error
from lexmap.training.launch import Layout, launch

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--launcher")
for count in ("nodes", "processes", "threads"):
    parser.add_argument(f"--{count}", type=int)
parser.add_argument("command", nargs="+")
options = vars(parser.parse_args())
command = options.pop("command")
with exit_on_error():
    sys.exit(launch(command, Layout.parse(options, "resources of train")))
