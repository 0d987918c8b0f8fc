"""The main figure: ROC curves with their parameter values and thresholds written on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.figures.chart import Axis, Chart, round_up
from reportgen.report.figures.curves import draw_lines, name_lines, write_marks
from reportgen.report.figures.style import (
    ACCENT,
    ALLOWED,
    ALLOWED_WITH_MARGIN,
    BACKGROUND,
    GREEN,
    GUIDE,
    HALF,
    INK,
    LEAD,
    MUTED,
    ORANGE,
    WASH,
    ZONE,
    Pen,
    pens,
)
from reportgen.report.policies import has_zone, review_text, threshold_text
from reportgen.report.tracks import Track
from reportgen.report.words import Nouns
from reportgen.results.numbers import Numbers
from reportgen.stats.counts import Counts
from reportgen.stats.intervals import ConfidenceBand
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.wording import sentence_case

FAINT_LINES = 40


@dataclass(frozen=True)
class Scene:
    """What a ROC chart shows. `point` belongs to the first of the `named` tracks."""

    named: Sequence[Track]
    family: Sequence[Counts]  # the other curves, drawn faintly
    point: Point
    label: str
    objective: Objective
    nouns: Nouns
    numbers: Numbers
    band: ConfidenceBand | None = None  # round the first track
    dots: Sequence[Counts] = ()  # a point for each named track
    levels: Sequence[str] = ()  # if the first's scores are ordered words

    @property
    def window(self) -> tuple[float, float]:
        return zoom_window(self.named, self.point)


def zoom_window(tracks: Sequence[Track], point: Point) -> tuple[float, float]:
    """The widest false alarm rate and miss rate in view: under 1 when the action is in a corner."""
    if point.kind in ("none", "all"):
        return 1, 1
    counts = point.counts
    chosen = [(track.counts.fpr[track.chosen], 1 - track.counts.tpr[track.chosen]) for track in tracks[:3]]
    own = _end_of_zone(counts).fpr if _has_zone(point) else counts.fpr, 1 - counts.tpr
    fpr, fnr = np.maximum(own, np.median(chosen, axis=0))
    across, down = round_up(max(3 * fpr, 5 / counts.negatives)), round_up(max(3 * fnr, 5 / counts.positives))
    if max(across, down) <= 0.2 or (point.kind == "top" and max(across, down) <= 0.5):
        return across, down
    return across if across <= 0.05 else 1, down if down <= 0.05 else 1


def roc_figure(scene: Scene, width: float, height: float) -> Chart:
    across, down = scene.window
    chart = roc_chart(scene.nouns, width, height, across, down)
    point, ink = scene.point.counts, pens(len(scene.named))
    _draw_family(chart, scene)
    _draw_allowed(chart, scene)
    if scene.band:
        x = np.linspace(0, 1, 150) ** 2 * across
        chart.area(x, *scene.band.at(x), ACCENT, alpha=0.16)
    diagonal = chart.line([0, 1], [0, 1], GUIDE, weight=0.5)
    lines = [(track.counts.fpr, track.counts.tpr) for track in scene.named]
    drawn = draw_lines(chart, lines, ink)
    if _is_nearest_the_corner(scene):
        chart.line([0, point.fpr], [1, point.tpr], Pen(INK, 0.8, (3, 2)), order=4, weight=2)
    for at, (track, (x, y), pen) in enumerate(zip(scene.named, lines, ink, strict=True)):
        if track.prefix:
            chart.dots(x, y, pen.colour, 4.5)
        elif scene.dots:
            chart.dots(scene.dots[at].fpr, scene.dots[at].tpr, pen.colour, 7)
    if _has_zone(scene.point):
        _draw_zone(chart, scene)
    chart.dots(point.fpr, point.tpr, ACCENT, 9)
    if (across, down) != (1, 1):
        _draw_overview(chart, scene)

    lead = scene.named[0]
    is_swept = lead.prefix and np.isfinite(lead.marks[lead.chosen])
    where = lead.text(lead.chosen) if is_swept else threshold_text(replace(scene.point, review=None), scene.levels)
    caught, false_alarms = scene.numbers.rounded("recall", point.tpr), scene.numbers.rounded("fpr", point.fpr)
    outcome = f"here: catches {caught}, false alarms {false_alarms}"
    chart.callout(point.fpr, point.tpr, [f"{scene.label}: {where}", outcome] if scene.label else [where])
    if _has_zone(scene.point):
        end = _end_of_zone(point)
        outcome = f"here: {scene.numbers.rounded('recall', end.tpr)} flagged or reviewed"
        chart.callout(end.fpr, end.tpr, [sentence_case(review_text(scene.point, scene.levels)), outcome], ORANGE)
    write_marks(chart, lead, *lines[0], LEAD, round(width / 45))
    name_lines(chart, drawn, [track.name for track in scene.named], ink)
    if (across, down) == (1, 1):
        chart.name(diagonal, "coin flip", MUTED, drawn)
    for track, line, (x, y), pen in list(zip(scene.named, drawn, lines, ink, strict=True))[1:]:
        write_marks(chart, track, x, y, pen, 5, [other for other in drawn if other is not line])
    if not scene.objective.conditions:
        chart.tag(0, 1, "perfect", MUTED)
    return chart


def roc_chart(nouns: Nouns, width: float, height: float, across: float = 1, down: float = 1) -> Chart:
    is_wide = width > HALF
    x = Axis.share(f"False alarms: share of {nouns.negatives} flagged" if is_wide else "False alarms", 0, across)
    y = Axis.share(f"Share of {nouns.positives} caught" if is_wide else "Caught", 1 - down, 1)
    return Chart(width, height, x, y)


def _is_nearest_the_corner(scene: Scene) -> bool:
    return (
        not scene.objective.conditions and scene.objective.metric.name == "corner_distance" and not scene.objective.top
    )


def _has_zone(point: Point) -> bool:
    """On its own curve: that of the top class lies on no class's."""
    return point.kind != "top" and has_zone(point)


def _end_of_zone(counts: Counts) -> Counts:
    return counts._replace(tp=counts.tp + counts.reviewed_pos, fp=counts.fp + counts.reviewed_neg)


def _draw_zone(chart: Chart, scene: Scene) -> None:
    curve, start = scene.named[0].counts, scene.point.counts
    end = _end_of_zone(start)
    inside = (curve.flagged >= start.flagged) & (curve.flagged < end.flagged)
    chart.line(np.append(curve.fpr[inside], end.fpr), np.append(curve.tpr[inside], end.tpr), Pen(ZONE, 13), order=2.5)
    chart.dots(end.fpr, end.tpr, ORANGE, 9)


def _draw_family(chart: Chart, scene: Scene) -> None:
    if not scene.family:
        return
    x = np.linspace(0, 1, 120) ** 2 * chart.x.high
    heights = np.array(
        [np.interp(x, *sorted_rates(counts)) for counts in (*scene.family, *(track.counts for track in scene.named))]
    )
    chart.area(x, heights.min(axis=0), heights.max(axis=0), WASH)
    for at in np.unique(np.linspace(0, len(scene.family) - 1, FAINT_LINES).round().astype(int)):
        chart.line(scene.family[at].fpr, scene.family[at].tpr, BACKGROUND, order=2, weight=0.12)


def sorted_rates(counts: Counts) -> tuple[Floats, Floats]:
    order = np.lexsort([counts.tpr, counts.fpr])
    return counts.fpr[order], counts.tpr[order]


def _draw_allowed(chart: Chart, scene: Scene) -> None:
    if not scene.objective.conditions:
        return
    counts, steps = scene.point.counts, np.linspace(1e-6, 1 - 1e-6, 81)
    fpr, tpr = np.meshgrid(steps * chart.x.high, chart.y.low + steps * (1 - chart.y.low))
    grid = counts._replace(tp=tpr * counts.positives, fp=fpr * counts.negatives)
    gap = np.max(scene.objective.observed_gaps(grid), axis=0)
    regions = [(gap, ALLOWED)]
    if scene.objective.margin:
        regions.append((np.max(scene.objective.gaps(grid), axis=0), ALLOWED_WITH_MARGIN))
    for gaps, colour in regions:
        if gaps.min() < 0:
            chart.canvas.axes.contourf(fpr, tpr, gaps, [gaps.min() - 1, 0], colors=[colour], alpha=0.8, zorder=0.7)
    if gap.min() < 0 < gap.max():
        for edge in chart.canvas.axes.contour(fpr, tpr, gap, [0], colors=[GREEN], linewidths=0.6, zorder=2).allsegs[0]:
            chart.room.add_line(chart.to_points(edge[:, 0], edge[:, 1]), 1)


def _draw_overview(chart: Chart, scene: Scene) -> None:
    """The whole ROC square, small, in the emptier of the two free corners."""
    side = min(78, 0.32 * chart.room.size.min())
    size, (width, height) = np.full(2, side), chart.room.size
    corners = np.array([(width - side - 5, 5), (5, height - side - 5), (width - side - 5, height - side - 5)])
    corner = min(corners, key=lambda corner: chart.room.ink_under(corner, size) // 25)
    chart.room.take(corner - 2, size + 4)
    inset = chart.canvas.axes.inset_axes(
        (*corner / chart.room.size, *size / chart.room.size), xlim=(-0.05, 1.05), ylim=(-0.05, 1.05)
    )
    inset.set(xticks=[], yticks=[], zorder=6.5)
    inset.spines[:].set(color=MUTED, linewidth=0.5)
    counts, (across, down) = scene.named[0].counts, scene.window
    inset.plot([0, 1], [0, 1], color=MUTED, linewidth=0.6, dashes=GUIDE.dashes)
    inset.plot(counts.fpr, counts.tpr, color=ACCENT, linewidth=1.2)
    inset.fill(
        [-0.02, across + 0.02, across + 0.02, -0.02],
        [1.02, 1.02, 0.98 - down, 0.98 - down],
        fill=False,
        color=INK,
        linewidth=0.7,
    )
    chart.text(corner + size * (0.96, 0.1), "coin flip", ha="right")
