import pytest

from lexmap.study.config.analysis import Plots
from lexmap.study.report.panels import legend, line_key, one_panel_each
from lexmap.study.report.style import styled


def laid_out(names):
    with styled(Plots()):
        figure, (axes,) = one_panel_each(Plots(), 1)
        legend(figure, [line_key(name) for name in names])
        figure.draw_without_rendering()
        (made,) = figure.legends
        return figure.bbox, made.get_window_extent(), axes.get_window_extent()


@pytest.mark.parametrize("count", [4, 30])
def test_many_long_names_fit_and_leave_the_panel_its_room(count):
    page, keys, panel = laid_out([f"a-model-with-glancing-{i}" for i in range(count)])
    assert page.x0 <= keys.x0 and keys.x1 <= page.x1 and panel.y1 <= keys.y0
    assert panel.height > 0.85 * laid_out(["gbs"])[2].height
