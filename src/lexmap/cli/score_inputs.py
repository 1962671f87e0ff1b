"""The settings and the files of `lexmap score`, read and checked before anything is scored."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import regex
from pydantic import Field

from lexmap.analysis.settings import Bootstrap
from lexmap.cli.glossary import load_glossary
from lexmap.cli.lines import Asked, InputFormat, read_input
from lexmap.cli.score import MISSED
from lexmap.constraints.terms import Constraints
from lexmap.errors import LexmapError
from lexmap.io.config import read_config
from lexmap.io.dialect import Dialect
from lexmap.io.languages import languages_of
from lexmap.io.lines import opened, opener_of, text_lines
from lexmap.metrics.base import Segments
from lexmap.metrics.forms import forms_of
from lexmap.metrics.outputs import translations
from lexmap.metrics.settings import Metrics
from lexmap.metrics.tokenizers import bleu_tokenizer, is_unsplit, unsplit_warning
from lexmap.models.settings import Compute
from lexmap.registry import METRICS
from lexmap.settings import Settings
from lexmap.study.config.analysis import AnalysisKeys
from lexmap.study.config.study import Study
from lexmap.text.normalize import UNSPACED, normalize

_STDIN = "standard input"
_NOTHING = Asked("", Constraints())


class _Sections(Settings):
    """As much of a study's config as scoring uses."""

    metrics: Metrics = Metrics()
    analysis: AnalysisKeys = Field({}, validate_default=True)
    compute: Compute = Compute()


@dataclass(frozen=True)
class Scoring:
    """`language` is the target's, or empty. There is a recipe for each neural metric.

    `lacking` are the parts of a segment, `source` or `reference`, that no file gives.
    """

    pair: str | None
    language: str
    metrics: Metrics
    recipes: list[dict[str, Any]]
    bootstrap: Bootstrap
    device: str
    lacking: list[str]


@dataclass(frozen=True)
class Texts:
    """`problems` name the lines of the input that are scored without their source and terms.

    `warnings` say why a score may mislead.
    """

    names: list[str]
    outputs: list[list[str]]
    segments: Segments
    problems: list[str]
    warnings: list[str]


def read_scoring(options: argparse.Namespace) -> Scoring:
    data = read_config(options.config) if options.config else {}
    config = (Study if "pairs" in data else _Sections).parse(data, options.config)
    pairs = list(getattr(config, "pairs", []))
    pair = options.pair or (pairs[0] if len(pairs) == 1 else None)
    languages = languages_of(pair)
    if pair and not languages:
        raise LexmapError(f"--pair must be two languages, such as en-de, not {pair!r}")
    language, metrics = languages[1] if languages else "", config.metrics
    recipes = {name: metrics.recipe(name, language) for name in metrics.neural}
    flags = {"reference": "reference", "source": "input"}
    lacking = {part: flag for part, flag in flags.items() if not getattr(options, flag)}
    for name in metrics.enabled:
        reads = METRICS[name].reads(recipes.get(name, getattr(metrics, name)))
        for part in filter(reads.__contains__, lacking):
            raise LexmapError(f"metrics.{name} reads the {part}; give --{lacking[part]}")
    if options.reference:
        bleu_tokenizer(language)  # A missing one is found now, and not after the neural metrics.
    if options.device and not recipes:
        raise LexmapError("--device has no effect without a neural metric in --config")

    def overridden(section: Settings, *keys: str) -> Any:
        given = {key: value for key in keys if (value := getattr(options, key)) is not None}
        return section.parse(section.plain() | given, "options")

    bootstrap = overridden(config.analysis.bootstrap, "resamples", "seed")
    device = overridden(config.compute, "device").device
    return Scoring(pair, language, metrics, [*recipes.values()], bootstrap, device, list(lacking))


def read_texts(options: argparse.Namespace, scoring: Scoring) -> Texts:
    paths, references = options.outputs or ["-"], options.reference or []
    for path in references:
        if references.count(path) > 1:
            raise LexmapError(f"--reference {path} is given twice")
    if options.glossary and not options.input:
        raise LexmapError("--glossary needs --input, the sources in which to find its terms")
    _refuse_idle_options(options)
    if [*paths, *references, options.input].count("-") > 1:
        raise LexmapError(f"only one file can be {_STDIN}")
    if not options.outputs and sys.stdin.isatty():
        raise LexmapError("name a file of translations, or pipe them in")

    dialect = Dialect(options.encoding, option="--{}".format)
    outputs = [translations(_lines(path, dialect), _name(path)) for path in paths]
    files = [*zip(paths, outputs, strict=True)]
    translated = {path: _references(path, dialect, scoring.language) for path in references}
    files += translated.items()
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
    translated = {path: lines[:count] for path, lines in translated.items()}
    first, *others = translated.values() or [[""] * count]
    segments = Segments(
        scoring.language,
        [normalize(each.source) for each in asked],
        first,
        [forms_of(each.constraints.require) for each in asked],
        [forms_of(each.constraints.forbid) for each in asked],
        list(zip(*others, strict=True)),
    )
    return Texts(names, outputs, segments, problems, [*_warnings(translated, scoring.language)])


def _warnings(references: dict[str, list[str]], language: str) -> Iterator[str]:
    if references and is_unsplit(language):
        yield unsplit_warning(language)
    translated = list(map(any, zip(*references.values(), strict=True)))
    for path, lines in references.items():
        if gaps := [i + 1 for i, line in enumerate(lines) if translated[i] and not line]:
            yield (
                f"{_name(path)}, line {gaps[0]}: empty where another reference is not "
                f"({len(gaps):,} in all); as in sacreBLEU, a short output then gets no penalty"
            )


def _refuse_idle_options(options: argparse.Namespace) -> None:
    listing = {"--missed": options.missed != MISSED}
    reading = {"--stem-mark": options.stem_mark, "--input-format": options.input_format != "tsv"}
    testing = {"--resamples": options.resamples, "--seed": options.seed is not None}
    for idle, flags, when in [
        (not options.input, reading | listing, "without --input"),
        (options.output_format == "json", listing, "on json, which has every missed term"),
        (len(options.outputs) < 2, testing, "without a second output to compare"),
    ]:
        for flag, given in flags.items():
            if idle and given:
                raise LexmapError(f"{flag} has no effect {when}")


def _name(path: str) -> str:
    return _STDIN if path == "-" else path


def _lines(path: str, dialect: Dialect) -> list[str]:
    with opened(
        _name(path), (lambda: sys.stdin.buffer) if path == "-" else opener_of(path)
    ) as file:
        return list(text_lines(file, _name(path), dialect))


def _is_mostly(characters: str, lines: list[str]) -> bool:
    text = "".join(lines)
    return 2 * len(regex.findall(f"[{characters}]", text)) > len(text)


def _references(path: str, dialect: Dialect, language: str) -> list[str]:
    lines = _lines(path, dialect)
    sample = list(islice(filter(None, map(str.strip, lines)), 100))
    if not sample:
        raise LexmapError(f"{_name(path)}: there is no reference in it")
    if all("\t" in line for line in sample):
        raise LexmapError(
            f"{_name(path)}: it has columns; give the references alone, as `cut` does"
        )
    if not language and _is_mostly(UNSPACED, sample):
        raise LexmapError(
            f"{_name(path)}: BLEU must know a language without spaces; give --pair, such as en-zh"
        )
    if not language and _is_mostly(r"\p{Hangul}", sample):
        raise LexmapError(
            f"{_name(path)}: BLEU for Korean has its own tokeniser; give --pair, such as en-ko"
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
