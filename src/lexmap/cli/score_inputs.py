"""The settings and the files of `lexmap score`, read and checked before anything is scored."""

import argparse
import json
import sys
from dataclasses import dataclass
from itertools import islice
from typing import Any

import regex

from lexmap.analysis.settings import Bootstrap
from lexmap.cli.glossary import load_glossary
from lexmap.cli.lines import Asked, InputFormat, read_input
from lexmap.constraints.terms import Constraints
from lexmap.errors import LexmapError
from lexmap.io.config import read_config
from lexmap.io.languages import languages_of
from lexmap.io.lines import opened, opener_of, text_lines
from lexmap.io.saved import Saved
from lexmap.metrics.settings import Metrics
from lexmap.models.settings import Compute
from lexmap.records import Example
from lexmap.settings import Settings
from lexmap.study.config.analysis import Analysis
from lexmap.study.config.study import Study
from lexmap.text.normalize import UNSPACED, normalize

_STDIN = "standard input"
_NOTHING = Asked("", Constraints())


class _Sections(Settings):
    """As much of a study's config as scoring uses."""

    metrics: Metrics = Metrics()
    analysis: Analysis = Analysis()
    compute: Compute = Compute()


@dataclass(frozen=True)
class Scoring:
    """`language` is the target's, or empty. There is a recipe for each neural metric."""

    pair: str | None
    language: str
    metrics: Metrics
    recipes: list[dict[str, Any]]
    bootstrap: Bootstrap
    device: str


@dataclass(frozen=True)
class Texts:
    """`problems` name the lines of the input that are scored without their source and terms."""

    names: list[str]
    outputs: list[list[str]]
    references: list[str]
    asked: list[Asked]
    problems: list[str]

    @property
    def terms(self) -> list[Constraints]:
        return [each.constraints for each in self.asked]

    def examples(self) -> list[Example]:
        rows = enumerate(zip(self.asked, self.references or [""] * len(self.asked), strict=True), 1)
        return [Example(n, normalize(each.source), reference, []) for n, (each, reference) in rows]


def read_scoring(options: argparse.Namespace) -> Scoring:
    data = read_config(options.config) if options.config else {}
    config = (Study if "pairs" in data else _Sections).parse(data, options.config)
    pairs = list(getattr(config, "pairs", []))
    pair = options.pair or (pairs[0] if len(pairs) == 1 else None)
    languages = languages_of(pair)
    if pair and not languages:
        raise LexmapError(f"--pair must be two languages, such as en-de, not {pair!r}")
    language, metrics = languages[1] if languages else "", config.metrics
    if metrics.perplexity and not language and not isinstance(metrics.perplexity.checkpoint, str):
        raise LexmapError("metrics.perplexity has a model for each language; give --pair")
    recipes = [metrics.recipe(metric, language) for metric in metrics.enabled]
    for recipe in recipes:
        _check_files_for(recipe, options)

    def overridden(section: Settings, *keys: str) -> Any:
        given = {key: value for key in keys if (value := getattr(options, key)) is not None}
        return section.parse(section.plain() | given, "options")

    bootstrap = overridden(config.analysis.bootstrap, "resamples", "seed")
    device = overridden(config.compute, "device").device
    return Scoring(pair, language, metrics, recipes, bootstrap, device)


def _check_files_for(recipe: dict[str, Any], options: argparse.Namespace) -> None:
    metric = recipe["metric"]
    reference = recipe.get("reference", metric == "comet")
    if reference and not options.reference:
        raise LexmapError(f"metrics.{metric} reads the reference; give --reference")
    sourceless = metric == "perplexity" or (reference and recipe.get("version") == 23)
    if not sourceless and not options.input:
        raise LexmapError(f"metrics.{metric} reads the source; give --input")


def read_texts(options: argparse.Namespace, scoring: Scoring) -> Texts:
    paths, references = options.outputs or ["-"], options.reference or []
    if len(references) > 1:
        raise LexmapError("give one --reference; scoring against several is not supported")
    if options.glossary and not options.input:
        raise LexmapError("--glossary needs --input, the sources in which to find its terms")
    if [*paths, *references, options.input].count("-") > 1:
        raise LexmapError(f"only one file can be {_STDIN}")
    if not options.outputs and sys.stdin.isatty():
        raise LexmapError("name a file of translations, or pipe them in")

    saved = Saved(options.encoding, option="--{}".format)
    outputs = [_translations(path, saved) for path in paths]
    files = [*zip(paths, outputs, strict=True)]
    reference = _references(references[0], saved, scoring.language) if references else []
    files += [(path, reference) for path in references]
    glossary = load_glossary(options, scoring.pair)
    asked, problems = [], []
    if options.input:
        path = None if options.input == "-" else options.input
        for group in read_input(path, InputFormat.of(options), glossary):
            for number, line in group.items():
                asked.append(line if isinstance(line, Asked) else _NOTHING)
                if not isinstance(line, Asked):
                    problems.append(f"{_name(options.input)}, line {number}: {line}")
        if options.input_format == "tsv" and asked and asked[0].source.startswith('{"'):
            raise LexmapError(f"{_name(options.input)}, line 1: JSON needs --input-format jsonl")
        files.append((options.input, [each.source.strip() for each in asked]))

    count = _common_length(files)
    names = [_name(path) for path in paths]
    outputs, asked = [lines[:count] for lines in outputs], asked[:count] or [_NOTHING] * count
    return Texts(names, outputs, reference[:count], asked, problems)


def _name(path: str) -> str:
    return _STDIN if path == "-" else path


def _lines(path: str, saved: Saved) -> list[str]:
    with opened(
        _name(path), (lambda: sys.stdin.buffer) if path == "-" else opener_of(path)
    ) as file:
        return list(text_lines(file, _name(path), saved))


def _translations(path: str, saved: Saved) -> list[str]:
    """Plain lines, or those of `lexmap translate --output-format jsonl`."""
    lines = _lines(path, saved)
    if not (lines and _json_object(lines[0])):
        return list(map(normalize, lines))
    texts = []
    for number, line in enumerate(lines, 1):
        text = _json_object(line).get("text") if line.strip() else ""
        if not isinstance(text, str):
            raise LexmapError(
                f'{_name(path)}, line {number}: expected JSON with the translation in "text"'
            )
        texts.append(normalize(text))
    return texts


def _json_object(line: str) -> dict[str, Any]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _references(path: str, saved: Saved, language: str) -> list[str]:
    lines = _lines(path, saved)
    sample = list(islice(filter(None, map(str.strip, lines)), 100))
    if not sample:
        raise LexmapError(f"{_name(path)}: there is no reference in it")
    if all("\t" in line for line in sample):
        raise LexmapError(
            f"{_name(path)}: it has columns; give the references alone, as `cut` does"
        )
    text = "".join(sample)
    if not language and 2 * len(regex.findall(f"[{UNSPACED}]", text)) > len(text):
        raise LexmapError(
            f"{_name(path)}: BLEU must know a language without spaces; give --pair, such as en-zh"
        )
    return list(map(normalize, lines))


def _common_length(files: list[tuple[str, list[str]]]) -> int:
    """Empty lines at the end do not count, if no other file has a text there."""

    def length(lines: list[str]) -> int:
        return next((number for number in range(len(lines), 0, -1) if lines[number - 1]), 0)

    longest, count = max(((path, length(lines)) for path, lines in files), key=lambda f: f[1])
    if not count:
        raise LexmapError(f"{_name(longest)}: there is no text in it")
    for path, lines in files:
        if len(lines) < count:
            raise LexmapError(
                f"{_name(path)} has {len(lines):,} lines, but {_name(longest)} has {count:,}; "
                "each file needs one line for each sentence"
            )
    return count
