"""Build fairseq's environment beside the file that will name it."""

import sys
from pathlib import Path

from lexmap.fairseq.environment import build_environment
from lexmap.io.files import write_lines
from lexmap.study.logs import logged_for

specification, output = map(Path, sys.argv[1:])
with logged_for(output):
    write_lines(output, [str(build_environment(specification, output.parent / "environment"))])
