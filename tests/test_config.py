import copy
import re
from pathlib import Path

import pytest
import yaml
from pydantic import BaseModel

from lexmap.errors import LexmapError
from lexmap.settings import Settings
from lexmap.study.config.study import Study

ROOT = Path(__file__).parents[1]
CORPUS = {"source": "a.en", "target": "a.de"}
SETS = {"plain": {"corpus": CORPUS}, "terms": {"corpus": CORPUS, "terms": {"dictionary": "d.tsv"}}}
MINIMAL = {
    "study": "s",
    "pairs": {"en-de": {"train": [CORPUS], "valid": CORPUS, "test_sets": SETS}},
}


def changed(key, value):
    config = section = copy.deepcopy(MINIMAL)
    *path, last = key.split(".")
    for part in path:
        section = section.setdefault(part, {})
    section[last] = value
    return config


@pytest.mark.parametrize("path", sorted((ROOT / "config").glob("*.yaml")), ids=lambda p: p.name)
def test_the_shipped_configs_are_valid_and_only_the_demo_is_synthetic(path):
    assert Study.parse(yaml.safe_load(path.read_text())).synthetic == (path.name == "config.yaml")


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("modles", {}, "modles: unknown key; did you mean models?"),
        ("models.dat.training.lr", 1, "models.dat.training.lr: unknown key; the keys are updates"),
        ("models.ar.training.glancing", [0, 0], "models.ar.training.glancing: unknown key"),
        (
            "models.ar.training.updates",
            "many",
            "models.ar.training.updates: input should be a valid",
        ),
        ("models.ar.training.updates", True, "models.ar.training.updates: input should be a valid"),
        (
            "models.ar.architecture.heads",
            7,
            "models.ar.architecture: width 512 must be even, and a",
        ),
        ("decoding.beam", 0, "decoding.beam: input should be greater than 0, not 0"),
        (
            "systems.mine",
            {"model": "ar", "search": "viterbi"},
            "systems.mine: viterbi is no search",
        ),
        (
            "systems.mine",
            {"model": "ar", "search": "beam", "terms": True},
            "systems.mine: beam cannot",
        ),
        ("systems.gbs", {"model": "ar", "search": "gbs"}, "systems.gbs: this name belongs"),
        ("sweep.sets", ["nowhere"], "sweep.sets: there is no set nowhere"),
        ("seeds", [1, 1], "seeds: a value is listed twice"),
        ("study", "../up", "study: string should match"),
        (
            "pairs.en-de.valid",
            {"source": "a.en"},
            "pairs.en-de.valid: give either source and target",
        ),
        (
            "pairs.en-de.valid",
            {"tsv": {"url": "http://a/b"}},
            "pairs.en-de.valid.tsv.sha256: this key",
        ),
        ("pairs.en-de.validation_sets", SETS, "pairs.en-de.validation_sets.plain: another set has"),
    ],
)
def test_a_mistake_is_reported_by_key(key, value, message):
    with pytest.raises(LexmapError) as caught:
        Study.parse(changed(key, value))
    assert f"config: {message}" in str(caught.value)


def test_a_missing_file_is_reported_by_key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in CORPUS.values():
        (tmp_path / name).touch()
    with pytest.raises(
        LexmapError, match=r"^config: \S+terms\.dictionary: there is no file d\.tsv$"
    ):
        Study.parse(MINIMAL).check_local_files()


def test_yamls_reading_of_5e_4_as_text_does_no_harm():
    config = changed("models.ar.training", yaml.safe_load("learning_rate: 5e-4"))
    assert Study.parse(config).models["ar"].training.learning_rate == 0.0005


def test_systems_share_the_decoding_settings_unless_they_have_their_own():
    systems = {
        "wide": {"model": "dat", "search": "lexmap", "beam": 9},
        "one": {"model": "dat", "search": "greedy"},
    }
    study = Study.parse(MINIMAL | {"decoding": {"beam": 7}, "systems": systems})
    beams = {name: system.beam for name, system in study.all_systems.items()}
    assert beams == {"transformer": 7, "gbs": 7, "dat": 7, "lexmap": 7, "wide": 9, "one": 1}
    assert list(study.systems_for("plain")) == ["transformer", "dat", "wide", "one"]


def test_every_key_is_documented():
    pages = [ROOT / "config/README.md", *(ROOT / "docs").glob("*.md")]
    text = "".join(page.read_text() for page in pages)

    def keys(settings: type[BaseModel]):
        if settings.__module__.startswith("lexmap.study.config"):
            yield from settings.model_fields
        for subclass in settings.__subclasses__():
            yield from keys(subclass)

    assert [key for key in keys(Settings) if not re.search(rf"\b{key}(`|\.\w|: )", text)] == []
