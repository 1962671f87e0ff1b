"""One sentence's graph, with the path that LexMAP chose, in a form that a figure can show."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from lexmap.constraints.spans import whole_word_starts
from lexmap.errors import LexmapError
from lexmap.lattice.graph import sequence_path, top_words
from lexmap.models.loading import load_model
from lexmap.records import Example, read_examples
from lexmap.study.config.systems import System
from lexmap.study.decoding import constraints_for, decode_examples
from lexmap.translator import Translator

_WORDS, _WEAKEST_LINK = 3, 0.05
_CANDIDATES = 40


def graph_of_set(model: Path, examples: Path, system: System) -> dict[str, Any]:
    # Not sped up, which would take longer than it saves.
    return example_graph(Translator(load_model(model, "cpu")), read_examples(examples), system)


def example_graph(model: Translator, examples: Sequence[Example], system: System) -> dict[str, Any]:
    """The graph of a short sentence, if possible one whose terms change the translation."""
    vocabulary = model.model.target.vocabulary
    short = sorted(examples, key=lambda example: len(example.source))[:_CANDIDATES]
    free = decode_examples(model, short, system.model_copy(update={"terms": False}), _CANDIDATES)
    for chosen, _ in sorted(
        zip(decode_examples(model, short, system, _CANDIDATES), free, strict=True),
        key=lambda both: both[0].text == both[1].text,
    ):
        if not chosen.hypotheses:
            continue
        constraints, _ = constraints_for(model, chosen.example, system)
        lattice = model.lattice(chosen.example.source, constraints)
        ids = [vocabulary.ids[token] for token in chosen.hypotheses[0].tokens]
        if len(ids) + 2 <= len(lattice):  # Otherwise the search needed a larger graph.
            break
    else:
        raise LexmapError("no graph to draw: LexMAP translated none of the shortest sentences")

    path, terms = sequence_path(lattice, ids), [span.form for span in chosen.hypotheses[0].terms]
    tokens, logprobs = top_words(lattice.word_logprobs, np.ones(len(vocabulary), bool), _WORDS)
    links = np.exp(lattice.link_logprobs)
    shown = {*pairwise(path), *map(tuple, np.argwhere(links > _WEAKEST_LINK).tolist())}
    return {
        "source": chosen.example.source,
        "terms": terms,
        "text": chosen.text,
        "vertices": [
            [[vocabulary.tokens[i], p] for i, p in zip(row, probabilities, strict=True)]
            for row, probabilities in zip(tokens.tolist(), np.exp(logprobs).tolist(), strict=True)
        ],
        "links": [[i, j, float(links[i, j])] for i, j in sorted(shown)],
        "path": path,
        "path_tokens": ["<s>", *chosen.hypotheses[0].tokens, "</s>"],
        "path_terms": [False, *_in_terms([vocabulary.texts[i] for i in ids], terms), False],
    }


def _in_terms(texts: list[str], terms: list[str]) -> list[bool]:
    text = "".join(texts)
    spans = [(i, i + len(term)) for term in terms for i in whole_word_starts(term, text)]
    edges = pairwise(accumulate(map(len, texts), initial=0))
    return [any(start < j and i < end for i, j in spans) for start, end in edges]
