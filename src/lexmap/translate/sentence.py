"""One sentence with its terms: as the model is given it, and the model's output as text again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from lexmap.constraints.length import count_words
from lexmap.constraints.spans import term_spans, with_terms
from lexmap.constraints.terms import MAX_TERMS, Constraints, alternatives, respelt
from lexmap.constraints.words import holds
from lexmap.records import Hypothesis
from lexmap.text.protected import protected_spans
from lexmap.text.sentences import Span
from lexmap.text.words import caseless
from lexmap.translate.alphabet import Alphabet
from lexmap.translate.capitals import in_usual_case
from lexmap.translate.carried import LETTER, Carried, find_carried, stand_ins, with_stand_ins
from lexmap.translate.layout import MAX_SENTENCE, spans_of
from lexmap.translate.restoring import missing, restored, with_inserted, with_pairs_filled
from lexmap.translate.surface import cased

# A search that had to place more stand-ins than this would take too long.
_MOST_FORCED = 12


class Sentence:
    """`source` and `constraints` are what the model gets.

    `unchanged` is the translation if there is nothing to translate, and otherwise None.
    """

    def __init__(self, text: str, asked: Constraints, alphabet: Alphabet) -> None:
        self._asked, self._alphabet = asked, alphabet
        self.source = self._given = text
        self.constraints = asked
        self._carried: list[Carried] = []
        # For each term that the model is given in other words: the term, and what they hold.
        self._originals: dict[tuple[int, str], tuple[str, list[Carried]]] = {}
        self.unchanged: Hypothesis | None = None
        if len(text) > MAX_SENTENCE:
            return
        terms, protected = asked.phrases, protected_spans(text)
        if protected or not alphabet.is_usual(text) or not all(map(alphabet.writes, terms)):
            names = map(alphabet.cased, stand_ins(" ".join([text, *terms, *asked.forbid])))
            self._carried = [
                span._replace(text="", required=False) if self._is_banned(span) else span
                for span in find_carried(text, protected, alphabet, [*terms, *asked.forbid], names)
            ]
            self.source = with_stand_ins(text, self._carried)
            self.constraints = self._constraints(text, names)
        self.unchanged = self._unchanged(text, terms)
        self._given = self.source
        self.source = in_usual_case(self.source, alphabet.pieces, self._kept(), alphabet.language)

    def _kept(self) -> Iterator[Span]:
        """Terms and names keep their capitals."""
        names = {span.stand_in for span in self._carried if span.required and span.respelt}
        for phrase in names.union(self.constraints.phrases):
            yield from spans_of(phrase, self._given)

    def _is_banned(self, span: Carried) -> bool:
        bans = Constraints(forbid=self._asked.forbid)
        return not with_terms([Hypothesis(span.text, [], 0.0, 0.0)], bans, checked=True)

    def _unchanged(self, text: str, terms: Sequence[str]) -> Hypothesis | None:
        spans = [span[:2] for span in self._carried if not span.respelt]
        rest = text
        for start, end in [*spans, *(span for term in terms for span in spans_of(term, text))]:
            rest = rest[:start] + " " * (end - start) + rest[end:]
        if LETTER.search(rest) or any(not span.text for span in self._carried):
            return None
        return next(iter(with_terms([Hypothesis(text, [], 0.0, 0.0)], self._asked, True)), None)

    def _constraints(self, text: str, names: Iterator[str]) -> Constraints:
        """Each term with the stand-ins of what it holds, and in letters that the model has."""
        free, require = list(self._carried), []
        for i, term in enumerate(self._asked.require):
            forms, used = [], []
            for phrase in alternatives(term):
                form, held = _holding(phrase, free)
                form = form if self._alphabet.writes(form) else self._writable(form, text, names)
                forms.append(respelt(phrase, form))
                if form != str(phrase):
                    self._originals[i, self._alphabet.cased(form)] = phrase, held
                used += held
            require.append(forms)
            free = [span for span in free if span not in used]
        # A stand-in is one word, and a tag may be several.
        words = self._asked.words
        words = words and words.less(count_words(text) - count_words(self.source))
        return cased(self._alphabet.model, replace(self._asked, require=require, words=words))

    def _writable(self, term: str, text: str, names: Iterator[str]) -> str:
        """A stand-in that nothing can be taken for, or else `term`, for the search to refuse."""
        others = [*self._asked.forbid, *self._asked.phrases]
        distinct = (
            near
            for near in self._alphabet.near_forms(term)
            if LETTER.search(near) and not holds(text, near)
            if not any(holds(near, other) for other in others)
        )
        return next(filter(self._alphabet.writes, chain(distinct, islice(names, 1))), term)

    def lacks(self, found: Hypothesis) -> bool:
        return bool(self._carried and missing(found.text, self._carried))

    def forcing(self) -> Constraints | None:
        """The constraints with every stand-in required, if a search can be asked for that."""
        held = [span for _, spans in self._originals.values() for span in spans]
        more = [span.stand_in for span in self._carried if span.required and span not in held]
        terms = [*self.constraints.require, *more]
        if len(more) > _MOST_FORCED or len(terms) > MAX_TERMS:
            return None
        return Constraints(terms, self.constraints.forbid, words=self.constraints.words)

    def restored(self, found: list[Hypothesis]) -> list[Hypothesis]:
        """The hypotheses as the user asked for them, less any that then break the constraints."""
        if self._carried or self._originals or self.source != self._given:
            again = [replace(each, text=self._restored(each.text), terms=()) for each in found]
            found = with_terms([each for each in again if each.text], self._asked, checked=True)
        # A term that the model has made part of a URL or the like does not count.
        found = [each for each in found if each.terms] or found
        return [self._with_capital(each) if each.text[:1].islower() else each for each in found]

    def _restored(self, text: str) -> str:
        copied = self.source != self._given and caseless(text) == caseless(self.source)
        if copied and term_spans(self._given, self.constraints) is not None:
            text = self._given  # It is a name, such as `HTTP 404`.
        filled = with_pairs_filled(text, self._carried)
        text = filled if term_spans(filled, self.constraints) is not None else text
        for span in missing(text, self._carried):
            terms = term_spans(text, self.constraints) or ()
            text = with_inserted(text, span.stand_in, self.source, terms)
        slots, held = [], []
        for i, term in enumerate(term_spans(text, self.constraints) or ()):
            if original := self._originals.get((i, str(term.term))):
                end = min(term.start + len(term.term), term.end)
                slots.append((term.start, end, Carried(0, 0, original[0])))
                held += original[1]
        return restored(text, self._carried, slots, held)

    def _with_capital(self, found: Hypothesis) -> Hypothesis:
        """t5-small opens a sentence with `öffnen`, as it cannot write `Ö`."""
        capital = found.text[0].title()
        if not self.source[0].isupper() or capital.isascii() or self._alphabet.writes(capital):
            return found
        changed = replace(found, text=capital + found.text[1:])
        return next(iter(with_terms([changed], self._asked, checked=True)), found)


def _holding(phrase: str, free: Sequence[Carried]) -> tuple[str, list[Carried]]:
    """`phrase` with the stand-ins of those of `free` that it holds, and those."""
    held: dict[Carried, Carried] = {}  # As it stands in the phrase, and in the source.
    for span in sorted(free, key=lambda span: -len(span.text)):
        for start, end in spans_of(span.text, phrase) if span.text else ():
            if all(end <= other.start or other.end <= start for other in held):
                held[span._replace(start=start, end=end)] = span
                break
    return with_stand_ins(phrase, sorted(held)), list(held.values())
