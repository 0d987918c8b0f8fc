"""Mistakes against the share of cases that go to a person."""

from collections.abc import Sequence

import numpy as np

from reportgen.report.figures.chart import Axis, Chart, round_up
from reportgen.report.figures.curves import draw_lines, name_lines
from reportgen.report.figures.style import ACCENT, pens
from reportgen.report.policies import threshold_text
from reportgen.report.review_path import ReviewPath
from reportgen.results.numbers import Numbers
from reportgen.wording import percent


def review_figure(
    path: ReviewPath, label: str, levels: Sequence[str], numbers: Numbers, width: float, height: float
) -> Chart:
    counts, x, at = path.counts, path.reviewed, path.chosen
    series = (
        {"wrong answers": counts.fn}
        if path.is_top
        else {"all mistakes": counts.fn + counts.fp, "misses": counts.fn, "false alarms": counts.fp}
    )
    lines = [(x, own / counts.total) for own in series.values()]
    mistakes, across = lines[0][1], min(round_up(max(3 * x[at], 1e-3)), 1) if x[at] else 1
    y = Axis.share("Mistakes: share of all cases", 0, 1.12 * float(np.max(mistakes)) or 0.01)
    chart = Chart(width, height, Axis.share("Share of all cases that go to a person", 0, across), y)
    ink = pens(len(lines))
    drawn = draw_lines(chart, lines, ink)
    chart.dots(x[at], mistakes[at], ACCENT, 9)
    outcome = f"{numbers.spoken('review_rate', x[at])} reviewed, {percent(mistakes[at])} wrong"
    chart.callout(x[at], mistakes[at], [f"{label}: {threshold_text(path.cutoffs[at], levels)}", outcome])
    name_lines(chart, drawn, list(series), ink)
    return chart
