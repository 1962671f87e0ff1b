"""Write a synthetic corpus or dictionary: KIND ROWS SEED OUTPUT."""

import sys

from lexmap.data.settings import Synthetic
from lexmap.data.synthetic.files import write_synthetic
from lexmap.study.logs import logged_for

kind, rows, seed, output = sys.argv[1:]
with logged_for(output):
    write_synthetic(
        Synthetic.parse({"synthetic": kind, "rows": int(rows), "seed": int(seed)}), output
    )
