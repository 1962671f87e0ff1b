"""What searches return and studies store: hypotheses, test sets and n-best lists."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

from lexmap.constraints.terms import Natural, Stem
from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, check_version, read_jsonl, write_jsonl

NBEST_VERSION = 1
# In JSON, a term that is not plain text is an object with one of these keys.
KINDS: dict[str, type[str]] = {"stem": Stem, "natural": Natural}


class TermSpan(NamedTuple):
    """Where a required term stands in a hypothesis.

    Attributes:
        term: The term as it was asked for; of alternatives, the one that is used.
        form: The term as it is written, which is `text[start:end]`. A stem's has its ending.
        start: Its first character's index.
        end: The index after its last character.
        source: The words of the source that it translates, where those are known.
        apart: The start and end of the rest of a term that is split, as in `lädt … hoch`.
        cost: For a natural term: how many nats less likely its sentence is than the model's own
            translation, or 0 if that has the term.
        costly: Whether that is so much that the sentence is worth reading.
    """

    term: str
    form: str
    start: int
    end: int
    source: str | None = None
    apart: tuple[int, int] | None = None
    cost: float | None = None
    costly: bool = False


@dataclass(frozen=True)
class Hypothesis:
    """One output.

    Attributes:
        text: The translation.
        tokens: Its pieces, without the start and end tokens.
        logprob: Under the model that was searched, in nats, with the end token.
        score: What the list is ranked by. From a search it is `logprob / n ** length_exponent`,
            where n counts the tokens and the end token. Rescoring and MBR put their own there.
        terms: A `TermSpan` for each required term, in the order of `require`.
    """

    text: str
    tokens: list[str]
    logprob: float
    score: float
    terms: tuple[TermSpan, ...] = field(default=(), compare=False)

    def stored(self) -> dict[str, Any]:
        """As a study's files have it. They list a sentence's terms once, beside its hypotheses."""
        return {key: value for key, value in vars(self).items() if key != "terms"}


@dataclass(frozen=True)
class Term:
    """A term of a test set.

    Attributes:
        source: None where it was matched on the reference alone.
        target: Its translation, which may be a `Stem` or `Natural`.
        alternatives: Other translations, any of which will do as well.
    """

    source: str | None
    target: str
    alternatives: tuple[str, ...] = ()

    @property
    def required(self) -> str | tuple[str, ...]:
        """As an item of `Constraints.require`."""
        return (self.target, *self.alternatives) if self.alternatives else self.target

    def stored(self) -> dict[str, Any]:
        others = (
            {"alternatives": list(map(stored_term, self.alternatives))} if self.alternatives else {}
        )
        return {"source": self.source, "target": stored_term(self.target), **others}

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "Term":
        source, target = row["source"], _loaded(row["target"])
        return cls(source, target, tuple(map(_loaded, row.get("alternatives", ()))))


def stored_term(term: str) -> str | dict[str, str]:
    """As in the input of `lexmap translate`."""
    return next(({key: str(term)} for key, kind in KINDS.items() if type(term) is kind), term)


def _loaded(term: str | dict[str, str]) -> str:
    return term if isinstance(term, str) else next(KINDS[key](term[key]) for key in term)


@dataclass(frozen=True)
class Example:
    """One sentence of a test set.

    Attributes:
        line: Its line in the corpus it came from, from 1.
        other_references: Further translations, where the set has several.
        banned: Target terms that an output must not hold. Any may be of those kinds.
    """

    line: int
    source: str
    reference: str
    terms: list[Term]
    other_references: list[str] = field(default_factory=list)
    banned: list[str] = field(default_factory=list)

    def stored(self) -> dict[str, Any]:
        terms, banned = [term.stored() for term in self.terms], list(map(stored_term, self.banned))
        return vars(self) | {"terms": terms, "banned": banned}

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "Example":
        terms = list(map(Term.from_json, row["terms"]))
        others, banned = row.get("other_references", []), list(map(_loaded, row.get("banned", [])))
        return cls(row["line"], row["source"], row["reference"], terms, others, banned)


@dataclass(frozen=True)
class NBest:
    """A system's hypotheses for one example, best first.

    `unwritable` lists the terms that were left out of the search because the model cannot write
    them. With an `error` there are no hypotheses, and the output counts as empty.
    """

    example: Example
    hypotheses: list[Hypothesis]
    unwritable: list[str]
    error: str | None = None

    @property
    def text(self) -> str:
        return self.hypotheses[0].text if self.hypotheses else ""


@dataclass(frozen=True)
class RunKey:
    """Which system decoded which test set. `pair` is like `en-de`."""

    test_set: str
    pair: str
    system: str
    beam: int
    seed: int


@dataclass(frozen=True)
class Run:
    """One n-best file: a system's lists for a test set, in the set's order."""

    key: RunKey
    lists: list[NBest]


def even_sample(examples: Sequence[Example], count: int | None) -> list[Example]:
    """Up to `count` examples, spread over a set, which may well be sorted by length or topic."""
    count = min(count or len(examples), len(examples))
    return [examples[i * len(examples) // count] for i in range(count)]


def write_examples(path: StrPath, examples: Iterable[Example]) -> None:
    write_jsonl(path, map(Example.stored, examples))


def read_examples(path: StrPath) -> list[Example]:
    return [Example.from_json(row) for _, row in read_jsonl(path)]


def write_run(path: StrPath, run: Run) -> None:
    """Write one self-contained line per sentence, so that any slice of the file is a valid one."""
    rows = (
        {
            "version": NBEST_VERSION,
            **asdict(run.key),
            **nbest.example.stored(),
            "unwritable": nbest.unwritable,
            "error": nbest.error,
            "hypotheses": [hypothesis.stored() for hypothesis in nbest.hypotheses],
        }
        for nbest in run.lists
    )
    write_jsonl(path, rows)


def read_run(path: StrPath) -> Run:
    first: RunKey | None = None
    lists = []
    for number, row in read_jsonl(path):
        where = f"{path}, line {number}"
        check_version(row.get("version") if isinstance(row, dict) else None, NBEST_VERSION, where)
        try:
            key = RunKey(*(row[each.name] for each in fields(RunKey)))
            hypotheses = [Hypothesis(**hypothesis) for hypothesis in row["hypotheses"]]
            lists.append(NBest(Example.from_json(row), hypotheses, row["unwritable"], row["error"]))
        except (KeyError, TypeError) as error:
            raise LexmapError(f"{where}: not an n-best list (missing or wrong: {error})") from None
        first = first or key
        if key != first:
            raise LexmapError(f"{where}: belongs to another run than line 1")
    if first is None:
        raise LexmapError(f"{path}: holds no n-best lists")
    return Run(first, lists)
