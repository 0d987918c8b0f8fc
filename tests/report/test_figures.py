from itertools import combinations

import pytest
from awkward import AWKWARD
from matplotlib.backends.backend_agg import FigureCanvasAgg

import reportgen
from reportgen.report.figures.svg import drawing


def main_figure_texts(name):
    with drawing():
        figure = reportgen.evaluate(AWKWARD[name]()).figures()["roc"]
        renderer = FigureCanvasAgg(figure).get_renderer()
        return figure, [
            (text.get_text(), text.get_window_extent(renderer).padded(-1.5)) for text in figure.axes[0].texts
        ]


@pytest.mark.parametrize("name", AWKWARD)
def test_no_label_overlaps_another_or_leaves_the_figure(name):
    figure, texts = main_figure_texts(name)
    assert "coin flip" in dict(texts)
    assert [text for text, box in texts if not (figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1))] == []
    assert [(a, b) for (a, one), (b, other) in combinations(texts, 2) if one.overlaps(other)] == []


def test_leaders_are_named_and_thresholds_written_among_a_thousand_curves():
    words = [text for text, _ in main_figure_texts("thousand_settings")[1]]
    assert sum("depth=" in text and "lr=" in text for text in words) >= 5
    assert sum(text.startswith("0.") for text in words) >= 5


@pytest.mark.parametrize("name", ["nearly_perfect", "few_false_alarms"])
def test_a_busy_corner_is_enlarged(name):
    assert main_figure_texts(name)[0].axes[0].get_xlim()[1] <= 0.05
