"""The DAT's usual searches, which follow one path and take no terms.

All three merge adjacent equal tokens, as DA-Transformer does. The `logprob` that they report is
that of the merged output, over all its paths (Eq. 1).
"""

from functools import partial
from typing import TYPE_CHECKING

from lexmap.search import grid
from lexmap.search.base import Options, Search

if TYPE_CHECKING:
    from lexmap.records import Hypothesis
    from lexmap.search.problems import LatticeProblem


def _viterbi(problem: "LatticeProblem", options: Options) -> list["Hypothesis"]:
    from lexmap.search.single_path.paths import viterbi

    return [viterbi(problem.lattice, options.length_exponent)]


def _walk(problem: "LatticeProblem", options: Options, look_ahead: bool) -> list["Hypothesis"]:
    from lexmap.search.single_path.paths import walk

    return [walk(problem.lattice, options.length_exponent, look_ahead)]


VITERBI = Search("lattice", Options, _viterbi)
LOOKAHEAD = Search("lattice", Options, partial(_walk, look_ahead=True), ranks_only=True)
GREEDY = grid.GREEDY, Search("lattice", Options, partial(_walk, look_ahead=False), ranks_only=True)
