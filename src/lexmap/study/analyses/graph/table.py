"""One sentence's graph, with the path that LexMAP chose, as tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, table
from lexmap.io.files import json_line, read_json

Graph = Mapping[str, Any]


def _reach(graph: Graph) -> dict[int, float]:
    """The probability of passing through each vertex, over the saved links only."""
    reach: dict[int, float] = defaultdict(float, {0: 1.0})
    for start, end, probability in sorted(graph["links"]):
        reach[end] += reach[start] * probability
    return reach


def _words(graph: Graph) -> Iterator[dict[str, Any]]:
    """Each vertex's top words, and then the path's word if it is not among them."""
    reach = _reach(graph)
    path = zip(graph["path"], graph["path_tokens"], graph["path_terms"], strict=True)
    chosen = {vertex: (token, in_term) for vertex, token, in_term in path}
    for vertex, top in enumerate(graph["vertices"]):
        token, in_term = chosen.get(vertex, (None, False))
        words = dict(top)
        if token is not None:
            words.setdefault(token, None)
        for word, probability in words.items():
            yield {
                "vertex": vertex,
                "reach": reach[vertex],
                "token": word,
                "probability": probability,
                "on_path": word == token,
                "in_term": word == token and in_term,
            }


def graph_tables(
    graphs: Mapping[str, Graph | None],
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The sentences, their vertices' words, and their links. `graphs` is keyed by set.

    A set in which LexMAP translated no sentence has no graph, and gets no rows.
    """
    sentences, words, links = [], [], []
    for name, graph in graphs.items():
        if not graph:
            continue
        terms = json_line([[None, term] for term in graph["terms"]])
        size = len(graph["vertices"])
        sentences.append({**graph, "test_set": name, "terms_json": terms, "vertices": size})
        words += [{"test_set": name} | word for word in _words(graph)]
        path = set(pairwise(graph["path"]))
        for start, end, probability in graph["links"]:
            link = {"test_set": name, "start": start, "end": end, "probability": probability}
            links.append(link | {"on_path": (start, end) in path})
    return (
        table(sentences, "test_set source terms_json text vertices"),
        table(words, "test_set vertex reach token probability on_path in_term"),
        table(links, "test_set start end probability on_path"),
    )


def all_tables(files: dict[str, Path]) -> Tables:
    frames = graph_tables({name: read_json(path) for name, path in files.items()})
    return dict(zip(("graphs", "graph_words", "graph_links"), frames, strict=True))
