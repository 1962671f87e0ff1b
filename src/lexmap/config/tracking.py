"""Settings for logging to wandb."""

from lexmap.config.base import Settings


class Tracking(Settings):
    pass
