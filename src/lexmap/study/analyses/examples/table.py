"""What the systems wrote: plain text for other tools, the terms they missed, and examples."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, table
from lexmap.io.files import StrPath, json_line, write_lines
from lexmap.metrics.coverage import Form, appears, written
from lexmap.metrics.forms import banned_of, terms_of
from lexmap.records import Example, NBest, Run, read_run
from lexmap.study.runs import aligned, references_of, target_language


def write_texts(folder: StrPath, runs: Iterable[Run]) -> None:
    """Write `<set>/<system>.seed<N>.txt`, `<set>/source.txt` and `<set>/reference.txt`.

    Further references are `reference2.txt` and so on. A sentence with fewer has its first again,
    which changes no score. A system's name has no dot, so one called `reference` replaces nothing.
    """
    for run in aligned(runs):
        files = {
            "source": [nbest.example.source for nbest in run.lists],
            "reference": [nbest.example.reference for nbest in run.lists],
            f"{run.key.system}.seed{run.key.seed}": [nbest.text for nbest in run.lists],
        }
        references = [references_of(nbest.example) for nbest in run.lists]
        for i in range(1, max(map(len, references))):
            files[f"reference{i + 1}"] = [own[i if i < len(own) else 0] for own in references]
        for name, texts in files.items():
            lines = (text.replace("\n", " ") for text in texts)
            write_lines(Path(folder, run.key.test_set, f"{name}.txt"), lines)


def _faults(nbest: NBest, language: str) -> list[tuple[str, str]]:
    """The terms that the output lacks and the banned ones that it has, each with the reason."""
    absent, text = "error" if nbest.error else "absent", nbest.text
    unwritable = set(map(str, nbest.unwritable))
    missed = [
        (written(term), "unwritable" if any(f.text in unwritable for f in term) else absent)
        for term in terms_of(nbest.example, language)
        if not appears(term, text)
    ]
    banned = banned_of(nbest.example, language)
    return missed + [(written(term), "forbidden") for term in banned if appears(term, text)]


def missed_table(runs: Iterable[Run]) -> pd.DataFrame:
    """One row for each listed term that an output lacks, and for each banned one that it has."""
    rows = (
        vars(run.key)
        | {"line": nbest.example.line, "term": term, "reason": reason, "text": nbest.text}
        for run in runs
        for nbest in run.lists
        for term, reason in _faults(nbest, target_language(run.key.pair))
    )
    return table(rows, "test_set system seed line term reason text")


def failure_table(runs: Iterable[Run]) -> pd.DataFrame:
    """One row for each sentence that a system could not translate."""
    rows = (
        vars(run.key) | vars(nbest.example) | {"reason": nbest.error}
        for run in runs
        for nbest in run.lists
        if nbest.error
    )
    return table(rows, "test_set system seed line source reason")


def _choose(missed: Sequence[bool], count: int) -> list[int]:
    """The first sentences in which a term is missed and the first in which none is, by turns."""
    kinds = ([i for i, miss in enumerate(missed) if miss is kind] for kind in (True, False))
    turns = [(turn, kind, i) for kind, found in enumerate(kinds) for turn, i in enumerate(found)]
    return sorted(i for _, _, i in sorted(turns)[:count])


def _stored(term: list[Form]) -> str | list[dict[str, Any]]:
    """Plain text, unless it is a stem, is natural or has alternatives."""
    return term[0].text if term == [Form(term[0].text)] else list(map(Form.stored, term))


def _cells(example: Example, language: str) -> dict[str, Any]:
    terms = zip(example.terms, terms_of(example, language), strict=True)
    return vars(example) | {
        "terms_json": json_line([[term.source, _stored(forms)] for term, forms in terms]),
        "banned_json": json_line(list(map(_stored, banned_of(example, language)))),
        "other_references_json": json_line(example.other_references),
    }


def example_table(runs: Iterable[Run], count: int) -> pd.DataFrame:
    """`count` sentences of each set, with the output of each system's first run.

    The choice never looks at how good a translation is.
    """
    sets: dict[str, dict[str, Run]] = defaultdict(dict)
    for run in aligned(runs):
        sets[run.key.test_set].setdefault(run.key.system, run)
    rows = []
    for name, systems in sets.items():
        sentences = list(zip(*(run.lists for run in systems.values()), strict=True))
        language = target_language(next(iter(systems.values())).key.pair)
        missed = [any(_faults(nbest, language) for nbest in lists) for lists in sentences]
        for index in _choose(missed, count):
            for system, nbest in zip(systems, sentences[index], strict=True):
                row = {"test_set": name, "system": system, "text": nbest.text}
                rows.append(_cells(nbest.example, language) | row | {"error": nbest.error or ""})
    columns = "test_set line source reference terms_json system text"
    return table(rows, f"{columns} error banned_json other_references_json")


def all_outputs(lists: list[Path], count: int, texts: Path) -> Tables:
    runs = list(map(read_run, lists))
    write_texts(texts, runs)
    return {
        "missed_terms": missed_table(runs),
        "failures": failure_table(runs),
        "examples": example_table(runs, count),
    }
