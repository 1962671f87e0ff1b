"""Made-up files in the place of a study's trained models and n-best lists."""

import itertools
import math
import random
from dataclasses import asdict

import pandas as pd
from analysis.cases import hypothesis, run, sentence

from lexmap.analysis.tables import write_table
from lexmap.io.files import write_json, write_jsonl
from lexmap.metrics.neural.scores import Scores, write_scores
from lexmap.records import write_examples, write_run
from lexmap.study.analyses.exact.answers import Answer, BeamMass, Rescored, Searched

HOSTILE = "<script>alert(1)</script> $x_ & {{7*7}} \\end"
WORDS = {
    "en": "a dog runs over the green meadow while two children play with their ball",
    "de": "ein Hund läuft über die grüne Wiese während zwei Kinder mit ihrem Ball spielen",
    "zh": "一只 狗 跑过 绿色 的 草地 而 两个 孩子 在 玩 他们 那个 球",
}


def _sentences(pair, count, has_terms, system, beam, seed=1):
    """GBS varies only the last words of a sentence, and LexMAP the first. Line 10 is awkward."""
    sources, targets = (WORDS[language].split() for language in pair.split("-"))
    for i in range(count):
        shared, own = random.Random(i), random.Random(f"{i} {system} {seed}")
        reference = shared.sample(targets, 9)
        source = HOSTILE if i == 0 else " ".join(shared.sample(sources, 9))
        terms = ([reference[4], "=<b>☃"] if i == 0 else [reference[4]]) if has_terms else []
        best = [own.choice(targets) if own.random() < 0.2 else word for word in reference]
        given = system in ("gbs", "lexmap")
        best[4] = reference[4] if given or i % 2 else "etwas"
        varied = itertools.islice(itertools.permutations(own.sample(targets, 6), 3), beam - 1)
        others = [[*best[:6], *v] if system == "gbs" else [*v, *best[3:]] for v in varied]
        texts = dict.fromkeys(" ".join(words) for words in [best, *others])
        top = (0.4 if system == "lexmap" else 0.1) * own.uniform(0.5, 1)
        outputs = [(text, top / rank**1.5) for rank, text in enumerate(texts, 1)]
        unwritable = terms[1:] if given else []
        fails = i == 2 and (system == "dat" or (system, beam, seed) == ("gbs", 2, 4))
        error = "the source is <too> long" if fails else None
        # In Chinese, line 20 has two references, a term that is in neither, and bans.
        awkward = i == 1 and has_terms and pair == "en-zh"
        yield sentence(
            [" ".join(reference), "<i>另一个</i>"] if awkward else " ".join(reference),
            *([] if error else outputs),
            terms=["猫"] if awkward else terms,
            banned=["<u>", reference[0]] if awkward else [],
            unwritable=unwritable,
            error=error,
            source=source,
        )


def graph(tokens, source=HOSTILE):
    """The path takes every other vertex. Its second word is a term, outside the top words."""
    path_tokens = ["<s>", *(f"▁{token}" for token in tokens), "</s>"]
    size = 2 * len(path_tokens) - 1
    vertices = [[[path_tokens[v // 2], 0.7], ["▁$x_$", 0.2], ["en", 0.05]] for v in range(size)]
    vertices[4][0][0] = "▁etwas"
    steps = {1: 0.3, 2: 0.6, 5: 0.1}
    return {
        "source": source,
        "terms": [tokens[1]],
        "text": " ".join(tokens),
        "vertices": vertices,
        "links": [[v, v + k, p] for v in range(size) for k, p in steps.items() if v + k < size],
        "path": list(range(0, size, 2)),
        "path_tokens": path_tokens,
        "path_terms": [i == 2 for i in range(len(path_tokens))],
    }


def _seeded(out, study, name, seed):
    return out / study.paths.seeded(name, seed).relative_to(study.paths.root)


def _save_sweep(out, study, name, count, seed):
    pair, runs, times = study.pair_of(name), [], []
    for system, beam in itertools.product(study.swept[name], study.sweep.beams):
        sentences = _sentences(pair, study.sweep.sentences or count, True, system, beam, seed)
        runs.append(run(system, sentences, beam, seed, test_set=name, pair=pair))
        file = f"{name}/{system}.beam{beam}.jsonl"
        write_run(_seeded(out, study, f"sweep/{file}", seed), runs[-1])
        rng, rescored = random.Random(seed), []
        for nbest in runs[-1].lists:
            line = {"line": nbest.example.line}
            rescored.append(line | {"logprobs": [-rng.random() for _ in nbest.hypotheses]})
            seconds = rng.uniform(1, 2) * (beam if system == "gbs" else beam**0.5) / 200
            times.append(
                vars(runs[-1].key) | line | {"seconds": seconds, "failed": bool(nbest.error)}
            )
        write_jsonl(_seeded(out, study, f"rescored/{file}", seed), rescored)
    own = [each for each in runs if each.key.system == "lexmap"]
    summed = (
        {"logprobs": {r.key.beam: [h.logprob for h in r.lists[i].hypotheses] for r in own}}
        for i in range(len(runs[0].lists))
    )
    write_jsonl(_seeded(out, study, f"summed/{name}/lexmap.jsonl", seed), summed)
    write_jsonl(_seeded(out, study, f"timing/{name}.jsonl", seed), times)
    write_json(
        _seeded(out, study, f"timing/{name}.json", seed),
        {"device": "cpu", "threads": 1, "hardware": "R&D 100%"},
    )
    write_json(out / f"graphs/{name}.json", graph(WORDS[pair.split("-")[1]].split()[:7]))
    return runs


def _save_answers(out, study, name, pair, count):
    """Eq. 1 doubles each score. GBS misses a half-length optimum until its beam is the largest."""
    mass, errors = study.analysis.exact_mass, study.analysis.search_errors
    held, searched = [], []
    for nbest in run("lexmap", _sentences(pair, count, True, "lexmap", 9)).lists:
        own, top = [h.logprob - 3 for h in nbest.hypotheses], nbest.hypotheses[0]
        exact = [logprob + math.log(2) for logprob in own]
        lists = {k: Rescored(own[:k], exact[:k], 0) for k in (mass.beams if mass else [])}
        held.append(Answer(name, pair, "lexmap", nbest.example, BeamMass(math.log(0.2), lists)))
        short = hypothesis(" ".join(top.text.split()[:4]), 0.9)
        for system in errors.systems or ["gbs", "lexmap"] if errors else []:
            best = short if system == "gbs" else top
            tops = dict.fromkeys(errors.beams, top) | {errors.beams[-1]: best}
            searched.append(
                Answer(name, pair, system, nbest.example, Searched(best, True, 9, tops))
            )
    for seed, (kind, found) in itertools.product(
        study.seeds, {"mass": held, "errors": searched}.items()
    ):
        write_jsonl(_seeded(out, study, f"exact/{name}.{kind}.jsonl", seed), map(asdict, found))


def _save_times(out, study):
    rows = [
        (name, system, settings.beam, 5, ms, 0.9 * ms, 1.1 * ms)
        for name in study.timed_sets
        for system, settings in study.systems_for(name).items()
        for ms in [{"transformer": 10, "gbs": 40, "lexmap": 5}.get(system, 2)]
    ]
    columns = ["test_set", "system", "beam", "sentences", "milliseconds", "low", "high"]
    write_table(out / "tables/system_times.csv", pd.DataFrame(rows, columns=columns))


def _save_set(out, study, name, count):
    pair, has_terms = study.pair_of(name), study.sets[name].terms is not None
    about = {"pair": pair, "sentences": count, "terms": count + 1 if has_terms else 0}
    about |= {"term_order": "source" if has_terms else None, "in_training": 2}
    write_json(out / f"sets/{name}.json", about)
    seeds = study.seeds if name in study.swept else []
    runs = [each for seed in seeds for each in _save_sweep(out, study, name, count, seed)]
    for (system, settings), seed in itertools.product(study.systems_for(name).items(), study.seeds):
        sentences = _sentences(pair, count, has_terms, system, settings.beam, seed)
        runs.append(run(system, sentences, settings.beam, seed, name, pair))
        write_run(out / f"nbest/{name}/{system}.beam{settings.beam}.seed{seed}.jsonl", runs[-1])
    _save_answers(out, study, name, pair, count)
    write_examples(out / f"sets/{name}.jsonl", [nbest.example for nbest in runs[-1].lists])
    lists = [nbest for each in runs for nbest in each.lists]
    texts = {(n.example.line, h.text) for n in lists for h in n.hypotheses}
    texts |= {(n.example.line, "") for n in lists}
    cut = frozenset(key for key in texts if key[0] == 40 and pair == "en-zh")
    for metric in study.metrics.enabled:
        entries = {(line, text): (len(text) / 60, 1) for line, text in texts}
        scores = Scores(metric, name, {"checkpoint": "made-up"}, entries, cut)
        write_scores(out / f"scores/{metric}/{name}.jsonl", scores)


def _save_provenance(out, study):
    write_table(out / "tables/inputs.csv", pd.DataFrame([{"file": HOSTILE, "sha256": "0a" * 32}]))
    code = {"code": "lexmap 0.1.0, revision 0a", "same_code": None, "same_data": False}
    rows = [each._asdict() | code for each in study.trained_and_used]
    columns = ["pair", "model", "seed", *code]
    write_table(out / "tables/trained_by.csv", pd.DataFrame(rows, columns=columns))


def save_study(out, study, sentences=12):
    _save_provenance(out, study)
    _save_times(out, study)
    for name in study.sets:
        _save_set(out, study, name, sentences)
    for pair in study.pairs:
        dropped = {"empty": 3, "too_long": 47}
        write_json(
            out / f"data/{pair}/filter.json", {"read": 1000, "kept": 950, "dropped": dropped}
        )
        for kind, seed in itertools.product(("ar", "dat"), study.seeds):
            name = kind if seed == study.seeds[0] else f"{kind}-seed{seed}"
            log = []
            for update in range(50, 1001, 50):
                loss = 1 + 6 * math.exp(-update / (100 * len(kind) + 20 * seed))
                log.append({"update": update, "epoch": 1, "seconds": update / 10, "loss": loss})
                if update % 200 == 0:
                    log[-1] |= {"valid_loss": loss + 0.3, "valid_bleu": 35 / loss}
            write_jsonl(out / f"training/{pair}/{name}.jsonl", log)
            card = log[-1] | {"parameters": 1_400_000, "updates": 1000}
            card["skipped"] = {"train": 2, "valid": 0}
            write_json(out / f"models/{pair}/{name}/model.json", {"training": card})


def config(**sections):
    """A synthetic En-De study with one set that has terms, unless `sections` say otherwise."""
    return {"study": "made-up", "pairs": {"en-de": pair_config("terms")}} | sections


def pair_config(with_terms, plain=None, validation=None, file=None):
    corpus = {"tsv": file or {"synthetic": "corpus"}}
    terms = {"corpus": corpus, "terms": {"dictionary": file or {"synthetic": "dictionary"}}}
    return {
        "train": [corpus],
        "valid": corpus,
        "test_sets": {with_terms: terms} | ({plain: {"corpus": corpus}} if plain else {}),
        "validation_sets": {validation: terms} if validation else {},
    }
