"""What made a report: the config and the versions."""

import platform
import re
from collections.abc import Mapping
from importlib import metadata
from typing import Any

import yaml

from lexmap.revision import commit as commit
from lexmap.study.config.study import Study

_PACKAGES = (
    *("lexmap", "torch", "numba", "numpy", "tokenizers", "sacrebleu", "transformers"),
    *("pandas", "matplotlib", "snakemake"),
)
_URL = re.compile(r"^(https?://)([^/?#]*@)?([^?#]*)(\?.*)?")


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in _PACKAGES:
        try:
            found[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            found[package] = "not installed"
    return found


def without_secrets(value: Any) -> Any:
    """A report gets passed around, and a URL's user part or query may hold a password."""
    if isinstance(value, dict):
        return {key: without_secrets(each) for key, each in value.items()}
    if isinstance(value, list):
        return [without_secrets(each) for each in value]
    if isinstance(value, str) and (url := _URL.match(value)):
        return f"{url[1]}{'hidden@' if url[2] else ''}{url[3]}{'?hidden' if url[4] else ''}"
    return value


def shown_config(study: Study) -> dict[str, Any]:
    """Every setting that decides a result, with its default filled in."""
    config = study.model_dump(mode="json", exclude={"compute", "wandb"})
    config["models"] = {"ar": None, "dat": None} | config["models"]
    config["systems"] = {name: study.all_systems[name].plain() for name in study.systems}
    return dict(without_secrets(config))


def config_text(config: Mapping[str, Any]) -> str:
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None)
