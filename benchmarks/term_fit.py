"""The time that natural terms add to `lazy` in int8, on WMT25's terminology task with t5-small."""

import time
from collections.abc import Sequence

import lexmap
from benchmarks.race import Bench, Contender, race, show
from benchmarks.t5 import MODEL, PREFIX
from lexmap.records import Example


def _contender(translator: lexmap.Translator, fit: str | None) -> Contender:
    def translate(batch: Sequence[Example]) -> tuple[float, list[str]]:
        start = time.perf_counter()
        terms = [
            lexmap.Constraints([t.target for t in e.terms], sources=[t.source for t in e.terms])
            for e in batch
        ]
        sources = [example.source for example in batch]
        found = translator.translate(sources, terms if fit else None, search="lazy", term_fit=fit)
        return time.perf_counter() - start, [hypotheses[0].text for hypotheses in found]

    return translate


def run(bench: Bench) -> None:
    translator = lexmap.Translator.load(MODEL, "cpu", prefix=PREFIX, precision="int8")
    fits = {"no terms": None, "`exact`": "exact", "`natural`": "natural"}
    contenders = {name: _contender(translator, fit) for name, fit in fits.items()}
    rows = []
    # The command takes 256 lines of a file at a time.
    for count, lines in (None, 256), (125, 1):
        examples = bench.examples(count, "terminology/sets/wmt25")
        totals = [each.milliseconds for each in race(contenders, examples, lines).values()]
        cells = (f"{ms.mean():.0f} ({ms.sum() / totals[0].sum():.2f}x)" for ms in totals)
        rows.append([f"{len(examples)} sentences, {lines} a call", *cells])
    show("|".join(["ms a sentence", *fits]), rows)
