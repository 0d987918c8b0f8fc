"""Counts and rates against the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.figures.chart import Axis, Chart, drawing_power, tick_format
from reportgen.report.figures.curves import draw_lines, name_lines
from reportgen.report.figures.style import INK, Pen, pens
from reportgen.report.tracks import Track


@dataclass(frozen=True, eq=False)
class ScoreScale:
    """Where each of a track's thresholds goes on an axis: to scale, unless that would bunch them up."""

    axis: Axis
    places: Floats

    @classmethod
    def of(cls, track: Track, title: str) -> Self:
        power, counts = drawing_power(track.marks), track.counts
        marks = np.where(np.isfinite(track.marks), track.marks / 10.0**power, np.nan)
        low, high = float(np.nanmin(marks)), float(np.nanmax(marks))
        share = (counts.tpr + counts.fpr) / 2
        bulk = marks[np.isfinite(marks) & (abs(share - 0.5) < 0.45)]
        if track.words:
            return cls(Axis(title, low - 0.5, high + 0.5, sorted(track.words.items())), marks)
        if len(bulk) < 3 or np.ptp(bulk / 2) > 0.2 * (high / 2 - low / 2) > 1e-5 * abs(high):
            return cls(Axis.linear(title, low, high, tick_format(power, "{:.8g}")), marks)
        places = np.where(np.isfinite(marks), 1 - share if bulk[0] > bulk[-1] else share, np.nan)
        ticks = sorted((places[at], track.text(at)) for at in track.round_marks(share, 5))
        return cls(Axis(f"{title} (spaced by rank)", 0, 1, ticks), places)


def against_threshold(
    track: Track, y: Axis, series: Sequence[tuple[str, Floats]], width: float, height: float
) -> Chart:
    scale = ScoreScale.of(track, "Threshold")
    chart = Chart(width, height, scale.axis, y)
    ink = pens(len(series), lead=None)
    drawn = draw_lines(chart, [(scale.places, values) for _, values in series], ink)
    mark_threshold(chart, track, scale)
    name_lines(chart, drawn, [name for name, _ in series], ink)
    return chart


def mark_threshold(chart: Chart, track: Track, scale: ScoreScale) -> None:
    if np.isfinite(at := scale.places[track.chosen]):
        line = chart.line([at, at], [chart.y.low, chart.y.high], Pen(INK, 0.8), weight=2)
        chart.name(line, track.text(track.chosen), INK, bold=True)
