"""Quality against price."""

from collections.abc import Sequence

import numpy as np

from reportgen.report.figures.chart import Axis, Chart, log_axis
from reportgen.report.figures.style import ACCENT, GUIDE, INK, MUTED, Pen
from reportgen.report.words import curve_label, point_label
from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import Setting
from reportgen.stats.metrics import is_share, metric_label
from reportgen.wording import sentence_case

_MOST_NAMED = 10


def frontier_figure(
    evaluation: Evaluation,
    name: str,
    settings: Sequence[Setting],
    frontier: Sequence[Setting],
    width: float,
    height: float,
) -> Chart:
    objective, winner = evaluation.objective, evaluation.winner
    x, y = np.array([(own.number(name), own.performance.mean(objective.by)) for own in settings], float).T
    if x.min() > 0 and x.max() > 30 * x.min():
        across = log_axis(f"{name} (log scale)", np.sort(x := np.log10(x)))
    else:
        across = Axis.linear(name, x.min() - np.ptp(x) / 12, x.max() + np.ptp(x) / 12)
    title = f"{sentence_case(metric_label(objective.by))} ({'higher' if objective.sign > 0 else 'lower'} is better)"
    down = (Axis.share if is_share(objective.by) else Axis.linear)(
        title, y.min() - np.ptp(y) / 6, y.max() + np.ptp(y) / 6
    )
    chart, places = Chart(width, height, across, down), {setting: at for at, setting in enumerate(settings)}
    on = [places[setting] for setting in frontier]
    chart.line(x[on].repeat(2)[1:], y[on].repeat(2)[:-1], Pen(ACCENT, 1.2), weight=2)
    limit = None
    if objective.prefer and objective.prefer.within and not winner.shortfall:
        level = (evaluation.best.performance.mean(objective.by) or 0) - objective.sign * objective.prefer.within
        limit = chart.line([across.low, across.high], [level, level], GUIDE)
    unmet = np.array([bool(setting.shortfall) for setting in settings])
    chart.dots(x[~unmet], y[~unmet], MUTED, 4)
    chart.dots(x[unmet], y[unmet], MUTED, 4, hollow=True)
    chart.dots(x[on], y[on], ACCENT, 6)
    if (at := places.get(winner)) is not None:
        chart.dots(x[at], y[at], ACCENT, 10, hollow=bool(winner.shortfall))
        label = f"{point_label(evaluation, evaluation.decision.new)}: {curve_label(evaluation, winner.id, 36)}"
        chart.callout(x[at], y[at], [label])
    for setting in [own for own in frontier if own is not winner][-_MOST_NAMED:]:
        chart.callout(
            x[places[setting]], y[places[setting]], [curve_label(evaluation, setting.id, 30)], INK, bold=False
        )
    if limit is not None:
        chart.name(limit, "close enough to the best", MUTED)
    return chart
