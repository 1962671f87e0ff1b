"""Short ways to write n-best lists by hand."""

import math

from lexmap.analysis.settings import Bootstrap
from lexmap.records import Example, Hypothesis, NBest, Run, RunKey, Term, write_run
from lexmap.study.analyses.base import Drawing

BOOTSTRAP = Bootstrap(resamples=400)


def hypothesis(text, probability=0.1):
    """One token a word."""
    tokens = [f"▁{word}" for word in text.split()]
    logprob = math.log(probability)
    return Hypothesis(text, tokens, logprob, logprob / (len(tokens) + 1))


def sentence(reference, *outputs, terms=(), banned=(), unwritable=(), error=None, source="source"):
    """Each output is a text, or a text and its probability. `reference` may be a list."""
    hypotheses = [hypothesis(*o) if isinstance(o, tuple) else hypothesis(o) for o in outputs]
    first, *others = [reference] if isinstance(reference, str) else reference
    example = source, first, [Term(None, term) for term in terms], others, list(banned)
    return example, hypotheses, list(unwritable), error


def run(system, sentences, beam=5, seed=1, test_set="test", pair="en-de"):
    """Lines are 10, 20, ..., so that no test passes by taking a line for an index."""
    lists = [
        NBest(Example(10 * i, *example), *rest) for i, (example, *rest) in enumerate(sentences, 1)
    ]
    return Run(RunKey(test_set, pair, system, beam, seed), lists)


def row(table, **where):
    """The one row of a table that has these values."""
    (found,) = [r for r in table.to_dict("records") if all(r[k] == v for k, v in where.items())]
    return found


def saved(folder, *runs):
    """The runs as n-best files."""
    paths = [folder / "{test_set}.{system}.{beam}.{seed}".format(**vars(each.key)) for each in runs]
    for path, each in zip(paths, runs, strict=True):
        write_run(path, each)
    return paths


def drawing(analysis, figure, *arguments):
    function = f"lexmap.study.analyses.{analysis}.figure:{figure}_figure"
    return Drawing(figure, "", function, arguments)
