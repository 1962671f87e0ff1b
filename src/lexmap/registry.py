"""The tables of model families, searches and metrics. A study's analyses have one of the same kind.

Other packages add to a table through the entry points of its group. See docs/code.md.
"""

import pkgutil
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import entry_points
from typing import Generic, TypeVar

from lexmap.errors import LexmapError

Entry = TypeVar("Entry")


class Registry(Mapping[str, Entry], Generic[Entry]):
    """Entries by name, each imported when it is first used.

    Args:
        group: The entry points that add to it, such as `lexmap.searches`.
        built_in: Our own entries, as `"module:attribute"`. They come first, in this order.
    """

    def __init__(self, group: str, built_in: Mapping[str, str]) -> None:
        self.group, self._built_in = group, built_in
        self._loaded: dict[str, Entry] = {}

    @cached_property
    def targets(self) -> dict[str, str]:
        """Where each entry is, as `"module:attribute"`."""
        found = dict(self._built_in)
        for point in sorted(entry_points(group=self.group), key=lambda point: point.name):
            if found.setdefault(point.name, point.value) != point.value:
                raise LexmapError(
                    f"{self.group} has {point.name} twice, as {found[point.name]} and as "
                    f"{point.value}; rename or uninstall one"
                )
        return found

    def __getitem__(self, name: str) -> Entry:
        if name not in self._loaded:
            target = self.targets[name]
            try:
                self._loaded[name] = pkgutil.resolve_name(target)
            except (ImportError, AttributeError) as error:
                raise LexmapError(
                    f"{self.group}: cannot load {name} from {target}: {error}"
                ) from error
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self.targets

    def __iter__(self) -> Iterator[str]:
        return iter(self.targets)

    def __len__(self) -> int:
        return len(self.targets)
