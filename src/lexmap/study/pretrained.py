"""The job that copies a ready model into a study, having checked that it opens."""

from pathlib import Path

from lexmap.models.loading import copy_model
from lexmap.models.pretrained import Pretrained


def take_model(settings: Pretrained, pair: str, name: str, files: list[Path], model: Path) -> None:
    """`files` are those of the folder that `settings` name, if it is on this machine."""
    copy_model(settings, pair, name, model)
