"""Settings for the neural metrics."""

from lexmap.config.base import Settings


class Metrics(Settings):
    pass
