"""Judging a model on the validation corpus while it trains."""

import numpy as np

from lexmap.data.corpus import read_pairs
from lexmap.data.encoded import EncodedCorpus
from lexmap.errors import LexmapError
from lexmap.metrics.surface import corpus_bleu
from lexmap.models.folder import Model
from lexmap.training.job import Job
from lexmap.training.learner import Learner
from lexmap.translator import Translator


class Validation:
    """The loss skips pairs that the model cannot fit. BLEU counts every pair."""

    def __init__(self, job: Job, model: Model, learner: Learner) -> None:
        self._model, self._learner = model, learner
        self._batch_size = 4 * job.compute.batch_size  # These searches keep one prefix each.
        self._pairs = [pair for pair in read_pairs(job.valid) if all(pair)]
        self._corpus = EncodedCorpus.of(self._pairs, model.source, model.target)
        self._usable = np.flatnonzero(learner.objective.fits(self._corpus.lengths))
        self.skipped = len(self._pairs) - len(self._usable)
        if not len(self._usable):
            raise LexmapError(f"{job.valid}: none of its {len(self._pairs)} pairs fits the model")

    def loss(self) -> float:
        return self._learner.validation_loss(self._corpus, self._usable)

    def bleu(self) -> float:
        self._model.network.eval()
        sources, references = map(list, zip(*self._pairs, strict=True))
        search = self._learner.objective.validation_search
        found = Translator(self._model).translate(
            sources, search=search, batch_size=self._batch_size, errors="return", verbatim=True
        )
        outputs = ["" if isinstance(f, LexmapError) else f[0].text for f in found]
        return corpus_bleu(outputs, references, self._model.pair.split("-")[1])
