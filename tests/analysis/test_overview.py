import pytest
from analysis.cases import row

from lexmap.io.files import write_json, write_jsonl
from lexmap.study.analyses.graph.table import graph_tables
from lexmap.study.analyses.overview.table import filter_table, training_table


def test_filters_by_hand(tmp_path):
    write_json(tmp_path / "f", {"read": 200, "kept": 150, "dropped": {"empty": 10, "too_long": 40}})
    assert filter_table({"en-de": tmp_path / "f"}).to_numpy().tolist() == [
        ["en-de", "read", 200, 100],
        ["en-de", "empty", 10, 5],
        ["en-de", "too_long", 40, 20],
        ["en-de", "kept", 150, 75],
    ]


def test_a_training_curve_has_each_update_once(tmp_path):
    log = [{"update": 2, "loss": 9}, {"update": 1, "loss": 5}, {"update": 2, "loss": 4}]
    write_jsonl(tmp_path / "log", [*log, {"update": 2, "valid_bleu": 30}])
    curve = training_table([{"pair": "en-de", "model": "ar", "seed": 3}], [tmp_path / "log"])
    assert curve[["seed", "update", "loss"]].to_numpy().tolist() == [[3, 1, 5], [3, 2, 4]]
    assert list(curve["valid_bleu"].fillna(-1)) == [-1, 30]


def test_a_graph_by_hand():
    graph = {
        "source": "A dog.",
        "terms": ["Köter"],
        "text": "Köter",
        "vertices": [[["<s>", 1]], [["▁Ein", 0.9]], [["▁Hund", 0.8]], [["</s>", 1]]],
        "links": [[2, 3, 1], [0, 1, 0.6], [0, 2, 0.4], [1, 2, 0.5], [1, 3, 0.5]],
        "path": [0, 2, 3],
        "path_tokens": ["<s>", "▁Köter", "</s>"],
        "path_terms": [False, True, False],
    }
    sentences, words, links = graph_tables({"test": graph})
    assert row(sentences)["vertices"] == 4
    assert list(words["token"]) == ["<s>", "▁Ein", "▁Hund", "▁Köter", "</s>"]
    assert list(words["reach"]) == pytest.approx([1, 0.6, 0.7, 0.7, 1])
    assert list(words["on_path"]) == [True, False, False, True, True]
    assert list(words["in_term"]) == list(words["probability"].isna()) == [0, 0, 0, 1, 0]
    assert list(links["on_path"]) == [True, False, True, False, False]
