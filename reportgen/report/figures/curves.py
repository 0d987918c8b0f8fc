"""What every chart of labelled curves does alike."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.figures.chart import Chart
from reportgen.report.figures.style import Pen
from reportgen.report.tracks import Track


def draw_lines(chart: Chart, lines: Sequence[tuple[Floats, Floats]], pens: Sequence[Pen]) -> list[Floats]:
    """The thickest line goes on top."""
    return [
        chart.line(x, y, pen, order=3 + pen.width / 10, weight=1 + pen.width)
        for (x, y), pen in zip(lines, pens, strict=True)
    ]


def name_lines(chart: Chart, drawn: Sequence[Floats], names: Sequence[str], pens: Sequence[Pen]) -> None:
    for line, name, pen in zip(drawn, names, pens, strict=True):
        if name:
            chart.name(line, name, pen.colour, drawn, bold=pen.width > 2)


def write_marks(
    chart: Chart, track: Track, x: Floats, y: Floats, pen: Pen, count: int, clear_of: Sequence[Floats] = ()
) -> None:
    """Writes thresholds along a curve, but not where they could be taken for those of a line in `clear_of`."""
    points = chart.to_points(x, y)
    inside = ((points >= 0) & (points <= chart.room.size)).all(axis=1)
    progress = np.append(0, np.nan_to_num(np.hypot(*np.diff(points, axis=0).T)).cumsum())
    crowd = np.concatenate([np.empty((0, 2)), *(chart.room.along(line, 3) for line in clear_of)])
    for at in track.round_marks(np.where(inside, progress, np.nan), count):
        alone = np.hypot(*(crowd - points[at]).T).min(initial=np.inf) > 6
        if alone and chart.tag(x[at], y[at], track.text(at), pen.colour, most=12 if clear_of else 40):
            chart.dots(x[at], y[at], pen.colour, 3 + pen.width / 2)
