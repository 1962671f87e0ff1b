"""The inputs and arguments of the workflow's own rules. An analysis declares its own."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lexmap.data.settings import Corpus, Download
from lexmap.errors import LexmapError
from lexmap.metrics.base import NeuralMetric
from lexmap.metrics.neural.scorer import local_inputs
from lexmap.models.family import read_description
from lexmap.records import RunKey
from lexmap.registry import METRICS
from lexmap.study.calls import CODE, Arguments, Call, Wildcards
from lexmap.study.config.models import Distillation
from lexmap.study.config.study import Study
from lexmap.study.config.systems import Outputs
from lexmap.study.runs import target_language


def _seed_of(model: Path) -> int | None:
    try:
        return int(read_description(model)["training"]["seed"])
    except (LexmapError, KeyError):
        return None


class Jobs:
    """`conda` says whether Snakemake builds the environments of COMET and fairseq."""

    def __init__(self, study: Study, conda: bool = False) -> None:
        self.study, self.paths, self.systems = study, study.paths, study.own_systems
        # Studies share the environments. These files hold their paths.
        self.comet = Path(f"results/environments/comet-{'conda' if conda else 'uv'}/python.txt")
        self.fairseq = Path(
            f"results/environments/fairseq-{'conda' if conda else 'own'}/prefix.txt"
        )
        self.downloads = {
            self.paths.local(file): file for _, file in study.files() if isinstance(file, Download)
        }
        self.scorers = {
            self.paths.scorer(metric, pair): study.metrics.recipe(metric, target_language(pair))
            for metric in study.metrics.neural
            for pair in study.pairs
        }
        self.pretrained = {
            (pair, name): settings
            for pair, data in study.pairs.items()
            for name, settings in data.pretrained.items()
        }
        self.by_fairseq = [name for name, s in self.systems.items() if s.decoder == "fairseq"]
        self.trained_by_fairseq = [
            name for name, m in study.models.items() if getattr(m, "trainer", None) == "fairseq"
        ]
        self.imported = [name for name, s in study.systems.items() if isinstance(s, Outputs)]
        self._check_pretrained()
        self._check_seeds()

    def _check_seeds(self) -> None:
        """Another first seed moves models to other folders, and only checkpoints can fill those."""
        for pair, name, seed in self.study.trained:
            place = self.paths.model(pair, name, seed)
            folders = [place.with_name(each) for each in (name, f"{name}-seed{seed}")]
            finished = [folder for folder in folders if _seed_of(folder) == seed]
            checkpoints = self.paths.checkpoints(pair, name, seed)
            if finished and place not in finished and not any(checkpoints.rglob("*.pt")):
                raise LexmapError(
                    f"config: seeds: another seed is now the first, so {finished[0]} would be "
                    "trained again, as its checkpoints are gone. Add new seeds at the end of the "
                    "list, or move that folder away"
                )

    def _check_pretrained(self) -> None:
        models = self.paths / "models"
        for (pair, name), settings in self.pretrained.items():
            folder = Path(settings.model)
            # Snakemake deletes a job's output before it starts.
            if folder.resolve().is_relative_to(models.resolve()):
                key = f"pairs.{pair}.pretrained.{name}.model"
                raise LexmapError(f"config: {key}: move it out of {models}")
            for system in self.by_fairseq:
                if (
                    self.systems[system].model == name
                    and not (folder / "weights.safetensors").exists()
                ):
                    raise LexmapError(
                        f"config: systems.{system}.decoder: fairseq cannot run {settings.model}, "
                        "which is no lexmap model folder"
                    )

    def call(self, function: str, arguments: Callable[[Wildcards], Arguments]) -> Call:
        return Call(f"lexmap.study.{function}", arguments, self.study.seeds[0])

    # What training depends on. If any of these texts changes, Snakemake trains the models again.

    def _files(self, *corpora: Corpus | None) -> list[str]:
        files = (file for corpus in corpora if corpus for file in corpus.files)
        return list(dict.fromkeys(map(self.paths.local, files)))

    def corpus_files(self, wildcards: Any) -> list[str]:
        pair = self.study.pairs[wildcards.pair]
        return self._files(*pair.train, pair.valid, *pair.held_out)

    def filtering(self, wildcards: Any) -> str:
        pair, localized = self.study.pairs[wildcards.pair], self.paths.localized
        return json.dumps(
            {
                "train": [localized(corpus) for corpus in pair.train],
                "valid": localized(pair.valid),
                "held_out": [localized(corpus) for corpus in pair.held_out],
                "filters": self.study.filters_for(wildcards.pair).plain(),
            }
        )

    def _trained(self, wildcards: Any) -> tuple[str, int]:
        name, _, seed = wildcards.model.rpartition("-seed")
        later = seed.isdigit() and name
        return (name, int(seed)) if later else (wildcards.model, self.study.seeds[0])

    def recipe(self, wildcards: Any) -> str:
        name, seed = self._trained(wildcards)
        return json.dumps(
            {"pair": wildcards.pair, "seed": seed, **self.study.models[name].recipe()}
        )

    def training_corpus(self, wildcards: Any) -> str:
        inside = "distilled/" if self._trained(wildcards)[0] == "distilled" else ""
        return str(self.paths / f"data/{wildcards.pair}/{inside}encoded")

    def checkpoints(self, wildcards: Any) -> str:
        return str(self.paths.checkpoints(wildcards.pair, *self._trained(wildcards)))

    @property
    def how_to_train(self) -> str:
        """None of this changes the weights, so it is no param, and a change trains nothing."""
        how = self.study.model_dump(mode="json", include={"compute", "wandb", "study"})
        return json.dumps(how | {"synthetic": self.study.synthetic})

    @property
    def distillation(self) -> Distillation:
        model = self.study.models.get("distilled")
        if not isinstance(model, Distillation):
            raise LexmapError("config: models.distilled is not given")
        return model

    def teacher_shards(self, wildcards: Any) -> list[str]:
        folder, shards = self.paths / f"data/{wildcards.pair}/teacher", self.distillation.shards
        return [f"{folder}/{i + 1}-of-{shards}.txt" for i in range(shards)]

    @property
    def before_training(self) -> list[Path]:
        """Each metric is tried first, and fairseq is installed, so that none fails after days."""
        return [
            *self.scorers,
            *([self.fairseq] if self.by_fairseq or self.trained_by_fairseq else []),
        ]

    @property
    def models(self) -> list[Path]:
        taken = [(pair, name, self.study.seeds[0]) for pair, name in self.pretrained]
        logs = [self.paths.training_log(*each) for each in self.study.trained]
        return [*logs, *(self.paths.model(*each) for each in [*self.study.trained, *taken])]

    # The arguments of each call.

    def build_set(self, w: Wildcards) -> Arguments:
        settings, pair = self.study.sets[w.set], self.study.pair_of(w.set)
        terms = [self.paths.local(settings.terms.file)] if settings.terms else []
        return {
            "name": w.set,
            "pair": pair,
            "settings": self.paths.localized(settings),
            "files": list(map(Path, [*self._files(settings.corpus), *terms])),
            "train": self.paths / f"data/{pair}/train.tsv"
            if self.study.pairs[pair].train
            else None,
        }

    def _run(self, w: Wildcards) -> dict[str, Any]:
        key = RunKey(w.set, self.study.pair_of(w.set), w.system, w.beam, w.seed)
        return {"key": key, "examples": self.paths.examples(w.set)}

    def _search(self, w: Wildcards) -> dict[str, Any]:
        return self._run(w) | {
            "system": self.systems[w.system].model_copy(update={"beam": w.beam}),
            "trials": self.paths.trials(w.system, w.set, w.seed),
            **self.paths.resources([w.system], w.set, w.seed),
        }

    def decode(self, w: Wildcards) -> Arguments:
        """With one term, order makes no difference, so the lists with ordered terms are reused."""
        system = self.systems[w.system]
        twin = system.model_copy(update={"ordered": True}).plain()
        reusable = not system.ordered and system.only_searches
        names = [name for name, other in self.systems.items() if reusable and other.plain() == twin]
        lists = [self.paths / f"nbest/{w.set}/{n}.beam{w.beam}.seed{w.seed}.jsonl" for n in names]
        return self._search(w) | {"ordered": next(iter(lists), None)}

    def sweep(self, w: Wildcards) -> Arguments:
        return self._search(w) | {"sentences": self.study.sweep.sentences}

    def decode_fairseq(self, w: Wildcards) -> Arguments:
        system = self.systems[w.system].model_copy(update={"beam": w.beam})
        model = self.paths.model(self.study.pair_of(w.set), system.model, w.seed)
        # As text, because the rule names it as an input whose age does not matter.
        return self._run(w) | {"system": system, "model": model, "environment": str(self.fairseq)}

    def import_outputs(self, w: Wildcards) -> Arguments:
        system, corpus = self.study.systems[w.system], self.study.sets[w.set].corpus
        assert isinstance(system, Outputs)
        return self._run(w) | {
            "file": Path(system.outputs[w.set]),
            "corpus": self.paths.localized(corpus),
            "files": list(map(Path, self._files(corpus))),
        }

    def tuning_lists(self, w: Wildcards) -> Arguments:
        return {
            "searches": self.systems[w.system].searches(),
            "examples": self.paths.examples(w.set),
            **self.paths.resources([w.system], w.set, w.seed),
        }

    def tune(self, w: Wildcards) -> Arguments:
        return {
            "key": {"test_set": w.set, "system": w.system, "seed": w.seed},
            "system": self.systems[w.system],
            "candidates": self.paths / f"tuning/{w.set}/{w.system}.seed{w.seed}.lists.jsonl",
            "language": target_language(self.study.pair_of(w.set)),
        }

    def prepare_metric(self, w: Wildcards) -> Arguments:
        recipe = self.scorers[self.paths / f"scorers/{w.scorer}.json"]
        metric = METRICS[recipe["metric"]]
        apart = isinstance(metric, NeuralMetric) and metric.in_comet_environment
        files = list(map(Path, local_inputs(recipe)))
        return {"recipe": recipe, "files": files, "python": self.comet if apart else None}

    def score_neural(self, w: Wildcards) -> Arguments:
        return {
            "scorer": self.paths.scorer(w.metric, self.study.pair_of(w.set)),
            CODE: [METRICS.targets[w.metric]],
            "test_set": w.set,
            "nbest": self.paths.nbest([w.set]),
            "sweep": self.paths.sweep([w.set]),
            "cache": str(self.paths / "cache/metrics"),
        }
