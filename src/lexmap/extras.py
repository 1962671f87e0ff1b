"""Telling a user who lacks one of lexmap's extras how to get it."""

import json
import re
import shlex
from importlib import metadata
from urllib.parse import urlsplit
from urllib.request import url2pathname

from lexmap.errors import LexmapError

_REQUIREMENT = re.compile(r"""([\w.-]+).*\bextra == ['"]([\w-]+)['"]""")


def require(extra: str, purpose: str) -> None:
    if lacking := missing(extra):
        raise LexmapError(
            f"{purpose} needs {lacking[0]} and the rest of lexmap's extra `{extra}`: "
            f"{install_command(extra)}"
        )


def missing(extra: str) -> list[str]:
    """The packages of an extra that are not installed."""
    found = filter(None, map(_REQUIREMENT.match, metadata.requires("lexmap") or []))
    names = [each[1] for each in found if each[2] == extra]
    return [name for name in names if not any(metadata.distributions(name=name))]


def install_command(extra: str) -> str:
    """Adds `extra` from where this lexmap came. Its bare name could fetch a stranger's package."""
    installed = metadata.distribution("lexmap")
    pip = "uv pip" if (installed.read_text("INSTALLER") or "").strip() == "uv" else "pip"
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return f"{pip} install '.[{extra}]', in a checkout of lexmap"
    url = origin["url"]
    if repository := origin.get("vcs_info"):
        url = re.sub("^file:///", "file://localhost/", url)  # Older pips want a host here.
        url = f"{repository['vcs']}+{url}@{repository['commit_id']}"
    if url.startswith("file:"):
        editable = "--editable " if origin.get("dir_info", {}).get("editable") else ""
        path = url2pathname(urlsplit(url).path)
        return f"{pip} install {editable}{shlex.quote(f'{path}[{extra}]')}"
    return f"{pip} install {shlex.quote(f'lexmap[{extra}] @ {url}')}"
