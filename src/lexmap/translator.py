"""The public way to translate."""

from collections.abc import Sequence
from numbers import Integral

from lexmap.constraints.terms import Constraints
from lexmap.errors import LexmapError
from lexmap.io.files import StrPath
from lexmap.models.loading import AnyModel, load_model
from lexmap.models.pretrained import Prompt
from lexmap.records import Hypothesis
from lexmap.rerank.rescore import rescored_each
from lexmap.rerank.settings import Rescoring
from lexmap.search.settings import BEAM_SEARCHES, MAX_BEAM, Search
from lexmap.translate.decoders import Outcome
from lexmap.translate.engine import translate_each


class Translator:
    """A DAT or a Transformer, ready to translate raw text. Get one from `Translator.load`."""

    def __init__(self, model: AnyModel) -> None:
        self._model = model

    @classmethod
    def load(
        cls,
        model_dir: StrPath,
        device: str = "auto",
        *,
        prefix: str | None = None,
        source_language: str | None = None,
        target_language: str | None = None,
    ) -> "Translator":
        """Open a model folder, or a Hugging Face model by its folder or its name on the hub.

        `device` is `cpu`, `cuda`, `cuda:N`, or `auto` for a GPU if there is one. The rest is for
        Hugging Face models: text to put before each source, and the tokenizer's language codes.
        """
        given = {
            "prefix": prefix,
            "source_language": source_language,
            "target_language": target_language,
        }
        return cls(load_model(model_dir, device, Prompt.parse(given, "Translator.load")))

    def translate(
        self,
        sources: Sequence[str],
        constraints: Sequence[Constraints | None] | None = None,
        beam: int | None = None,
        nbest: int = 1,
        *,
        search: str | None = None,
        top_words: int = 5,
        length_exponent: float = 1.0,
        prune: bool = True,
        rough: bool = False,
        no_stutter: bool = False,
        top_k: int | None = None,
        top_p: float = 1.0,
        sample_seed: int = 1,
        rescore_with: "Translator | None" = None,
        rescore_weight: float = 0.5,
        batch_size: int = 32,
    ) -> list[list[Hypothesis]]:
        """Up to `nbest` hypotheses for each source, best first, and none for an empty source.

        `constraints` has one item for each source. `search` defaults to `lexmap` on a DAT and to
        `gbs` on a Transformer, and `beam` to 5, or to `nbest` if that is more. If a sentence cannot
        be translated, the error names its index, and is `Infeasible` if its terms are the cause.

        With `rescore_with`, a Transformer, the whole beam is ranked again by both models' scores.
        `rescore_weight` is that Transformer's share.
        """
        if isinstance(sources, str):
            raise LexmapError("sources must be a list of sentences, not one string")
        if isinstance(constraints, Constraints):
            raise LexmapError("constraints must be a list, with one item for each source")
        sources = list(sources)
        constraints = [None] * len(sources) if constraints is None else list(constraints)
        if len(constraints) != len(sources):
            raise LexmapError(f"{len(sources)} sources, but constraints for {len(constraints)}")
        if batch_size < 1:
            raise LexmapError(f"batch_size must be at least 1, not {batch_size}")
        settings = Search.of(
            self._model.kind,
            search,
            beam=beam_for(beam, nbest),
            top_words=top_words,
            length_exponent=length_exponent,
            prune=prune,
            rough=rough,
            no_stutter=no_stutter,
            top_k=top_k,
            top_p=top_p,
            sample_seed=sample_seed,
        )
        if not isinstance(rescore_with, Translator | None):
            raise LexmapError(f"rescore_with must be a Translator, not {rescore_with!r}")
        rescorer = rescore_with and Rescorer(
            rescore_with._model, self._model, settings, rescore_weight
        )
        outcomes = translate_each(self._model, sources, constraints, settings, batch_size)
        results: list[list[Hypothesis]] = []
        for outcome in rescorer(sources, outcomes) if rescorer else outcomes:
            if isinstance(outcome, LexmapError):
                raise type(outcome)(f"sources[{len(results)}]: {outcome}")
            results.append(outcome[:nbest])
        return results


class Rescorer:
    """Ranks the lists of `model` again, with a Transformer."""

    def __init__(
        self, transformer: AnyModel, model: AnyModel, search: Search, weight: float
    ) -> None:
        if transformer.kind != "ar":
            raise LexmapError("only a Transformer rescores, and the model given for that is a DAT")
        if search.search not in BEAM_SEARCHES:
            raise LexmapError(f"{search.search} finds one output, so there is no list to rescore")
        pairs = [getattr(each, "pair", "") for each in (transformer, model)]
        if all(pairs) and pairs[0] != pairs[1]:
            raise LexmapError("a model for {} cannot rescore one for {}".format(*pairs))
        given = {"weight": weight, "length_exponent": search.length_exponent}
        self._transformer, self._settings = transformer, Rescoring.parse(given, "rescoring")

    def __call__(self, sources: Sequence[str], outcomes: Sequence[Outcome]) -> list[Outcome]:
        lists = [found if isinstance(found, list) else [] for found in outcomes]
        ranked = rescored_each(self._transformer, sources, lists, self._settings)
        return [new or old for new, old in zip(ranked, outcomes, strict=True)]


def beam_for(beam: int | None, nbest: int) -> int:
    if not isinstance(nbest, Integral) or not isinstance(beam, Integral | None):
        raise LexmapError(f"beam and nbest must be whole numbers, not {beam!r} and {nbest!r}")
    if nbest < 1:
        raise LexmapError(f"nbest must be at least 1, not {nbest}")
    if beam is not None and 0 < beam < nbest:
        raise LexmapError(f"nbest {nbest} needs a beam of at least {nbest}, not {beam}")
    beam = max(5, nbest) if beam is None else beam
    if beam > MAX_BEAM:
        raise LexmapError(f"a beam of {beam} is too wide; the limit is {MAX_BEAM}")
    return beam
