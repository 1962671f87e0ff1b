"""One sentence with its terms: as the model is given it, and the model's output as text again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from lexmap.constraints.spans import term_spans, with_terms
from lexmap.constraints.terms import MAX_TERMS, Constraints, alternatives, respelt
from lexmap.constraints.words import holds
from lexmap.records import Hypothesis
from lexmap.text.protected import protected_spans
from lexmap.translate.alphabet import Alphabet
from lexmap.translate.capitals import in_usual_case, is_in_capitals
from lexmap.translate.carried import Carried, find_carried, stand_ins, with_stand_ins
from lexmap.translate.layout import MAX_SENTENCE
from lexmap.translate.restoring import missing, restored, with_inserted
from lexmap.translate.surface import cased

# A search that had to place more stand-ins than this would take too long.
_MOST_FORCED = 12
_LETTER = regex.compile(r"\p{L}")


class Sentence:
    """`source` and `constraints` are what the model gets.

    `unchanged` is the translation if there is nothing to translate, and otherwise None.
    """

    def __init__(self, text: str, asked: Constraints, alphabet: Alphabet) -> None:
        self._asked, self._alphabet = asked, alphabet
        self.source, self.constraints = text, asked
        self._carried: list[Carried] = []
        # For each term that the model is given in other words: the term, and what they hold.
        self._originals: dict[tuple[int, str], tuple[str, list[Carried]]] = {}
        self.unchanged: Hypothesis | None = None
        if len(text) > MAX_SENTENCE:
            return
        terms, protected = asked.phrases, protected_spans(text)
        if protected or not alphabet.is_usual(text) or not all(map(alphabet.writes, terms)):
            names = stand_ins(" ".join([text, *terms, *asked.forbid]))
            self._carried = [
                span._replace(text="", required=False) if self._is_banned(span) else span
                for span in find_carried(text, protected, alphabet, [*terms, *asked.forbid], names)
            ]
            self.source = with_stand_ins(text, self._carried)
            self.constraints = self._constraints(text, names)
        self.unchanged = self._unchanged(text, terms)
        if is_in_capitals(self.source):
            kept = [*self.constraints.phrases, *(s.stand_in for s in self._carried if s.required)]
            spans = [span for phrase in kept for span in _places(phrase, self.source)]
            self.source = in_usual_case(self.source, alphabet.pieces, spans, alphabet.language)

    def _is_banned(self, span: Carried) -> bool:
        bans = Constraints(forbid=self._asked.forbid)
        return not with_terms([Hypothesis(span.text, [], 0.0, 0.0)], bans, checked=True)

    def _unchanged(self, text: str, terms: Sequence[str]) -> Hypothesis | None:
        spans = [span[:2] for span in self._carried if not span.respelt]
        rest = text
        for start, end in [*spans, *(span for term in terms for span in _places(term, text))]:
            rest = rest[:start] + " " * (end - start) + rest[end:]
        if _LETTER.search(rest) or any(not span.text for span in self._carried):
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
                    self._originals[i, form.lower()] = phrase, held
                used += held
            require.append(forms)
            free = [span for span in free if span not in used]
        return cased(self._alphabet.model, replace(self._asked, require=require))

    def _writable(self, term: str, text: str, names: Iterator[str]) -> str:
        """A stand-in that nothing can be taken for, or else `term`, for the search to refuse."""
        near = self._alphabet.writable(term)
        others = [*self._asked.forbid, *self._asked.phrases]
        distinct = near and not holds(text, near) and not any(holds(near, each) for each in others)
        choices = [near] if distinct and _LETTER.search(near) else []
        return next(filter(self._alphabet.writes, [*choices, next(names)]), term)

    def lacks(self, found: Hypothesis) -> bool:
        return bool(self._carried and missing(found.text, self._carried))

    def forcing(self) -> Constraints | None:
        """The constraints with every stand-in required, if a search can be asked for that."""
        held = [span for _, spans in self._originals.values() for span in spans]
        more = [span.stand_in for span in self._carried if span.required and span not in held]
        terms = [*self.constraints.require, *more]
        if len(more) > _MOST_FORCED or len(terms) > MAX_TERMS:
            return None
        return Constraints(terms, self.constraints.forbid)

    def restored(self, found: list[Hypothesis]) -> list[Hypothesis]:
        """The hypotheses as the user asked for them, less any that then break the constraints."""
        if self._carried or self._originals:
            again = [replace(each, text=self._restored(each.text), terms=()) for each in found]
            found = with_terms([each for each in again if each.text], self._asked, checked=True)
        return [self._with_capital(each) if each.text[:1].islower() else each for each in found]

    def _restored(self, text: str) -> str:
        for span in missing(text, self._carried):
            terms = term_spans(text, self.constraints) or ()
            text = with_inserted(text, span.stand_in, self.source, terms)
        slots, held = [], []
        for i, term in enumerate(term_spans(text, self.constraints) or ()):
            if original := self._originals.get((i, term.term.lower())):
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


def _places(phrase: str, text: str) -> Iterator[tuple[int, int]]:
    return (found.span() for found in re.finditer(re.escape(phrase), text) if phrase in text)


def _holding(phrase: str, free: Sequence[Carried]) -> tuple[str, list[Carried]]:
    """`phrase` with the stand-ins of those of `free` that it holds, and those."""
    held: list[Carried] = []
    for span in sorted(free, key=lambda span: -len(span.text)):
        for start, end in _places(span.text, phrase) if span.text else ():
            if all(end <= other.start or other.end <= start for other in held):
                held.append(span._replace(start=start, end=end))
                break
    form = with_stand_ins(phrase, sorted(held))
    return form, [span for span in free if any(span[2:] == other[2:] for other in held)]
