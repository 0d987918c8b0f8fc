"""The best point of a curve under a rule, exactly, without scoring every point."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from reportgen.stats.arrays import Floats, Ints, distinct
from reportgen.stats.curve import Curve
from reportgen.stats.metrics import METRIC, Counts
from reportgen.stats.point import ANSWER_CUT, Cutoff, Direction, Point
from reportgen.stats.rule import TOLERANCE, Rule
from reportgen.stats.thresholds import between, in_precision_of


@dataclass(frozen=True)
class Choice:
    point: Point  # the best one or, where the conditions cannot be met, the nearest miss
    shortfall: float  # summed over the conditions; zero when they are met
    ties: int  # the other thresholds that were just as good


def choose(curve: Curve, rule: Rule, answers: bool = False) -> Choice:
    fixed = ANSWER_CUT if answers else rule.threshold
    if fixed is None:
        thresholds = candidates(curve, rule)
    else:
        thresholds = np.array([in_precision_of(curve.pos.scores, curve.signed(fixed))])
    counts = curve.counts(thresholds)
    merit = rule.merit(counts)
    shortfall = shortfall_of(rule.gaps(counts), merit)
    tied = leading(shortfall, merit)
    best = tied[0] if len(tied) == 1 else _break_tie(tied, counts, rule)

    direction: Direction = "<=" if curve.lower else ">="
    if fixed is None:
        cutoff = cutoff_at(curve, float(thresholds[best]), direction)
    else:
        cutoff = Cutoff("answers", None, direction) if answers else Cutoff("threshold", fixed, direction)
    at_best = Counts(counts.tp[best], counts.fp[best], counts.positives, counts.negatives)
    return Choice(Point.of(cutoff, at_best, rule.stakes), float(shortfall[best]), len(tied) - 1)


def shortfall_of(gaps: list[Floats], merit: Floats) -> Floats:
    """The summed shortfall; infinite where a condition or the objective is undefined."""
    total = sum((np.maximum(gap, 0) for gap in gaps), start=merit * 0)
    return np.fmin(total, np.inf)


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


def _break_tie(tied: Ints, counts: Counts, rule: Rule) -> int:
    distance = METRIC["corner_distance"].of(counts, rule.stakes)
    return int(narrowed(tied, [distance.take])[-1])  # the highest threshold flags the fewest


def candidates(curve: Curve, rule: Rule) -> Floats:
    """Every threshold that could win or tie, ascending.

    Landmarks cut the curve into boxes. Within a box each metric takes its extremes at the corners, so a box
    whose corners cannot match the best landmark holds no winner.
    """
    size = 2 + math.isqrt(len(curve.pos.scores) + len(curve.neg.scores))
    marks = np.concatenate([curve.landmarks(size), curve.nothing])
    pos_edges, neg_edges = curve.pos.scores.searchsorted(marks), curve.neg.scores.searchsorted(marks)
    tp, fp = curve.pos.weight_from(pos_edges), curve.neg.weight_from(neg_edges)
    corners = Counts(
        np.array([tp[:-1], tp[:-1], tp[1:], tp[1:]]),
        np.array([fp[:-1], fp[1:], fp[:-1], fp[1:]]),
        curve.pos.total,
        curve.neg.total,
    )
    merit, gaps = rule.merit(corners), rule.gaps(corners)
    shortfall = shortfall_of([gap[0] for gap in gaps], merit[0])
    least = shortfall.min()
    beaten = np.zeros(len(shortfall), dtype=bool)
    if gaps:
        beaten |= sum(np.fmax(gap.min(axis=0), 0) for gap in gaps) > least + 2 * TOLERANCE
    if least == 0:
        beaten |= merit.max(axis=0) < merit[0][shortfall == 0].max() - 2 * TOLERANCE
    kept = ~beaten
    return distinct(
        curve.pos.scores[kept.repeat(pos_edges[1:] - pos_edges[:-1])],
        curve.neg.scores[kept.repeat(neg_edges[1:] - neg_edges[:-1])],
        curve.nothing,
    )


def cutoff_at(curve: Curve, last_flagged: float, direction: Direction) -> Cutoff:
    if math.isnan(last_flagged):
        return Cutoff("none", None, direction)
    below = curve.next_below(last_flagged)
    if below is None:
        return Cutoff("all", None, direction)
    return Cutoff("threshold", curve.signed(between(below, last_flagged, curve.dtype)), direction)
