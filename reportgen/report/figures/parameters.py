"""What a parameter does."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.figures.chart import Axis, Chart, drawing_power, log_axis, tick_format
from reportgen.report.figures.curves import draw_lines, name_lines
from reportgen.report.figures.roc import roc_chart, zoom_window
from reportgen.report.figures.style import ACCENT, GUIDE, INK, ORANGE, SMALL, Pen, pens, ramp
from reportgen.report.figures.typeface import fitted
from reportgen.report.tracks import setting_track
from reportgen.report.words import class_nouns, winner_word
from reportgen.results.effects import Effect
from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import Setting
from reportgen.stats.metrics import is_share, metric_label
from reportgen.values import is_number, value_key
from reportgen.wording import sentence_case, shortened

_MOST_CURVES = 5
MOST_COLOURED = 100


def family_figure(evaluation: Evaluation, effect: Effect, width: float, height: float) -> Chart:
    settings = _spread_out(effect.settings, evaluation.winner, _MOST_CURVES)
    tracks = [setting_track(evaluation, setting, _value(evaluation, effect, setting)) for setting in settings]
    lead, point = settings.index(evaluation.winner), evaluation.winner.point
    window = zoom_window([tracks[lead]], point)
    chart, ink = roc_chart(class_nouns(evaluation), width, height, *window), pens(len(tracks), lead)
    chart.line([0, 1], [0, 1], GUIDE, weight=0.3)
    drawn = draw_lines(chart, [(track.counts.fpr, track.counts.tpr) for track in tracks], ink)
    chart.dots(point.counts.fpr, point.counts.tpr, ACCENT, 7)
    name_lines(chart, drawn, [track.name for track in tracks], ink)
    return chart


def coloured_figure(evaluation: Evaluation, effect: Effect, width: float, height: float) -> Chart:
    """Every setting's curve, in a colour for its value. A few, from the lowest value to the highest, are named."""
    winner, name = evaluation.winner, evaluation.names.parameter(effect.name)
    settings = _spread_out(effect.settings, winner, MOST_COLOURED)
    keys = {setting: value_key(setting.id.params[effect.name]) for setting in settings}
    best = {key: next(own for own in settings if keys[own] == key) for key in keys.values()} | {keys[winner]: winner}
    colours = dict(zip(best, ramp(len(best)), strict=True))
    named = _spread_out(list(best.values()), winner, _MOST_CURVES)
    tracks = {setting: setting_track(evaluation, setting) for setting in settings}
    across, down = np.max([zoom_window([tracks[own]], own.point) for own in named], axis=0)  # all are in view
    chart = roc_chart(class_nouns(evaluation), width, height, across, down)
    chart.line([0, 1], [0, 1], GUIDE, weight=0.3)
    for setting, track in tracks.items():
        chart.line(track.counts.fpr, track.counts.tpr, Pen(colours[keys[setting]], 0.35), order=2, weight=0.1)
    ink = [Pen(colours[keys[setting]], 2.2 if setting is winner else 1.3) for setting in named]
    drawn = draw_lines(chart, [(tracks[own].counts.fpr, tracks[own].counts.tpr) for own in named], ink)
    chart.dots(winner.point.counts.fpr, winner.point.counts.tpr, INK, 7)
    name_lines(chart, drawn, [f"{shortened(name, 30)}={_value(evaluation, effect, own)}" for own in named], ink)
    return chart


def _spread_out(settings: Sequence[Setting], winner: Setting, most: int) -> list[Setting]:
    """Evenly from the first to the last, with the winner in place of its nearest."""
    spread = np.linspace(0, len(settings) - 1, min(len(settings), most)).round().astype(int)
    spread[abs(spread - settings.index(winner)).argmin()] = settings.index(winner)
    return [settings[at] for at in spread]


def _value(evaluation: Evaluation, effect: Effect, setting: Setting) -> str:
    return evaluation.names.value(effect.name, setting.id.params[effect.name])


def objective_figure(evaluation: Evaluation, effect: Effect, by: str, sign: int, width: float, height: float) -> Chart:
    heights = np.array([setting.performance.mean(by) for setting in effect.settings], float)
    finite = heights[np.isfinite(heights)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0, 1)
    pad = max((high - low) / 6, abs(high) / 200)
    title = f"{sentence_case(metric_label(by))} ({'higher' if sign > 0 else 'lower'} is better)"
    y = (Axis.share if is_share(by) else Axis.linear)(title, low - pad, high + pad)
    x, places, unit = _value_axis(evaluation, effect)
    chart, best = Chart(width, height, x, y), effect.settings.index(evaluation.winner)
    if effect.trend:
        chart.line(effect.trend.x / unit, sign * effect.trend.y, Pen(ORANGE, 1.6), weight=2)
    elif effect.is_held and is_number(effect.settings[0].id.params[effect.name]):
        chart.line(places, heights, Pen(ACCENT, 1.2), weight=2)
    unmet = np.array([bool(setting.shortfall) for setting in effect.settings])
    size = 5 if len(heights) < 30 else 3.5
    chart.dots(places[~unmet], heights[~unmet], ACCENT, size)
    chart.dots(places[unmet], heights[unmet], ACCENT, size, hollow=True)
    if np.isfinite(heights[best]):
        chart.dots(places[best], heights[best], ACCENT, 9, hollow=bool(unmet[best]))
        label = winner_word(evaluation).replace(" setting", "")
        chart.callout(places[best], heights[best], [f"{label}: {_value(evaluation, effect, evaluation.winner)}"])
    return chart


def _value_axis(evaluation: Evaluation, effect: Effect) -> tuple[Axis, Floats, float]:
    """With each setting's place, and the unit of those. A grid's few values are spaced evenly; numbers go to scale."""
    name, values = evaluation.names.parameter(effect.name), [own.id.params[effect.name] for own in effect.settings]
    texts = [_value(evaluation, effect, setting) for setting in effect.settings]
    if not all(map(is_number, values)) or not (effect.trend or len(set(texts)) > 12):
        places = {text: float(at) for at, text in enumerate(dict.fromkeys(texts))}
        every, room = math.ceil(len(places) / 12), max(195 / len(places), 34)
        ticks = [(at, fitted(text, SMALL, room)) for text, at in places.items()][::every]
        if len({text for _, text in ticks}) < len(ticks):  # cut short they would be alike, so fewer are written whole
            ticks = [(at, text) for text, at in places.items()][::every]
        return Axis(name, -0.5, len(places) - 0.5, ticks), np.array([places[text] for text in texts]), 1
    numbers = np.array(values, float)
    if effect.scale == "log":
        return log_axis(f"{name} (log scale)", powers := np.log10(numbers)), powers, 1
    power = drawing_power(numbers)
    numbers /= 10.0**power
    pad = (numbers[-1] - numbers[0]) / 25
    return Axis.linear(name, numbers[0] - pad, numbers[-1] + pad, tick_format(power)), numbers, 10.0**power
