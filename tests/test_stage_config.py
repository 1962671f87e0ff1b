"""The keys of distillation, second stages, tuning and timing."""

import pytest

from lexmap.errors import LexmapError
from lexmap.study.config.study import Study

TERMS = {"dictionary": "d.tsv", "skip_frequent": 0}
LEXMAP = {"model": "dat", "search": "lexmap", "terms": True}
TRAINED = {"train": [{"tsv": "train.tsv"}], "valid": {"tsv": "valid.tsv"}}
ONLY_A_DAT = {"pretrained": {"dat": {"model": "folder"}}}


def pair(name, models=TRAINED):
    valid, test = {"tsv": f"{name}-valid.tsv"}, {"tsv": f"{name}-test.tsv"}
    validation_sets = {
        f"{name}-val": {"corpus": valid, "terms": TERMS},
        f"{name}-plain": {"corpus": valid},
        f"{name}-leak": {"corpus": test, "terms": TERMS},
    }
    test_sets = {f"{name}-test": {"corpus": test, "terms": TERMS}}
    return models | {"validation_sets": validation_sets, "test_sets": test_sets}


def study(system=(), **keys):
    systems = {"mine": LEXMAP | dict(system)}
    return Study.parse({"study": "s", "pairs": {"en-de": pair("de")}, "systems": systems} | keys)


def tune(name="de-val", **grid):
    return {"tune": {"set": name} | (grid or {"length_exponent": [1, 2]})}


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (tune("de-test"), ".tune.set: de-test is a test set"),
        (tune("de-leak"), ".tune.set: de-leak has the corpus of the test set de-test"),
        (tune("nowhere"), ".tune.set: there is no validation set nowhere"),
        (tune("de-plain"), ".tune.set: the system uses terms, and de-plain has none"),
        (tune(["de-val", "de-val"]), ".tune.set: name exactly one validation set of en-de"),
        (tune(length_exponent=[]), ".tune: list the values to try"),
        (tune(length_exponent=[1, 1.0]), ".tune: a value is listed twice"),
        (tune(rescore={"weight": [2]}), ".tune.rescore.weight.0: input should be less"),
        (tune(rescore={"weight": [1]}), ": tune.rescore: the system has no such stage"),
        (tune() | {"search": "sample"}, ": tune.length_exponent: sample does not search by it"),
        ({"model": "distilled"}, ".model: there is no model distilled; the study has ar, dat"),
        ({"mbr": {"metric": "comet"}}, ".mbr.metric: comet needs metrics.comet"),
        ({"mbr": {}, "rescore": {}}, ": give either rescore or mbr"),
        ({"mbr": {}, "search": "viterbi", "terms": False}, ": viterbi finds one output"),
        ({"rescore": {}, "model": "ar", "search": "gbs"}, ": rescore.model: ar made this list"),
        ({"mbr": {}, "model": "ar", "search": "dba", "decoder": "fairseq"}, ": fairseq's decoder"),
    ],
)
def test_a_mistake_in_a_system_is_reported_by_key(system, message):
    with pytest.raises(LexmapError) as caught:
        study(system)
    assert f"config: systems.mine{message}" in str(caught.value)


def test_a_system_is_tuned_for_each_pair_that_has_its_models():
    pairs = {"en-de": pair("de"), "en-fr": pair("fr", ONLY_A_DAT)}
    with pytest.raises(LexmapError, match="name exactly one validation set of en-fr"):
        study(tune(), pairs=pairs)
    assert "mine" in study(tune(["de-val", "fr-val"]), pairs=pairs).systems_for("fr-test")

    for needs in ({"rescore": {}}, {"model": "distilled"}):
        found = study(tune() | needs, pairs=pairs, models={"distilled": {}})
        assert "mine" in found.systems_for("de-test") and "mine" not in found.systems_for("fr-test")
    assert found.trained[-1] == ("en-de", "distilled", 1)


def test_distillation_needs_a_corpus_and_timing_needs_its_sets():
    with pytest.raises(LexmapError, match=r"models\.distilled: no pair has training data"):
        study(pairs={"en-fr": pair("fr", ONLY_A_DAT)}, models={"distilled": {}})
    with pytest.raises(LexmapError, match=r"system_times\.sets: there is no set x"):
        study(system_times={"sets": ["x"]})
    assert study().timed_sets == []
    assert study(system_times={}).timed_sets == ["de-test"]


def test_a_system_survives_being_stored_and_a_plain_one_stays_plain():
    found = study(tune(rescore={"weight": [0, 1]}) | {"rescore": {}}, decoding={"beam": 7})
    mine = found.all_systems["mine"]
    assert type(mine).parse(mine.plain()) == mine
    assert [(v.beam, v.rescore.weight) for v in mine.variants()] == [(7, 0), (7, 1)]
    assert found.all_systems["lexmap"].only_searches and found.all_systems["lexmap"].beam == 7


def test_only_the_exponents_and_the_metric_decide_what_is_decoded_for_tuning():
    def searches(scales, **mbr):
        asked = tune(length_exponent=[2, 1], mbr={"scale": scales}) | {"mbr": mbr}
        return study(asked, metrics={"comet": {}}).all_systems["mine"].searches()

    found = searches([0, 1], metric="comet")
    assert [(each.length_exponent, each.uses_comet) for each in found] == [(2, True), (1, True)]
    assert searches([3], metric="comet") == found
