"""From a hub name or a folder to files on this disk, or to the reason why not."""

import errno
import hashlib
import logging
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from lexmap.errors import LexmapError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contents:
    """The files of one kind of checkpoint.

    Each group in `required` lists patterns by preference, and only the first that matches is
    taken: a repository often holds the same weights in several formats.
    """

    what: str
    required: tuple[tuple[str, ...], ...]
    optional: tuple[str, ...] = ()

    def select(self, names: Iterable[str], location: str) -> list[str]:
        names = list(names)
        chosen = {name for pattern in self.optional for name in _matching(names, pattern)}
        for group in self.required:
            found = next(filter(None, (_matching(names, pattern) for pattern in group)), None)
            if not found:
                raise LexmapError(f"{location} is not {self.what}: it has no {' or '.join(group)}")
            chosen.update(found)
        return sorted(chosen)


_CONFIG = ("config.json",)
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_VOCABULARY = ("tokenizer.json", "*.model", "vocab.*")
_SMALL_FILES = ("*.json", "*.txt", "*.model")

COMET = Contents("a COMET checkpoint", (("hparams.yaml",), ("checkpoints/model.ckpt",)))
ENCODER = Contents("an encoder", (_CONFIG, _VOCABULARY), _SMALL_FILES)
TOKENIZER = Contents("a tokenizer", (_VOCABULARY,), _SMALL_FILES)
MODEL = Contents("a Hugging Face model", (_CONFIG, _WEIGHTS), ("*.index.json",))
LANGUAGE_MODEL = Contents("a language model", (_CONFIG, _WEIGHTS, _VOCABULARY), _SMALL_FILES)


@dataclass(frozen=True)
class Fetched:
    """`revision` is a commit on the hub, or `sha256:` and a hash of a folder's files."""

    folder: str
    revision: str


def fetch(location: str, contents: Contents) -> Fetched:
    """Find the files of a folder, or download those of `owner/name` or `owner/name@revision`."""
    path = Path(location).expanduser()
    if path.is_dir():
        names = contents.select(_names(path), location)
        return Fetched(str(path.resolve()), _fingerprint(path, names))
    if path.exists():
        raise LexmapError(f"{location} is a file; give the folder that holds {contents.what}")
    name, _, revision = location.partition("@")
    if location.startswith((".", "/", "~")) or name.count("/") > 1:
        raise LexmapError(f"there is no folder {location}")
    try:
        folder = _download(name, revision or "main", contents)
    except LexmapError:
        raise
    except Exception as error:  # The hub's client passes on the errors of whatever it calls.
        cause = _explain(error, name, revision)
        cached = _cached(name, revision or "main", contents)
        if cached is None:
            raise LexmapError(cause) from error
        logger.warning("Using an earlier download, because %s", cause)
        folder = cached
    return Fetched(str(folder), folder.name)


def local_files(location: str, contents: Contents) -> list[str]:
    """The files that `fetch` would read from a folder. None, if it is not a usable folder."""
    path = Path(location).expanduser()
    try:
        return [str(path / name) for name in contents.select(_names(path), location)]
    except LexmapError:
        return []


def is_disk_full(error: BaseException) -> bool:
    """Downloaders written in Rust leave only the text of the system's error."""
    return any(
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or any(text in str(cause).lower() for text in ("no space left", "disk quota exceeded"))
        for cause in _causes(error)
    )


def summary(error: BaseException) -> str:
    """Another library's error, on one line of a readable length."""
    text = " ".join(f"{type(error).__name__}: {error}".split())
    return text if len(text) <= 400 else f"{text[:400]}..."


def _matching(names: list[str], pattern: str) -> list[str]:
    return [n for n in names if n.count("/") == pattern.count("/") and fnmatchcase(n, pattern)]


def _names(folder: Path) -> list[str]:
    files = [*folder.glob("*"), *folder.glob("checkpoints/*")]
    return [file.relative_to(folder).as_posix() for file in files if file.is_file()]


def _fingerprint(folder: Path, names: list[str]) -> str:
    digest = hashlib.sha256()
    for name in names:
        try:
            with (folder / name).open("rb") as file:
                digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise LexmapError(f"{folder / name}: {error.strerror}") from None
    return f"sha256:{digest.hexdigest()}"


def _hub_cache() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE).expanduser()


def _download(name: str, revision: str, contents: Contents) -> Path:
    import huggingface_hub as hub

    about = hub.HfApi().model_info(name, revision=revision, files_metadata=True, timeout=60)
    sizes = {file.rfilename: file.size or 0 for file in about.siblings or []}
    wanted = contents.select(sizes, name)
    _check_space(
        name,
        sum(
            sizes[file]
            for file in wanted
            if not isinstance(hub.try_to_load_from_cache(name, file, revision=revision), str)
        ),
    )
    return Path(hub.snapshot_download(name, revision=revision, allow_patterns=wanted))


def _check_space(name: str, needed: int) -> None:
    cache = _hub_cache().absolute()
    free = shutil.disk_usage(next(p for p in (cache, *cache.parents) if p.exists())).free
    if needed > free:
        raise LexmapError(
            _disk_full(f"{name} needs {needed / 1e9:,.1f} GB and {free / 1e9:,.1f} GB are free")
        )


def _disk_full(detail: str) -> str:
    return f"the disk that holds {_hub_cache()} is full: {detail}; free some, or move HF_HOME"


def _cached(name: str, revision: str, contents: Contents) -> Path | None:
    """An earlier download of this revision, if it has every file that is needed."""
    import huggingface_hub as hub

    try:
        # With no pattern, it would ask for the files that were never needed too.
        found = hub.snapshot_download(
            name, revision=revision, local_files_only=True, allow_patterns=[]
        )
    except (OSError, ValueError):
        return None
    return Path(found) if local_files(found, contents) else None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _explain(error: Exception, name: str, revision: str) -> str:
    from huggingface_hub import constants, errors

    def caused_by(*kinds: type[BaseException]) -> BaseException | None:
        return next((cause for cause in _causes(error) if isinstance(cause, kinds)), None)

    if is_disk_full(error):
        return _disk_full(f"it filled up while {name} was downloading")
    if caused_by(errors.GatedRepoError):
        return (
            f"{name} is gated: accept its terms at {constants.ENDPOINT}/{name}, "
            "then run `hf auth login` or set HF_TOKEN"
        )
    if caused_by(errors.RevisionNotFoundError):
        return f"{name} has no revision {revision or 'main'}"
    if caused_by(errors.RepositoryNotFoundError, errors.HFValidationError):
        return (
            f"{name} is neither a folder nor a model on the hub: check the spelling, "
            "or log in if the model is private"
        )
    if refusal := caused_by(errors.HfHubHTTPError):
        return f"{constants.ENDPOINT} would not serve {name} ({summary(refusal)})"
    if caused_by(errors.OfflineModeIsEnabled):
        return f"offline: HF_HUB_OFFLINE is set, and {name} has to be downloaded; unset it"
    # The client's HTTP library differs between its versions, but this class's name does not.
    if any(k.__name__ == "TransportError" for c in _causes(error) for k in type(c).__mro__):
        return (
            f"offline: {constants.ENDPOINT} cannot be reached for {name} ({summary(error)}); "
            "connect, or give a folder that holds it"
        )
    return f"{name} could not be downloaded to {_hub_cache()} ({summary(error)})"
