"""What to require of a search, which knows only exact terms, so that natural ones are met."""

from collections.abc import Callable, Sequence

from lexmap.constraints.natural import forms_of
from lexmap.constraints.spans import term_spans
from lexmap.constraints.terms import MAX_TERMS, Constraints, Natural, Stem, alternatives
from lexmap.text.inflections import inflections_of
from lexmap.text.natural import written_forms

Require = list[str | Sequence[str]]


class Requirements:
    """`natural` are the indices of the natural items of `require`. The others are always asked for.

    `writes` tells whether the model can write a phrase.
    """

    def __init__(self, asked: Constraints, writes: Callable[[str], bool]) -> None:
        self._asked, self._writes = asked, writes
        self.natural = [
            i
            for i, term in enumerate(asked.require)
            if any(isinstance(phrase, Natural) for phrase in alternatives(term))
        ]

    def lacking(self, text: str) -> list[int]:
        """The natural terms that find no span of their own, and any that are the same as those."""
        asked = self._asked
        met = [i for i in range(len(asked.require)) if i not in self.natural]
        for i in self.natural:
            if term_spans(text, asked.only(more := sorted([*met, i]))) is not None:
                met = more
        missed = [asked.require[i] for i in self.natural if i not in met]
        return [i for i in self.natural if missed and (asked.ordered or asked.require[i] in missed)]

    def whole(self, items: Sequence[int], compounds: bool = False) -> Require:
        """These natural terms, each in one piece. With `compounds`, a noun may start one."""
        inflections, require = inflections_of(self._asked.language), []
        for i, term in enumerate(self._asked.require):
            if i not in self.natural:
                require.append(term)
            elif i in items:
                last_words = (phrase.split()[-1] for phrase in alternatives(term))
                leads = compounds and all(map(inflections.leads_compounds, last_words))
                forms = self._writable(forms_of(term, self._asked.language))
                require.append(_stems(forms) if leads else forms)
        return require

    def split(self, items: Sequence[int], source: str) -> list[Require]:
        """The same with each verb apart from its particle, or nothing if there is no such verb."""
        asked, others = self._asked, []
        parts: Require = []
        for i in items:
            natural = (p for p in alternatives(asked.require[i]) if isinstance(p, Natural))
            ways = (w for p in natural for w in written_forms(str(p), asked.language) if w.later)
            if way := next(ways, None):  # Without a stop in the source, a particle needs none.
                bare = [way.later[0].rstrip(".")] if source[-1].isalnum() else []
                parts += [self._writable(way.phrases), [*way.later, *bare]]
            else:
                others.append(i)
        require = [*self.whole(others, compounds=True), *parts]
        return [require] if parts and not asked.ordered and len(require) <= MAX_TERMS else []

    def _writable(self, forms: list[str]) -> list[str]:
        """The term itself stays, as the letters that a model lacks are carried through."""
        usable = list(filter(self._writes, forms))
        return usable if forms[0] in usable else [*usable, *forms[:2]]


def _stems(forms: list[str]) -> list[str]:
    """The fewest that allow all the forms."""
    return [Stem(form) for form in forms if not any(form[:-1].startswith(f) for f in forms)]
