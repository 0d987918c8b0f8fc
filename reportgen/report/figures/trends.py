"""A figure over time."""

from collections.abc import Sequence

import numpy as np

from reportgen.report.figures.chart import Axis, Chart, drawing_power, tick_format
from reportgen.report.figures.curves import name_lines
from reportgen.report.figures.style import ACCENT, ORANGE, Pen
from reportgen.results.history import Record
from reportgen.stats.intervals import Estimate

_DOTTED_UP_TO = 40


def trend_figure(
    records: Sequence[Record],
    estimates: Sequence[Estimate],
    in_use: Sequence[float | None],
    title: str,
    is_share: bool,
    width: float,
    height: float,
) -> Chart:
    values, lows, highs = np.array(estimates, float).T
    old, runs = np.array(in_use, float), np.arange(len(records), dtype=float)
    power = drawing_power(np.concatenate([values, lows, highs, old]))
    values, lows, highs, old = known = np.array([values, lows, highs, old]) / 10.0**power
    low, high = float(np.nanmin(known)), float(np.nanmax(known))
    pad = (high - low) / 8
    y = (
        Axis.share(title, max(low - pad, 0), min(high + pad, 1), most=4)
        if is_share
        else Axis.linear(title, low - pad, high + pad, tick_format(power), most=4)
    )
    ticks = [
        (float(at), records[at].day.rpartition(" to ")[2][:16]) for at in sorted({0, len(runs) // 2, len(runs) - 1})
    ]
    chart = Chart(width, height, Axis("One step for each run", -0.3, len(runs) - 0.7, ticks), y)
    has_interval = np.isfinite(lows + highs)
    chart.area(runs[has_interval], lows[has_interval], highs[has_interval], ACCENT, alpha=0.16)
    ink = [Pen(ACCENT, 1.5), Pen(ORANGE, 1.1, (4, 1.5))]
    drawn = [chart.line(runs, line, pen, weight=2) for line, pen in zip((values, old), ink, strict=True)]
    failed = np.array([not record.passed for record in records])
    if len(runs) <= _DOTTED_UP_TO:
        chart.dots(runs, old, ORANGE, 4, "s")
        chart.dots(runs[~failed], values[~failed], ACCENT, 5)
    chart.dots(runs[failed], values[failed], ACCENT, 5, hollow=True)
    if len(drawn[1]):
        name_lines(chart, drawn, ["that day’s best", "rule in use"], ink)
    return chart
