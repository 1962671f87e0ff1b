"""What a search declares: the ability that it needs of a model, and the options that it takes.

A declaration imports neither PyTorch nor Numba, as `--help` and a study's config read them all.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Annotated, Any

from pydantic import Field
from pydantic.fields import FieldInfo

from lexmap.constraints.terms import Constraints
from lexmap.errors import LexmapError
from lexmap.models.family import Family
from lexmap.registry import SEARCHES
from lexmap.settings import Settings

DEFAULT_BEAM, MAX_BEAM = 5, 1000
# Keeping every output of a small lattice takes far wider beams than translating does.
MAX_LATTICE_BEAM = 1_000_000

Beam = Annotated[int, Field(gt=0, le=MAX_BEAM, strict=True)]


def option(default: Any, description: str, *, metavar: str = "N", flag: str = "") -> Any:
    """A field of a search's options. Its name is the Python keyword and the study's config key.

    Args:
        default: The value when none is given.
        description: For `--help`. It says what the flag does.
        metavar: What stands for the value in `--help`.
        flag: By default `--its-name`, or `--no-its-name` for a switch that is on.
    """
    extra: dict[str, Any] = {"metavar": metavar, "flag": flag}
    return Field(default, description=description, json_schema_extra=extra)


class Options(Settings):
    """What every search that reports a `score` takes."""

    length_exponent: Annotated[float, Field(ge=0, le=10)] = option(
        1.0, "a hypothesis's score is logprob / length^X", metavar="X"
    )


class BeamOptions(Options):
    """For a search that keeps a list."""

    beam: Annotated[int, Field(gt=0, le=MAX_LATTICE_BEAM, strict=True)] = option(
        DEFAULT_BEAM, "beam size, which is at least --nbest", metavar="K"
    )


class StutterOptions(Options):
    no_stutter: bool = option(
        False, "keep a word or short phrase from following itself, as on a DAT by default"
    )


@dataclass(frozen=True)
class Search:
    """An entry of `SEARCHES`. A name that serves two abilities has a tuple of these.

    Args:
        needs: An ability of a family, such as `step` or `lattice`.
        options: Exactly the options that have an effect on it.
        run: From a sentence's `Problem` or `LatticeProblem`, and the options, to hypotheses,
            best first. If there are none, it is run again with more room.
        enforces_terms: Without this, a sentence with terms is refused.
        counts_words: Without this, so is one with a length. Following the automaton is enough.
        checked: Outputs that break the terms are left out. Our own searches turn this off to save
            time, as they are tested against enumeration.
        ranks_only: `length_exponent` changes the scores, but not which outputs are found.
        draws: Its list is a sample, in which an output may come twice.
        batched: Except for `lattice`: `run` takes a batch's problems, and returns a list for each.
        prefixes: Except for `lattice`: how many it extends at once, given the options and the
            number of pieces in the terms. This limits a batch's size.
        prefetch: For `lattice`: copies from a GPU all that `run` will read, ahead of time.
        for_lists: If only its best output is any good: the search that makes lists for it.
        haste: For natural terms, which take several searches: from the options, what changes in
            them for a first glance at a sentence, and for the searches after its own translation.
        name: Its name in the table, which `find_search` fills in.
    """

    needs: str
    options: type[Settings]
    run: Callable[[Any, Any], Any]
    enforces_terms: bool = False
    counts_words: bool = False
    checked: bool = True
    ranks_only: bool = False
    draws: bool = False
    batched: bool = False
    prefixes: Callable[[Any, int], int] = lambda options, pieces: getattr(options, "beam", 1)
    prefetch: Callable[[Any, Any], None] | None = None
    for_lists: str = ""
    haste: Callable[[Any], tuple[dict[str, Any], dict[str, Any]]] = lambda options: ({}, {})
    name: str = ""

    @property
    def keeps_list(self) -> bool:
        return "beam" in self.options.model_fields

    @property
    def saves_list(self) -> bool:
        """A search may have a beam, and still give only its best output."""
        return self.keeps_list and not self.for_lists

    def parse(self, given: Mapping[str, Any], spelt: Callable[[str], str] = str) -> Any:
        """Its options, from a call's keywords. Another search's option passes only at its default.

        Args:
            given: The values by name.
            spelt: How the caller spells an option's name, for messages.
        """
        own, known = {}, self.options.model_fields
        for name, value in given.items():
            value = value.item() if hasattr(value, "item") else value  # NumPy's numbers.
            if name in known or name not in all_options():
                own[name] = value
            elif value != all_options()[name].default and (name, value) != ("beam", 1):
                raise LexmapError(
                    f"{spelt(name)} has no effect on {self.name}, which takes "
                    + (", ".join(map(spelt, known)) or "no options")
                )
        return self.options.parse(own, "search settings")

    def accepted(self, constraints: Constraints | None) -> Constraints:
        """The constraints, provided that it can enforce them."""
        if not isinstance(constraints, Constraints | None):
            raise LexmapError(
                f"expected Constraints, such as Constraints(require=[...]), not {constraints!r}"
            )
        constraints = constraints or Constraints()
        for asked, can, what in (
            (constraints.require or constraints.forbid, "enforces_terms", "enforce terms"),
            (constraints.words, "counts_words", "control the number of words"),
        ):
            if asked and not getattr(self, can):
                like = Family("", {self.needs}, self.name)
                able = [name for name in names_for(like) if getattr(find_search(like, name), can)]
                others = f"; use {' or '.join(able)}" if able else ""
                raise LexmapError(f"{self.name} cannot {what}{others}")
        return constraints


def all_searches() -> Iterator[Search]:
    for name in SEARCHES:
        yield from _named(name)


@cache
def all_options() -> dict[str, FieldInfo]:
    """Every option of every search."""
    found: dict[str, FieldInfo] = {}
    for search in all_searches():
        for name, field in search.options.model_fields.items():
            found.setdefault(name, field)
    return found


def find_search(family: Family, name: str | None = None) -> Search:
    """The search of this name for a model of `family`; without a name, the family's default."""
    name = family.default_search if name is None else name
    if isinstance(name, str) and name in SEARCHES and (search := _serving(family, name)):
        return search
    choices = ", ".join(names_for(family))
    raise LexmapError(f"{name} is no search for a {family.label}; choose from {choices}")


def names_for(family: Family) -> list[str]:
    """The searches that run on its models, with its default first."""
    usable = (name for name in SEARCHES if _serving(family, name))
    return list(dict.fromkeys([family.default_search, *usable]))


def _serving(family: Family, name: str) -> Search | None:
    own = next((search for search in _named(name) if search.needs in family.abilities), None)
    return own or (_on_lattice(name) if "lattice" in family.abilities else None)


@cache
def _on_lattice(name: str) -> Search | None:
    """A lattice gives the ability `step` too."""
    search = next((search for search in _named(name) if search.needs == "step"), None)
    return search and replace(search, needs="lattice", run=partial(_by_steps, search))


def _by_steps(search: Search, problem: Any, options: Any) -> Any:
    from lexmap.search.stepwise import run_by_steps

    return run_by_steps(search, problem, options)


@cache
def _named(name: str) -> list[Search]:
    entry = SEARCHES[name]
    searches = entry if isinstance(entry, tuple) else (entry,)
    if not all(isinstance(search, Search) for search in searches):
        raise LexmapError(f"{SEARCHES.group}: {SEARCHES.targets[name]} is not a Search")
    return [replace(search, name=name) for search in searches]
