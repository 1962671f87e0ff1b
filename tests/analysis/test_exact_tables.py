"""From saved answers to tables and sentences, on numbers that are worked out here."""

import math
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from analysis.cases import BOOTSTRAP, drawing, hypothesis, row

from lexmap.errors import LexmapError
from lexmap.io.files import write_jsonl
from lexmap.records import Example, write_examples
from lexmap.study.analyses.exact import Keys
from lexmap.study.analyses.exact import report as exact
from lexmap.study.analyses.exact.answers import (
    Answer,
    BeamMass,
    Rescored,
    Searched,
    read_answers,
)
from lexmap.study.analyses.exact.errors import error_table
from lexmap.study.analyses.exact.mass import mass_tables
from lexmap.study.config.analysis import Plots
from lexmap.study.report.display import to_markdown
from lexmap.study.report.figures import draw


def answers(system, *found):
    example = Example(1, "source", "a b c d", [])
    return [Answer("test", "en-de", system, example, f, None if f else "too long") for f in found]


def rescored(own, true, best=0):
    return Rescored(np.log(own).tolist(), np.log(true).tolist(), best)


HELD = answers(
    "lexmap",
    BeamMass(math.log(0.5), {1: rescored([0.1], [0.2]), 2: rescored([0.1, 0.1], [0.2, 0.3], 1)}),
    BeamMass(math.log(0.1), {1: rescored([0.01], [0.01]), 2: rescored([0.01, 0.01], [0.01, 0.01])}),
    None,
)
LONG, SHORT = hypothesis("a b c d", 0.1), hypothesis("a b", 0.4)
SEARCHED = answers(
    "gbs",
    Searched(SHORT, True, 10, {1: LONG, 5: SHORT}),
    Searched(SHORT, False, 100, {1: LONG, 5: LONG}),
    Searched(LONG, False, 100, {1: LONG, 5: LONG}),
    # The same output, which another batch scored a little higher.
    Searched(hypothesis("a b", 0.401), True, 30, {1: SHORT, 5: SHORT}),
    None,
)


def sets(folder):
    write_examples(folder / "set", [Example(1, "source", "a b c d", [])])
    return {"test": folder / "set"}


def stored(folder, found):
    write_jsonl(folder / "answers", map(asdict, found))
    return [folder / "answers"]


def test_shares_are_means_over_the_sentences_that_were_answered(tmp_path):
    shares, rescoring = mass_tables(stored(tmp_path, HELD), [1, 2], BOOTSTRAP).values()
    expected = {"sentences": 2, "left_out": 1, "constraint_mass": 0.3, "share": 0.3}
    expected |= {"exact_share": 0.6, "exact_share_low": 0.2, "exact_share_high": 1}
    assert {k: row(shares, beam=2)[k] for k in expected} == pytest.approx(expected)
    expected = {
        "top1_missed": 0.25,
        "missed": 0.3,
        "top1_gap": math.log(2) / 2,
        "top1_changes": 0.5,
    }
    assert {k: row(rescoring, beam=2)[k] for k in expected} == pytest.approx(expected)
    assert "gives 30.0% of its" in exact.mass_sentence(shares)
    assert "25.0% at beam 1 and 60.0% at beam 2" in exact.mass_sentence(shares)
    assert "another hypothesis first in 50.0%" in exact.rescoring_sentence(rescoring)
    assert "2 sentences, 1 left out" in to_markdown(exact.mass_display(shares, ""))


def test_the_rows_of_several_dats_name_their_system(tmp_path):
    tables = mass_tables(stored(tmp_path, HELD), [1, 2], BOOTSTRAP).values()
    for display, rows in zip((exact.mass_display, exact.rescoring_display), tables, strict=True):
        both = pd.concat([rows.assign(system=name) for name in ("small", "big")])
        groups = display(both, "").groups
        assert [(title.split()[0], len(own)) for title, own in groups] == [("small", 2), ("big", 2)]


def test_an_unproved_search_leaves_a_range(tmp_path):
    errors = error_table(stored(tmp_path, SEARCHED), sets(tmp_path), [1, 5], BOOTSTRAP)
    expected = {"sentences": 4, "left_out": 1, "proved": 0.5, "prefixes": 60, "missed": 0.25}
    expected |= {"missed_at_most": 0.5, "gap": math.log(4) / 4, "length": 12 / 16}
    expected |= {"optimum_length": 10 / 16, "bleu": 100 * math.exp(1 - 16 / 12)}
    assert {k: row(errors, beam=5)[k] for k in expected} == pytest.approx(expected)
    said = exact.errors_sentence(errors)
    assert "50% to 75% at beam 1 and 25% to 50% at beam 5; the optimum is proved on 50%" in said
    assert "are shorter than the references, at 62%" in said
    missed, length = draw(
        drawing("exact", "errors"), {"search_errors": errors}, [], Plots(dpi=50), False
    ).axes
    assert [line.get_ydata().tolist() for line in missed.lines] == [[75, 50], [50, 25]]
    assert [line.get_ydata().tolist() for line in length.lines] == [[0.625] * 2, [0.875, 0.75]]


def test_a_set_without_any_answer_is_still_reported(tmp_path):
    shares, rescoring = mass_tables(
        stored(tmp_path, answers("lexmap", None)), [1], BOOTSTRAP
    ).values()
    errors = error_table(stored(tmp_path, answers("dat", None)), sets(tmp_path), [1], BOOTSTRAP)
    for write, show, table in [
        (exact.mass_sentence, exact.mass_display, shares),
        (exact.rescoring_sentence, exact.rescoring_display, rescoring),
        (exact.errors_sentence, exact.errors_display, errors),
    ]:
        assert "No sentence could be answered" in write(table)
        assert "0 sentences, 1 left out" in to_markdown(show(table, ""))
    tables = {"exact_mass": shares, "rescoring": rescoring, "search_errors": errors}
    for name in ("exact", "errors"):
        assert (
            len(
                draw(
                    drawing("exact", name), tables, [tmp_path / "f.png"], Plots(dpi=50), False
                ).axes
            )
            == 2
        )


def test_answers_are_read_as_they_were_written(tmp_path):
    path = tmp_path / "answers.jsonl"
    for kind, written in ((BeamMass, HELD), (Searched, SEARCHED)):
        write_jsonl(path, map(asdict, written))
        assert list(read_answers([path], kind)) == [written]
    with pytest.raises(LexmapError, match=r"answers\.jsonl, line 1: not an exact answer"):
        list(read_answers([path], BeamMass))


def test_what_runs_a_model_is_off_until_it_is_named():
    assert Keys().exact_mass is Keys().search_errors is None
    assert Keys.parse({"exact_mass": {"beams": [5, 1, 5]}}).exact_mass.beams == [1, 5]
    with pytest.raises(LexmapError, match=r"search_errors\.budget: input should be greater than 0"):
        Keys.parse({"search_errors": {"budget": 0}})
