"""Systems as a study completes them, and what tests ask of their lists."""

from functools import partial

from lexmap import Translator
from lexmap.registry import FAMILIES
from lexmap.rerank.rescore import model_scores
from lexmap.search.base import BeamOptions
from lexmap.study.config.systems import PAPER_SYSTEMS, Decoding, System
from lexmap.study.decoding import decode_examples


def system_of(**keys):
    return System.parse(keys).completed(FAMILIES[keys["model"]], Decoding())


PAPER = {name: system_of(**s.model_dump(exclude_unset=True)) for name, s in PAPER_SYSTEMS.items()}


def transformer_logprobs(model, nbest):
    (scores,) = model_scores(model, [nbest.example.source], [nbest.hypotheses])
    return [logprob for logprob, _ in scores], [pieces for _, pieces in scores]


def by_fairseq(model, examples, system, environment, batch_size):
    from lexmap.fairseq.decode import translate_each

    given = {"environment": environment, "batch_size": batch_size}
    translate = partial(translate_each, model, options=BeamOptions(**system.options), **given)
    return decode_examples(Translator(model), examples, system, batch_size, translate)
