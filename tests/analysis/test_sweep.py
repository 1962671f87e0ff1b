import itertools
import math

import pytest
import sacrebleu
from analysis.cases import BOOTSTRAP, row, run, saved, sentence

from lexmap.errors import LexmapError
from lexmap.io.files import write_jsonl
from lexmap.metrics.neural.scores import Scores, write_scores
from lexmap.records import write_run
from lexmap.study.analyses.sweep.rescored import read_logprobs
from lexmap.study.analyses.sweep.table import selections, sweep_tables

RIGHT, WRONG = "a b c d", "w x y z"


def chosen(one_run, selection, transformer=None):
    return dict(selections(one_run, [], transformer))[selection]


def tables_of(folder, *runs):
    return sweep_tables([(path, None) for path in saved(folder, *runs)], [], BOOTSTRAP)


def test_consensus_picks_the_hypothesis_that_is_like_the_others():
    # "a b" shares a character with "a x" and with "y b"; they share none with each other.
    assert chosen(run("gbs", [sentence("q", "q", "a x", "a b", "y b")]), "consensus") == [2]


def test_a_tie_keeps_the_order_of_the_search():
    sentences = [sentence("c d", "a b", "c d"), sentence("a", "a"), sentence("a", error="no")]
    assert chosen(run("gbs", sentences), "consensus") == [0, 0, 0]


def test_the_transformers_score_is_per_token_with_the_end_token():
    one = run("lexmap", [sentence("", "a", "a b c"), sentence("", "a", "a b c")])
    # -2/2 < -3/4, but -2/2 > -5/4. Without the end token, -5/3 would beat -2/1.
    assert chosen(one, "transformer", [[(-2, 1), (-3, 3)], [(-2, 1), (-5, 3)]]) == [1, 0]
    assert chosen(one, "transformer", [[(-2, 1), (-3, 1)], [(-2, 1), (-5, 9)]]) == [0, 1]


def test_no_selection_depends_on_the_reference():
    texts, evidence = ("q", "a x", "a b", "y b"), [[(-3, 1), (-1, 2), (-4, 2), (-4, 2)]]
    for reference in texts:
        one = run("gbs", [sentence(reference, *texts)])
        assert dict(selections(one, [], evidence)) == {
            "top1": [0],
            "consensus": [2],
            "transformer": [1],
        }
    with pytest.raises(LexmapError, match="comet cannot rerank"):
        list(selections(one, [Scores("comet", "test", {}, {})], None))


def test_each_selection_by_hand(tmp_path):
    outputs = [(RIGHT, WRONG), (WRONG, RIGHT), (WRONG, RIGHT), (WRONG, RIGHT)]
    one = run("lexmap", [sentence(RIGHT, *texts, terms=["a"]) for texts in outputs])
    liked = {10: RIGHT, 20: RIGHT, 30: RIGHT, 40: WRONG}
    quality = {(n, text): (float(text == liked[n]), 1) for n in liked for text in (RIGHT, WRONG)}
    rescored = {10: [-1, -2], 20: [-2, -1], 30: [-1, -2], 40: [-1, -2]}
    write_run(tmp_path / "list", one)
    write_jsonl(tmp_path / "rescored", ({"line": n, "logprobs": v} for n, v in rescored.items()))
    write_scores(tmp_path / "quality", Scores("comet_qe", "test", {}, quality))
    sweep = sweep_tables(
        [(tmp_path / "list", tmp_path / "rescored")], [tmp_path / "quality"], BOOTSTRAP
    )
    # Each right sentence of the four is worth 25 points of every metric.
    expected = {"top1": 25, "comet_qe": 75, "consensus": 25, "transformer": 50, "oracle": 100}
    table = sweep["table"]
    assert list(table["selection"]) == list(expected)
    for column in ("bleu", "chrf", "coverage"):
        assert list(table[column]) == pytest.approx(list(expected.values()))
    assert list(table["gain"]) == pytest.approx([0, 50, 0, 25, 75])


def test_the_oracle_finds_the_best_corpus_bleu_where_sentence_bleu_does_not(tmp_path):
    references = ["a b c d e f g h i j k l", "m n o p q"]
    beams = [("a b c d", "x"), ("m n o p q", "m n o p q r s")]
    one = run("gbs", [sentence(r, *texts) for r, texts in zip(references, beams, strict=True)])
    sweep = tables_of(tmp_path, one)
    best = max(sacrebleu.corpus_bleu(o, [references]).score for o in itertools.product(*beams))
    # The second sentence's perfect output loses to a longer one, which makes up for the first.
    assert row(sweep["table"], selection="oracle")["bleu"] == pytest.approx(best)
    assert row(sweep["table"], selection="oracle")["gain"] > 0.5


def test_contrasts_run_from_the_smallest_beam_to_the_largest(tmp_path):
    right_of_four = {"gbs": {20: 1, 5: 4, 10: 0}, "lexmap": {20: 3, 5: 2, 10: 0}}
    runs = []
    for system, beams in right_of_four.items():
        for beam, right in beams.items():
            outputs = [RIGHT] * right + [WRONG] * (4 - right)
            runs.append(run(system, [sentence(RIGHT, text) for text in outputs], beam=beam))
    contrasts = tables_of(tmp_path, *runs)["contrasts"]
    assert list(contrasts["quantity"]) == [
        "bleu_change",
        "chrf_change",
        "length_change",
        "gain_consensus",
    ]
    change = row(contrasts, quantity="bleu_change")
    assert [change[key] for key in ("beam", "gbs", "lexmap", "difference")] == pytest.approx(
        [20, -75, 25, 100]
    )


@pytest.mark.filterwarnings("error")
def test_a_failed_sentence_counts_as_an_empty_output(tmp_path):
    one = run("gbs", [sentence(RIGHT, RIGHT, terms=["a"]), sentence(RIGHT, terms=["a"], error="x")])
    sweep = tables_of(tmp_path, one)
    # All precisions are 1, and the brevity penalty is exp(1 - 8/4).
    assert list(sweep["table"]["bleu"]) == pytest.approx([36.787944] * 3)
    assert set(sweep["table"]["coverage"]) == {50}
    assert set(sweep["table"]["failed"]) == {1}


def test_a_reranker_counts_the_lists_that_it_could_not_read_whole(tmp_path):
    sentences = [sentence(RIGHT, WRONG, RIGHT, banned=["x"])] * 3
    entries = {
        (n, text): (float(text == RIGHT), 1) for n in (10, 20, 30) for text in (RIGHT, WRONG)
    }
    cut = frozenset({(10, RIGHT), (10, WRONG), (30, WRONG)})
    write_scores(tmp_path / "quality", Scores("comet_qe", "test", {}, entries, cut))
    lists = saved(tmp_path, run("gbs", sentences), run("lexmap", sentences))
    rescored = {10: [-1, -2], 20: [-math.inf, -2], 30: [-1, -2]}
    write_jsonl(tmp_path / "rescored", ({"line": n, "logprobs": v} for n, v in rescored.items()))
    files = [(path, tmp_path / "rescored") for path in lists]
    sweep = sweep_tables(files, [tmp_path / "quality"], BOOTSTRAP)
    assert row(sweep["table"], system="gbs", selection="transformer")["truncated"] == 1
    found = sweep["table"].query("system == 'gbs'")[["selection", "truncated", "forbidden"]]
    assert found.to_numpy().tolist()[:2] == [["top1", 0, 100], ["comet_qe", 2, 0]]
    assert row(sweep["contrasts"], quantity="gain_comet_qe")["truncated"] == 2


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ({"line": 10, "logprobs": [-1]}, "does not score the hypotheses of gbs on test"),
        ({"line": 1, "logprobs": [-1, -2]}, "does not score"),
        ({"line": 10, "logprobs": [-1, float("nan")]}, "line 1: a log-probability is NaN"),
        ({"line": 10}, "line 1: not a list"),
    ],
)
def test_scores_of_other_lists_are_refused(stored, message, tmp_path):
    write_jsonl(tmp_path / "rescored", [stored])
    with pytest.raises(LexmapError, match=message):
        read_logprobs(tmp_path / "rescored", run("gbs", [sentence("a", "a", "b")]))
