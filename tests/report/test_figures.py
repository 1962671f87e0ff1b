from dataclasses import replace

import matplotlib
import pandas as pd
import pytest
from analysis.cases import drawing
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.text import Text
from report.saved import HOSTILE, graph

from lexmap.study.analyses.graph.figure import shown_vertices
from lexmap.study.analyses.graph.table import graph_tables
from lexmap.study.config.analysis import Plots
from lexmap.study.report.figures import draw

pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "error::matplotlib.MatplotlibDeprecationWarning"
)

PLOTS = Plots(dpi=50)
SPEED_FIGURE, GRAPH_FIGURE = drawing("speed", "speed"), drawing("graph", "graph", "a_set")
SPEED = pd.DataFrame(
    {
        "test_set": "test",
        "system": ["gbs", "gbs", "lexmap", "lexmap"],
        "beam": [10, 5, 5, 10],
        "sentences": 3,
        "seconds_per_sentence": [0.4, 0.1, 0.02, 0.03],
        "low": 0.01,
        "high": 0.5,
    }
)


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def tables_of(one_graph):
    names = ("graphs", "graph_words", "graph_links")
    return dict(zip(names, graph_tables({"a_set": one_graph}), strict=True))


@pytest.fixture
def bundled_fonts(monkeypatch):
    """A machine that has only matplotlib's own fonts, none of which has Chinese."""
    manager = font_manager.fontManager
    own = [font for font in manager.ttflist if font.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(manager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", list)


def test_a_figure_draws_its_table_and_says_if_it_is_synthetic():
    figure = draw(SPEED_FIGURE, {"speed": SPEED}, [], PLOTS, synthetic=True)
    lines = [line.get_xydata().tolist() for line in figure.axes[0].lines]
    assert lines == [[[5, 100], [10, 400]], [[5, 20], [10, 30]]]
    assert any("Synthetic data" in text for text in texts(figure))
    real = draw(SPEED_FIGURE, {"speed": SPEED}, [], PLOTS, synthetic=False)
    assert not any("Synthetic" in text for text in texts(real))


def test_a_figure_says_how_many_sentences_failed():
    tables = {"speed": SPEED.assign(failed=[2, 1, 0, 0])}
    figure = draw(replace(SPEED_FIGURE, table="speed"), tables, [], PLOTS, synthetic=False)
    note = " ".join(figure.get_supxlabel().split())
    assert note == "Sentences that failed to decode, and count as empty: up to 2 for GBS on test."


def test_figure_1_marks_the_oracle_and_keeps_it_off_the_shared_scale():
    bleu = {"top1": 30, "consensus": 31, "oracle": 50}
    rows = [("test", "gbs", 5, selection, value) for selection, value in bleu.items()]
    sweep = pd.DataFrame(rows, columns=["test_set", "system", "beam", "selection", "bleu"])
    sweep["sentences"] = 3
    top, consensus, oracle = draw(
        drawing("sweep", "reranking"), {"sweep": sweep}, [], PLOTS, False
    ).axes
    assert [axes.lines[0].get_ydata()[0] for axes in (top, consensus, oracle)] == [30, 31, 50]
    assert top.get_ylim() == consensus.get_ylim() == (29.75, 31.25)
    assert "upper bound" in oracle.get_title()


@pytest.mark.parametrize("seeds", [{}, {"bleu_std": 0.5}])
def test_figure_1_shows_its_intervals_whole(seeds):
    curve = {"beam": [5, 10], "bleu": [30, 31], "low": [27, 28], "high": [34, 35], "sentences": 3}
    sweep = pd.DataFrame(curve | {"test_set": "t", "system": "gbs", "selection": "top1"} | seeds)
    (axes,) = draw(drawing("sweep", "reranking"), {"sweep": sweep}, [], PLOTS, False).axes
    drawn = {tuple(point) for path in axes.collections[-1].get_paths() for point in path.vertices}
    assert drawn == {(5, 27), (5, 34), (10, 28), (10, 35)}
    assert axes.get_ylim()[0] < 27 and axes.get_ylim()[1] > 35


def test_files_are_repeatable_and_ignore_the_users_style(tmp_path):
    first, second = ([tmp_path / f"{name}.png", tmp_path / f"{name}.pdf"] for name in "ab")
    draw(SPEED_FIGURE, {"speed": SPEED}, first, PLOTS, False)
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        draw(SPEED_FIGURE, {"speed": SPEED}, second, PLOTS, False)
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]
    assert b"/Type3" not in first[1].read_bytes()


def test_dollar_signs_are_not_mathematics(tmp_path):
    tables = tables_of(graph(["a", "$\\bad$"]))
    figure = draw(GRAPH_FIGURE, tables, [tmp_path / "g.png"], PLOTS, False)
    assert {"▁$\\bad$", "▁$x_$"} <= set(texts(figure))
    assert HOSTILE in figure.axes[0].get_title("left")


def test_without_a_chinese_font_there_are_code_points_and_no_boxes(bundled_fonts, tmp_path):
    tables = tables_of(graph(["a", "狗\t"], source="一只狗"))
    figure = draw(GRAPH_FIGURE, tables, [tmp_path / "g.png", tmp_path / "g.pdf"], PLOTS, False)
    assert "▁<U+72D7><U+0009>" in texts(figure)
    assert not any("狗" in text for text in texts(figure))


def test_a_newly_installed_font_with_chinese_is_found(bundled_fonts, monkeypatch, tmp_path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0)), pen.lineTo((900, 0)), pen.lineTo((0, 700)), pen.closePath()
    glyph, font = pen.glyph(), FontBuilder(1000)
    font.setupGlyphOrder([".notdef", "dog"])
    font.setupCharacterMap({ord("狗"): "dog"})
    font.setupGlyf({".notdef": glyph, "dog": glyph})
    font.setupHorizontalMetrics({".notdef": (1000, 0), "dog": (1000, 0)})
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "One Dog", "styleName": "Regular", "psName": "OneDog"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "dog.ttf")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(tmp_path / "dog.ttf")])
    tables = tables_of(graph(["a", "狗"], source="狗"))
    figure = draw(GRAPH_FIGURE, tables, [tmp_path / "g.pdf"], PLOTS, False)
    assert "▁狗" in texts(figure)
    assert b"OneDog" in (tmp_path / "g.pdf").read_bytes()


def test_a_large_graph_keeps_its_path_and_its_likeliest_vertices():
    words = pd.DataFrame(
        {"vertex": range(5), "on_path": [1, 0, 1, 0, 1], "reach": [1, 0.2, 0.01, 0.7, 1]}
    )
    assert shown_vertices(words, 1) == [0, 2, 4]
    assert shown_vertices(words, 4) == [0, 2, 3, 4]


def test_a_set_without_a_graph_gets_a_figure_that_says_so(tmp_path):
    figure = draw(GRAPH_FIGURE, tables_of(None), [tmp_path / "g.png"], PLOTS, False)
    assert texts(figure) == ["No sentence of a_set has a graph to show."]


def test_with_several_seeds_the_band_is_their_spread():
    seeds = SPEED.assign(seconds_per_sentence_std=0.01, system=["a", "a", "b", "b"])
    axes = draw(SPEED_FIGURE, {"speed": seeds}, [], PLOTS, synthetic=False).axes[0]
    corners = {tuple(corner) for corner in axes.collections[0].get_paths()[0].vertices.round(6)}
    assert corners == {(5, 90), (5, 110), (10, 390), (10, 410)}
    assert axes.lines[0].get_color() != axes.lines[1].get_color()
