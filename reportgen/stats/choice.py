"""The best point of a curve under an objective, exactly, by branch and bound."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, distinct
from reportgen.deploy.policy import Cutoff, in_precision_of
from reportgen.stats.counts import Counts
from reportgen.stats.curve import Boxes, Curve
from reportgen.stats.metrics import METRIC
from reportgen.stats.objective import TOLERANCE, Objective
from reportgen.stats.point import Point
from reportgen.stats.thresholds import between


@dataclass(frozen=True)
class Choice:
    point: Point  # the best one or, where the conditions cannot be met, the nearest miss
    shortfall: float  # summed over the conditions; zero when they are met
    ties: int  # the other thresholds that were just as good


def choose(curve: Curve, objective: Objective) -> Choice:
    fixed = objective.fixed
    thresholds = fixed_threshold(curve, fixed) if fixed else candidates(curve, objective)
    counts = curve.counts(thresholds)
    best, shortfall, ties = best_of(counts, objective)
    cutoff = cutoff_at(curve, float(thresholds[best]), fixed)
    return Choice(Point.of(cutoff, counts.at(best), objective.metric_params), shortfall, ties)


def fixed_threshold(curve: Curve, fixed: Cutoff) -> Floats:
    """On the curve's scale, as an array of one."""
    if (fixed := fixed.facing(curve.direction)).kind in ("none", "all"):
        return curve.nothing if fixed.kind == "none" else np.array([-np.inf], curve.dtype)
    return np.array([in_precision_of(curve.pos.scores, curve.signed(fixed.boundary))])


def best_of(counts: Counts, objective: Objective) -> tuple[int, float, int]:
    """The place of the best matrix, its shortfall, and how many others tie with it."""
    merit = objective.merit(counts)
    shortfall = objective.shortfall(counts, objective.gaps(counts), merit)
    tied = leading(shortfall, merit)
    if len(tied) == 1:
        return int(tied[0]), float(shortfall[tied[0]]), 0
    distance = METRIC["corner_distance"].of(counts, objective.metric_params)
    tie_breaks = [counts.reviewed / counts.total, distance] if objective.metric_params.review else [distance]
    best = int(narrowed(tied, [own.take for own in (*tie_breaks, counts.flagged / counts.total)])[-1])
    return best, float(shortfall[best]), len(tied) - 1


def leading(shortfall: Floats, merit: Floats) -> Ints:
    """The entries that fall least short and, among those, share the greatest merit."""
    least = shortfall.min()
    nearest = (shortfall <= (least + TOLERANCE if least else 0)).nonzero()[0]
    return narrowed(nearest, [lambda among: -merit[among]])


def narrowed(among: Ints, costs: Iterable[Callable[[Ints], Floats]]) -> Ints:
    """Those that are lowest, to within the tolerance, on each cost in turn."""
    for cost in costs:
        if len(among) > 1:
            values = np.fmin(cost(among), np.inf)
            among = among[values <= values.min() + TOLERANCE]
    return among


def candidates(curve: Curve, objective: Objective) -> Floats:
    """Every threshold that could win or tie, ascending.

    Landmarks cut the curve into boxes. Within a box each metric takes its extremes at the corners, so a box
    whose corners cannot match the best landmark holds no winner.
    """
    boxes = curve.boxes
    found = curve.within(boxes, could_win(_corners(curve, boxes), objective))
    if len(found) > 4 * len(boxes.marks):  # a flat optimum, so what is left is worth cutting again
        boxes = curve.cut_at(distinct(boxes.marks, found[: -1 : math.isqrt(len(found)) // 8 + 1]))
        found = curve.within(boxes, could_win(_corners(curve, boxes), objective))
    return found


def _corners(curve: Curve, boxes: Boxes) -> Counts:
    marks, _, _, tp, fp = boxes
    spent: Floats | int = 0
    if curve.costs:
        first, (least, most) = curve.costs.spent(marks[:-1]), curve.costs.extremes(marks)
        spent = np.array([first, least, most, first])
    return Counts(
        np.array([tp[:-1], tp[:-1], tp[1:], tp[1:]]),
        np.array([fp[:-1], fp[1:], fp[:-1], fp[1:]]),
        curve.pos.total,
        curve.neg.total,
        spent=spent,
        volume=curve.volume,
    )


def could_win(corners: Counts, objective: Objective) -> Bools:
    """For each box, given its corners along the first axis. The first corner of each is a point that can be chosen."""
    merit, gaps = objective.merit(corners), objective.gaps(corners)
    shortfall = objective.shortfall(corners.at(0), [gap[0] for gap in gaps], merit[0])
    least = shortfall.min()
    beaten = np.zeros(len(shortfall), dtype=bool)
    if gaps:
        beaten |= sum(np.fmax(gap.min(axis=0), 0) for gap in gaps) > least + 2 * TOLERANCE
    if least == 0:
        beaten |= merit.max(axis=0) < merit[0][shortfall == 0].max() - 2 * TOLERANCE
    return ~beaten


def cutoff_at(curve: Curve, last_flagged: float, fixed: Cutoff | None = None) -> Cutoff:
    if fixed:
        return fixed.facing(curve.direction)
    if math.isnan(last_flagged):
        return Cutoff("none", None, curve.direction)
    below = curve.next_below(last_flagged)
    if below is None:
        return Cutoff("all", None, curve.direction)
    return Cutoff("threshold", curve.signed(between(below, last_flagged, curve.dtype)), curve.direction)
