"""What LexMAP's bound saves, and how often it changes a result, on Multi30k's validation terms."""

import time

import lexmap
from benchmarks.race import Bench, show, spread, terms_of
from lexmap.constraints.spelling import speller_of
from lexmap.metrics.coverage import appears
from lexmap.models.loading import sped_up


def run(bench: Bench) -> None:
    model, rows = bench.model("dat"), []
    translator = lexmap.Translator(sped_up(model))
    translator.translate(["A first sentence warms the search up."])
    for beam, count in ((5, None), (20, 200), (70, 100)):
        examples = bench.examples(count)
        lists: dict[bool, list[list[lexmap.Hypothesis]]] = {True: [], False: []}
        times: dict[bool, list[float]] = {True: [], False: []}
        for example in examples:
            terms = [lexmap.Constraints(terms_of(example), ordered=True)]
            for prune in lists:
                speller_of(model.target.vocabulary).spelling.cache_clear()
                start = time.perf_counter()
                lists[prune] += translator.translate(
                    [example.source], terms, beam, beam, prune=prune, verbatim=True
                )
                times[prune].append(1000 * (time.perf_counter() - start))
        pairs = [
            ([tuple(h.tokens) for h in pruned], [tuple(h.tokens) for h in plain])
            for pruned, plain in zip(lists[True], lists[False], strict=True)
        ]
        shares = [
            sum(pruned[0] == plain[0] for pruned, plain in pairs) / len(pairs),
            sum(pruned == plain for pruned, plain in pairs) / len(pairs),
            sum(len({*pruned} & {*plain}) for pruned, plain in pairs)
            / sum(len(p) for _, p in pairs),
        ]
        shorter = sum(len(pruned) < len(plain) for pruned, plain in pairs)
        missed = sum(
            not appears(term, found.text)
            for example, hypotheses in zip(examples, lists[True], strict=True)
            for found in hypotheses
            for term in terms_of(example)
        )
        rows.append(
            [
                beam,
                len(examples),
                *map(spread, times.values()),
                *(f"{x:.2%}" for x in shares),
                shorter,
                missed,
            ]
        )
    show(
        "beam|sentences|ms with the bound|ms without|same best|same list, in order|hypotheses kept"
        "|shorter lists|terms missed",
        rows,
    )
