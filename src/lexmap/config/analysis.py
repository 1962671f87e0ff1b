"""Settings for the analyses and the figures."""

from lexmap.config.base import Settings


class Analysis(Settings):
    pass


class Plots(Settings):
    pass
