"""The Transformer's translations of a training corpus, in bounded memory."""

from collections.abc import Iterable, Iterator
from itertools import islice

from tqdm import tqdm

from lexmap.errors import OutOfMemory
from lexmap.models.cpu import tune_process
from lexmap.text.normalize import normalize
from lexmap.translator import Translator

# So many batches are sorted by length together.
_BATCHES = 64


def translations(
    teacher: Translator, sources: Iterable[str], beam: int, batch_size: int
) -> Iterator[str]:
    """A line for each source, which is empty if the model cannot translate it."""
    tune_process()
    with tqdm(desc="teacher", unit=" sentences", leave=False, disable=None) as bar:
        stream = iter(sources)
        while chunk := list(islice(stream, _BATCHES * batch_size)):
            for found in teacher.translate(
                chunk,
                beam=beam,
                search="beam",
                batch_size=batch_size,
                errors="return",
                verbatim=True,
            ):
                if isinstance(found, OutOfMemory):
                    raise found
                yield normalize(found[0].text) if isinstance(found, list) and found else ""
            bar.update(len(chunk))
