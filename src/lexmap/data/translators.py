"""Choosing among the references of a test set that names their translators."""

from collections.abc import Mapping, Sequence

from lexmap.errors import LexmapError


class Translators:
    """Those that are `wanted`, in that order; or else all, in the order in which they appear."""

    def __init__(self, wanted: Sequence[str] | None) -> None:
        self._wanted = wanted
        self._rank: dict[str, int] = {}

    def pick(self, texts: Mapping[str, str]) -> list[str]:
        """Of one segment's texts by translator."""
        for translator in texts:
            self._rank.setdefault(translator, len(self._rank))
        order = self._wanted or sorted(texts, key=self._rank.__getitem__)
        return [texts[each] for each in order if texts.get(each, "").strip()]

    def check(self, name: str) -> None:
        """Once all is read."""
        for each in self._wanted or ():
            if each not in self._rank:
                named = ", ".join(filter(None, self._rank)) or "none"
                raise LexmapError(f"{name} has no translator {each}; it names {named}")
