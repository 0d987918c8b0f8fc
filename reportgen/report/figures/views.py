"""Precision against recall, score distributions, calibration and net benefit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.figures.chart import Axis, Chart
from reportgen.report.figures.curves import draw_lines, name_lines, write_marks
from reportgen.report.figures.style import ACCENT, GUIDE, LEAD, MUTED, ORANGE, Pen, pens
from reportgen.report.figures.thresholds import ScoreScale, mark_threshold
from reportgen.report.tracks import Track
from reportgen.report.words import Nouns
from reportgen.stats.calibration import Calibration
from reportgen.stats.metrics import METRIC, MetricParams

_BINS = 24


def precision_figure(tracks: Sequence[Track], metric_params: MetricParams, width: float, height: float) -> Chart:
    chart, ink, lead = Chart(width, height, Axis.share("Recall"), Axis.share("Precision")), pens(len(tracks)), tracks[0]
    lines = [(track.counts.tpr, METRIC["precision"].of(track.counts, metric_params)) for track in tracks]
    recall, precision = lines[0]
    chance = chart.line([0, 1], [precision[-1]] * 2, GUIDE, weight=0.5)
    drawn = draw_lines(chart, lines, ink)
    if np.isfinite(lead.marks[lead.chosen] + precision[lead.chosen]):
        chart.dots(recall[lead.chosen], precision[lead.chosen], ACCENT, 8)
        chart.callout(recall[lead.chosen], precision[lead.chosen], [lead.text(lead.chosen)])
    write_marks(chart, lead, recall, precision, LEAD, 5)
    name_lines(chart, drawn, [track.name for track in tracks], ink)
    chart.name(chance, "coin flip", MUTED, drawn)
    return chart


def distributions_figure(track: Track, nouns: Nouns, levels: Sequence[str], width: float, height: float) -> Chart:
    scale, counts = ScoreScale.of(track, "Score"), track.counts
    known = np.isfinite(scale.places).nonzero()[0]
    known = known[scale.places[known].argsort()]
    edges: Floats = np.linspace(scale.axis.low, scale.axis.high, min(_BINS, len(known) - 1) + 1)
    if levels:  # a bar for each, and the thresholds between them
        edges = np.arange(len(levels) + 1) + 0.5
        scale = replace(scale, axis=Axis("Score", edges[0], edges[-1], list(enumerate(levels, 1))))
    heights = []
    for rates in (counts.tpr, counts.fpr):
        ends = (1, 0) if known[0] > known[-1] else (0, 1)
        flagged = np.interp(edges, scale.places[known], rates[known], *(ends if levels else ()))
        flagged[[0, -1]] = ends  # the end bins take what lies beyond
        heights.append(abs(np.diff(flagged)))
    chart = Chart(width, height, scale.axis, Axis.share("Share of the class", 0, 1.2 * float(np.max(heights)), most=4))
    ink, x = [Pen(ACCENT, 1.3), Pen(ORANGE, 1.1, (4, 1.5))], edges.repeat(2)[1:-1]
    for height, pen in zip(heights, ink, strict=True):
        chart.area(x, 0, height.repeat(2), pen.colour, alpha=0.14)
    drawn = draw_lines(chart, [(x, height.repeat(2)) for height in heights], ink)
    mark_threshold(chart, track, scale)
    name_lines(chart, drawn, [nouns.positive, nouns.negative], ink)
    return chart


def calibration_figure(calibration: Calibration, track: Track, nouns: Nouns, width: float, height: float) -> Chart:
    top = min(1.15 * float(max(calibration.predicted.max(), calibration.observed.max())), 1)
    x = Axis.linear("Mean score", 0, top)
    chart = Chart(width, height, x, Axis.share(f"Share that are {nouns.positive}", 0, top))
    diagonal = chart.line([0, top], [0, top], GUIDE)
    line = chart.line(calibration.predicted, calibration.observed, Pen(ACCENT, 1.5), weight=2)
    chart.dots(calibration.predicted, calibration.observed, ACCENT, 5)
    mark_threshold(chart, track, ScoreScale(x, track.marks))
    chart.name(diagonal, "as promised", MUTED, [line])
    return chart


def net_benefit_figure(track: Track, metric_params: MetricParams, width: float, height: float) -> Chart:
    counts = metric_params.at_prevalence(track.counts)
    share, cuts = counts.positives / counts.total, np.where(track.marks < 1, track.marks, np.nan)
    benefit = 100 * (counts.tp - counts.fp * cuts / (1 - cuts)) / counts.total
    x = Axis.linear("Threshold", 0, min(1.05 * float(np.nanmax(cuts, initial=0.01)), 1))
    chart = Chart(width, height, x, Axis.linear("Net catches per 100 cases", -25 * share, 110 * share))
    even = np.linspace(0, min(2 * share, (1 + share) / 2), 40)
    lines = [
        (cuts, benefit),
        (even, 100 * (share - (1 - share) * even / (1 - even))),
        (np.array([0, x.high]), np.zeros(2)),
    ]
    ink = pens(3)
    drawn = draw_lines(chart, lines, ink)
    mark_threshold(chart, track, ScoreScale(x, track.marks))
    name_lines(chart, drawn, ["the model", "flag all", "flag none"], ink)
    return chart
