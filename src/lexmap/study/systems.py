"""Running a study's system whole: its search, and then its second stage."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from lexmap.io.files import StrPath
from lexmap.metrics.neural.scorer import read_scorer
from lexmap.models.loading import AnyModel, load_model
from lexmap.records import Example, NBest
from lexmap.rerank.mbr import Pairwise, chrf_matrices, comet_matrices, utilities_of_each
from lexmap.rerank.ranking import Evidence, reranked
from lexmap.rerank.rescore import opinions_of_each
from lexmap.study.config.systems import StudySystem
from lexmap.study.decoding import decode_examples

_MODELS = ("ar", "dat", "distilled")


@dataclass(frozen=True)
class Runner:
    """The models that some systems need, by their names in a study, and perhaps COMET."""

    models: Mapping[str, AnyModel]
    comet: Pairwise | None = None

    def decode(
        self,
        system: StudySystem,
        examples: Sequence[Example],
        batch_size: int,
        ordered: Sequence[NBest] = (),
    ) -> list[NBest]:
        """As `decode_examples`, with each list ranked again if the system has a second stage."""
        lists = decode_examples(self.models[system.model], examples, system, batch_size, ordered)
        if not (stage := system.rescore or system.mbr):
            return lists
        return [
            replace(nbest, hypotheses=reranked(nbest.hypotheses, evidence, stage))
            for nbest, evidence in zip(lists, self.evidence(system, lists), strict=True)
        ]

    def candidates(
        self, system: StudySystem, examples: Sequence[Example], batch_size: int
    ) -> list[tuple[NBest, Evidence]]:
        """The search's own lists, with all that the second stage needs to rank them."""
        lists = decode_examples(self.models[system.model], examples, system, batch_size)
        return list(zip(lists, self.evidence(system, lists), strict=True))

    def evidence(self, system: StudySystem, lists: Sequence[NBest]) -> Sequence[Evidence]:
        sources, found = [n.example.source for n in lists], [n.hypotheses for n in lists]
        if system.rescore:
            return opinions_of_each(self.models["ar"], sources, found)
        if system.mbr:
            pairwise = self.comet if system.uses_comet else chrf_matrices
            assert pairwise is not None
            return utilities_of_each(pairwise, sources, found)
        return [[] for _ in lists]


@contextmanager
def open_runner(
    paths: Mapping[str, StrPath], device: str, comet_batch_size: int = 16
) -> Iterator[Runner]:
    """Of `paths`, this reads the folders `ar`, `dat` and `distilled`, and the scorer `comet`."""
    with ExitStack() as stack:
        models = {name: load_model(paths[name], device) for name in _MODELS if name in paths}
        comet = None
        if "comet" in paths:
            loaded = stack.enter_context(read_scorer(paths["comet"]).open(device))
            comet = partial(comet_matrices, loaded, comet_batch_size)
        yield Runner(models, comet)
