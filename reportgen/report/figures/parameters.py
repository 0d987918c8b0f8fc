"""What a parameter does."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.figures.chart import Axis, Chart, drawing_power, tick_format
from reportgen.report.figures.curves import draw_lines, name_lines
from reportgen.report.figures.roc import roc_chart, zoom_window
from reportgen.report.figures.style import ACCENT, GUIDE, SMALL, Pen, pens
from reportgen.report.figures.typeface import fitted
from reportgen.report.tracks import setting_track
from reportgen.report.words import class_nouns
from reportgen.results.evaluation import Effect, Evaluation
from reportgen.stats.metrics import METRIC, metric_label
from reportgen.values import Value, is_number
from reportgen.wording import sentence_case, shortened

_MOST_CURVES = 5


def family_figure(evaluation: Evaluation, effect: Effect, width: float, height: float) -> Chart:
    winner, count = effect.settings.index(evaluation.winner), len(effect.settings)
    spread = np.linspace(0, count - 1, min(count, _MOST_CURVES)).round().astype(int)
    spread[abs(spread - winner).argmin()] = winner
    settings = [effect.settings[at] for at in spread]
    tracks = [
        setting_track(evaluation, setting, shortened(str(setting.id.params[effect.name]), 22)) for setting in settings
    ]
    lead, point = settings.index(evaluation.winner), evaluation.winner.point
    window = zoom_window([tracks[lead]], point)
    chart, ink = roc_chart(class_nouns(evaluation), width, height, *window), pens(len(tracks), lead)
    chart.line([0, 1], [0, 1], GUIDE, weight=0.3)
    drawn = draw_lines(chart, [(track.counts.fpr, track.counts.tpr) for track in tracks], ink)
    chart.dots(point.counts.fpr, point.counts.tpr, ACCENT, 7)
    name_lines(chart, drawn, [track.name for track in tracks], ink)
    return chart


def objective_figure(evaluation: Evaluation, effect: Effect, width: float, height: float) -> Chart:
    by, values = evaluation.objective.by, [setting.id.params[effect.name] for setting in effect.settings]
    heights = np.array([setting.performance.mean(by) for setting in effect.settings], float)
    low, high = float(np.nanmin(heights, initial=np.inf)), float(np.nanmax(heights, initial=-np.inf))
    low, high = (low, high) if low <= high else (0, 1)
    pad, is_share = max((high - low) / 6, abs(high) / 200), by in METRIC and METRIC[by].unit == "share"
    title = f"{sentence_case(metric_label(by))} ({'higher' if evaluation.objective.sign > 0 else 'lower'} is better)"
    y = (Axis.share if is_share else Axis.linear)(title, low - pad, high + pad)
    x, places = _value_axis(effect.name, values)
    chart, best = Chart(width, height, x, y), effect.settings.index(evaluation.winner)
    if effect.is_held and is_number(values[0]):
        chart.line(places, heights, Pen(ACCENT, 1.2), weight=2)
    unmet = np.array([bool(setting.shortfall) for setting in effect.settings])
    size = 5 if len(values) < 30 else 3
    chart.dots(places[~unmet], heights[~unmet], ACCENT, size)
    chart.dots(places[unmet], heights[unmet], ACCENT, size, hollow=True)
    if np.isfinite(heights[best]):
        chart.dots(places[best], heights[best], ACCENT, 9)
        label = "best" if evaluation.winner is evaluation.ranked[0] else "best allowed"
        chart.callout(places[best], heights[best], [f"{label}: {shortened(str(values[best]), 22)}"])
    return chart


def _value_axis(name: str, values: Sequence[Value]) -> tuple[Axis, Floats]:
    """A few values are spaced evenly, as grids are. Many numbers go to scale, or by their logarithm."""
    if len(values) > 12 and all(map(is_number, values)):
        numbers = np.array(values, float)
        if numbers[0] > 0 and numbers[-1] / 200 > numbers[0]:
            powers = np.log10(numbers)
            ticks = [(power, f"{10.0**power:g}") for power in range(math.ceil(powers[0]), math.floor(powers[-1]) + 1)]
            return Axis(name, powers[0] - 0.2, powers[-1] + 0.2, ticks), powers
        unit = drawing_power(numbers)
        numbers /= 10.0**unit
        pad = (numbers[-1] - numbers[0]) / 25
        return Axis.linear(name, numbers[0] - pad, numbers[-1] + pad, tick_format(unit)), numbers
    every, room = math.ceil(len(values) / 12), max(165 / len(values), 34)
    ticks_at = [(float(at), fitted(str(value), SMALL, room)) for at, value in enumerate(values)][::every]
    return Axis(name, -0.5, len(values) - 0.5, ticks_at), np.arange(len(values), dtype=float)
