"""How figures look, which fonts they use, and how they are saved."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path

from lexmap.io.files import StrPath, replacing
from lexmap.study.config.analysis import Plots

# From Okabe and Ito's palette. Markers or hatching also tell the two apart, for print in grey.
VERMILION, BLUE, ORANGE, GREY = "#D55E00", "#0072B2", "#E69F00", "#595959"
_LOOKS = {
    "gbs": (VERMILION, "s"),
    "lexmap": (BLUE, "o"),
    "transformer": (ORANGE, "D"),
    "dat": ("#56B4E9", "^"),
}
_OTHER_LOOKS = [("#009E73", "v"), ("#CC79A7", "P"), ("#000000", "X"), *_LOOKS.values()]

# Both come with matplotlib, so a figure looks the same on every machine.
_FAMILIES = {"sans": "DejaVu Sans", "serif": "DejaVu Serif"}


def looks_for(systems: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A colour and a marker for each system. The paper's four always have the same."""
    names = list(dict.fromkeys(systems))
    free = [look for look in _OTHER_LOOKS if look not in [_LOOKS.get(name) for name in names]]
    # Past the last colour they come again, each with the next marker.
    spare = ((free[i % len(free)][0], free[(i + i // len(free)) % len(free)][1]) for i in count())
    looks = {name: _LOOKS.get(name) or next(spare) for name in names}
    return {name: {"color": color, "marker": marker} for name, (color, marker) in looks.items()}


def model_looks(models: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The same for models, of which `ar` and `dat` look like their systems with terms."""
    names = {model: {"ar": "gbs", "dat": "lexmap"}.get(model, model) for model in models}
    looks = looks_for(names.values())
    return {model: looks[name] for model, name in names.items()}


@contextmanager
def styled(plots: Plots) -> Iterator[None]:
    """Our style, whatever the user's matplotlibrc says."""
    size = plots.font_size
    settings: dict[Any, Any] = {
        "font.family": [_FAMILIES[plots.font]],
        "font.size": size,
        "axes.titlesize": size,
        "figure.labelsize": size,
        "figure.titlesize": size,
        "xtick.labelsize": size - 1,
        "ytick.labelsize": size - 1,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.axisbelow": True,
        "axes.grid": True,
        "axes.grid.axis": "y",
        "axes.formatter.useoffset": False,
        "grid.color": "#e6e6e6",
        "grid.linewidth": 0.5,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "lines.linewidth": 1.2,
        "lines.markersize": 3,
        "hatch.linewidth": 0.6,
        "figure.constrained_layout.wspace": 0.05,
        "figure.constrained_layout.hspace": 0.05,
        "legend.frameon": False,
        "savefig.dpi": plots.dpi,
        # TrueType, because publishers refuse Type 3 fonts.
        "pdf.fonttype": 42,
    }
    with matplotlib.style.context(["default", settings]):
        yield


def _drawn_by(family: str, characters: Iterable[str]) -> set[str]:
    wanted = font_manager.FontProperties(family=[family])
    try:
        font = font_manager.get_font(font_manager.findfont(wanted, fallback_to_default=False))
    except (OSError, RuntimeError, ValueError):
        return set()
    return {character for character in characters if font.get_char_index(ord(character))}


class Lettering:
    """Installed fonts that between them can draw some text from data."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.families: list[str] = list(rcParams["font.family"])
        wanted = set("".join(texts))
        controls = {character for character in wanted if unicodedata.category(character) == "Cc"}
        missing = wanted - controls - _drawn_by(self.families[0], wanted)
        for family in self._candidates() if missing else []:
            if drawn := _drawn_by(family, missing):
                self.families.append(family)
                missing -= drawn
            if not missing:
                break
        self._missing = missing | controls

    @staticmethod
    def _candidates() -> list[str]:
        """Regular faces, sans-serif first.

        Last Resort draws every character as a box. The TeX fonts put symbols at wrong code points.
        """
        manager = font_manager.fontManager
        # matplotlib lists fonts once, so it does not know those that were installed later.
        for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
            with suppress(OSError, RuntimeError, ValueError):
                manager.addfont(path)
        names = {
            font.name
            for font in manager.ttflist
            if font.style == "normal" and font.weight in (400, "normal", "regular")
            if not font.name.startswith(("Last Resort", "cm", "STIX"))
        }
        return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))

    def can_draw(self, text: str) -> bool:
        return self._missing.isdisjoint(text)

    def width(self, text: str, size: float) -> float:
        """In points, as `size` is."""
        font = font_manager.FontProperties(family=self.families, size=size)
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]

    def legible(self, text: str) -> str:
        """The text, with the code point in place of each character that no font has."""
        return "".join(f"<U+{ord(c):04X}>" if c in self._missing else c for c in text)


def save(figure: Figure, paths: Iterable[StrPath]) -> None:
    """Write PDF or PNG files, by their endings. They carry no date, so a rerun gives the same."""
    for path in map(Path, paths):
        kind = path.suffix.removeprefix(".")
        with replacing(path) as scratch:
            figure.savefig(
                scratch, format=kind, metadata={"CreationDate": None} if kind == "pdf" else {}
            )
        # Laying out is half of the cost, and every format should get the same layout.
        figure.set_layout_engine("none")
