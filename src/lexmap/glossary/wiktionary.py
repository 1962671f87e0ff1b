"""Wiktionary, as Wiktextract's JSON lines and as Matthias Buchmeier's dictionaries."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lexmap.errors import LexmapError
from lexmap.glossary.concepts import Concept
from lexmap.glossary.entries import Entry, Reading, clean
from lexmap.glossary.statuses import UNMARKED, Marks
from lexmap.io.dialect import Dialect
from lexmap.io.header import Sides, numbered_columns
from lexmap.io.languages import by_name, is_known, language
from lexmap.io.lines import Line

# Gender, labels, glosses and romanisation: {m}, [archaic], (animal), /gǒu/.
_NOTES = re.compile(r"\{[^{}]*\}|\[[^\[\]]*\]|\([^()]*\)|(?<!\S)/[^/]*/(?!\w)")
_FRAGMENT = re.compile(r"^-|-$|\.\.\.|…|[(){}\[\]]")
_LANGUAGES = re.compile(r"# *(\w+) :: (\w+) dictionary")
_SEPARATOR = re.compile(r"\s::")

_DSL_HEADER = re.compile(r'#NAME\s+"(?:Wiktionary (\w+)-(\w+))?')
_DSL_NOTE, _DSL_TAG = re.compile(r"\[p\].*?\[/p\]"), re.compile(r"(?<!\\)\[[^\]]*\]|\\(?=.)")


def is_dsl(first_line: str) -> bool:
    return bool(_DSL_HEADER.match(first_line))


def from_dsl(lines: Iterable[Line], name: str) -> Iterator[Line]:
    """A dictionary in Lingvo's markup, as lines of `source :: target` with the same numbers."""
    head = ""
    for line in lines:
        if not isinstance(line, str):
            yield line
        elif header := _DSL_HEADER.match(line):
            if not header[1]:
                raise LexmapError(f"{name}: of DSL dictionaries, only Wiktionary's can be read")
            yield f"# {header[1]} :: {header[2]} dictionary"
        elif line.lstrip().startswith("[m1]"):
            yield f"{head} :: {_DSL_TAG.sub('', _DSL_NOTE.sub('', line))}"
        else:
            head = _DSL_TAG.sub("", line) if line[:1].strip() else head
            yield ""


def is_dictionary(sample: Sequence[str]) -> bool:
    """Lines of `source :: target`, among which some may be `source<TAB>target`."""
    lines = [line for line in sample if line.strip() and not line.startswith("#")]
    ours = sum(bool(_SEPARATOR.search(line)) and "\t" not in line.strip() for line in lines)
    return bool(ours) and 2 * (ours + sum("\t" in line for line in lines)) > len(lines)


def is_reversed(sample: Sequence[str], name: str, sides: Sides, dialect: Dialect) -> bool:
    """Whether the file runs the other way. Its first comment names its languages."""
    if str(sides.source).isdecimal() or str(sides.target).isdecimal():
        return numbered_columns(name, sides, dialect) == (1, 0)
    named = next(filter(None, map(_LANGUAGES.match, sample)), None)
    if not named or not all(by_name(side.lower()) for side in named.groups()):
        return False
    asked = sides if is_known(sides.pair) else sides._replace(pair=None)
    wanted, ours = [asked.language(0), asked.language(1)], list(map(language, named.groups()))
    for backwards in (False, True):
        if all(
            w in (None, o) for w, o in zip(wanted, ours[:: -1 if backwards else 1], strict=True)
        ):
            return backwards
    raise LexmapError(
        f"{name} is from {named[1]} to {named[2]}, not from {wanted[0]} to {wanted[1]}; "
        f"to use it all the same, name its languages with {dialect.option('columns')}"
    )


def dictionary_entries(lines: Iterable[Line], backwards: bool, reading: Reading) -> Iterator[Entry]:
    """`hat {n} (a head covering) :: Hut {m}, Mütze`. Lines that start with `#` are comments."""
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            reading.fault(number, line)
            continue
        text = clean(line)
        if not text or text.startswith("#"):
            continue
        if " ::" in text:
            head, _, translations = text.rpartition(" ::")
            source, targets = re.split(r" [{(\[]", head)[0].strip(), _targets(translations)
        else:
            source, *targets = map(clean, line.split("\t")[:2])
            if not (source and targets and targets[0]):
                cause = "expected `source :: target` or `source<TAB>target`"
                reading.fault(number, cause)
                continue
        if not targets:
            reading.pass_over(number, f"{source!r} has no target that can stand in a sentence")
        for target in targets:
            first, second = (target, source) if backwards else (source, target)
            yield Entry(first, second, "required", number)


def _targets(translations: str) -> list[str]:
    removed = 1
    while removed:  # Notes can be nested.
        translations, removed = _NOTES.subn(" ", translations)
    return _usable(re.split(r"[,;，]", translations))


def _usable(terms: Iterable[str]) -> list[str]:
    """Affixes and patterns with gaps cannot stand in a sentence as they are."""
    cleaned = map(clean, terms)
    return [term for term in cleaned if any(map(str.isalnum, term)) and not _FRAGMENT.search(term)]


def wiktextract_concepts(lines: Iterable[Line], reading: Reading) -> Iterator[Concept]:
    for number, line in enumerate(lines, 1):
        try:
            if not isinstance(line, str):
                raise line
            terms = _word_and_translations(json.loads(line)) if line.strip() else []
        except LexmapError as error:
            cause = str(error)
        except json.JSONDecodeError as error:
            cause = f"not JSON ({error.msg}, column {error.colno})"
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
            cause = 'expected an entry of Wiktextract, with "word", "lang_code" and "translations"'
        else:
            if terms:
                yield Concept(number, terms, headword=True)
            continue
        reading.fault(number, cause)


def _word_and_translations(entry: Any) -> list[tuple[str, str, Marks]]:
    if "redirect" in entry:
        return []
    head = (entry.get("lang_code") or entry["lang"]).strip()
    terms = [(head, word, UNMARKED) for word in _usable([entry["word"]])]
    for part in [entry, *(entry.get("senses") or [])] if terms else []:
        for each in part.get("translations") or []:
            tag = (each.get("lang_code") or each.get("code") or each.get("lang") or "").strip()
            # Chinese comes as `traditional /simplified`.
            forms = (each.get("word") or "").split("/" if tag in ("cmn", "zh") else " /")
            terms += [(tag, form, UNMARKED) for form in _usable(forms) if tag and tag != head]
    return terms
