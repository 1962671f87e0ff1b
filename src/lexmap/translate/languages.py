"""What a model translates between, as far as anything says, and terms read in those languages."""

import functools
import logging
import re
from dataclasses import replace

from lexmap.constraints.natural import without_forms
from lexmap.constraints.terms import Constraints
from lexmap.glossary.index import Index
from lexmap.io.languages import first_languages, languages_of
from lexmap.models.abilities import Loaded

_TASK = re.compile(r"(\w+) to (\w+)")  # As in T5's `translate English to German: `.
_TOKEN = re.compile(r">>(\w+)<<")


def languages_of_model(model: Loaded, task: str = "") -> tuple[str, str]:
    """The codes of the source and the target, each empty if it is not known.

    `task` is what a line itself asks a Hugging Face model for.
    """
    prompt = getattr(model, "description", {}).get("prompt", {})
    tokenizer, asked = getattr(model.source, "tokenizer", None), task + prompt.get("prefix", "")
    said = [
        languages_of(model.pair) or ("", ""),
        *(("", code) for code in _TOKEN.findall(asked)),
        (prompt.get("source_language"), prompt.get("target_language")),
        *_TASK.findall(asked),
        [getattr(tokenizer, key, None) for key in ("source_lang", "target_lang")],  # Marian's.
    ]
    return first_languages(said)


def in_language(model: Loaded, constraints: Constraints, task: str = "") -> Constraints:
    """With the code of the language that their natural terms take their forms from."""
    if not constraints.is_natural:
        return constraints
    code = constraints.language or languages_of_model(model, task)[1]
    _warn_once(code)
    return replace(constraints, language=code)


@functools.cache
def _warn_once(code: str) -> None:
    if warning := without_forms(code):
        logging.getLogger(__name__).warning(warning)


def located(model: Loaded, text: str, constraints: Constraints, task: str) -> Constraints:
    """With the places of the terms that have only their sources."""
    constraints = in_language(model, constraints, task)
    if all(
        p is not None or not s for p, s in zip(constraints.places, constraints.sources, strict=True)
    ):
        return constraints
    index = Index()
    index.languages = languages_of_model(model, task)
    return index.constraints(text, constraints)
