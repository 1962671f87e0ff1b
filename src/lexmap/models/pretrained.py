"""Settings for models that are used as they are, in place of being trained."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import Field

from lexmap.settings import Settings


def is_hub_name(name: str) -> bool:
    """`owner/name`, unless `owner` is a folder here: a mistyped path should not go to the hub."""
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not Path(name).parent.exists()


class Prompt(Settings):
    """What tells a Hugging Face model its task. Languages are in its tokenizer's own codes."""

    prefix: str | None = None
    source_language: str | None = None
    target_language: str | None = None

    def given(self) -> dict[str, str]:
        return self.model_dump(include=set(Prompt.model_fields), exclude_none=True)


class Pretrained(Prompt):
    """`model` is a model folder, or a Hugging Face model's folder or name."""

    model: Annotated[str, Field(min_length=1)]
