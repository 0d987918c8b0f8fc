"""The best pair of thresholds for a review zone, by branch and bound over tiles of pairs."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats, Ints, distinct, run_starts
from reportgen.stats.choice import Choice, best_of, could_win, cutoff_at, fixed_threshold
from reportgen.stats.curve import Curve
from reportgen.stats.cuts import Cuts
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point

EXACT_UP_TO = 2000  # distinct scores
_BRANCHING = 6


def choose_zone(curve: Curve, objective: Objective) -> Choice:
    fixed, fixed_review = objective.fixed, objective.fixed_review
    free = review_thresholds(curve)
    uppers, lowers = (fixed_threshold(curve, own) if own else free for own in (fixed, fixed_review))
    thresholds = distinct(uppers, lowers)[::-1]
    cuts = Cuts.of(curve, thresholds)
    upper, lower = pairs_in_order(thresholds, uppers, lowers) if fixed or fixed_review else _candidates(cuts, objective)
    counts = cuts.zone(upper, lower)
    best, shortfall, ties = best_of(counts, objective)
    cutoff = cutoff_at(curve, float(thresholds[upper[best]]), fixed)
    review = cutoff_at(curve, float(thresholds[lower[best]]), fixed_review)
    if upper[best] == lower[best]:  # an empty zone must be empty on new scores too
        cutoff = review = cutoff if fixed else review
    return Choice(Point.of(replace(cutoff, review=review), counts.at(best), objective.metric_params), shortfall, ties)


def review_thresholds(curve: Curve) -> Floats:
    """Every distinct score or, if they are many, at least `EXACT_UP_TO` of them; and last the one that takes none."""
    sides = [side.scores[run_starts(side.scores)] for side in (curve.pos, curve.neg)]
    if sum(map(len, sides)) <= 2 * EXACT_UP_TO:
        return distinct(*sides, curve.nothing)
    evenly = [own[np.linspace(0, len(own) - 1, EXACT_UP_TO).astype(np.intp)] for own in sides if len(own)]
    return distinct(*evenly, curve.landmarks(400, corner=True) if len(evenly) > 1 else evenly[0], curve.nothing)


def pairs_in_order(thresholds: Floats, uppers: Floats, lowers: Floats) -> tuple[Ints, Ints]:
    """The places, among the descending `thresholds`, of each upper and lower one that go together."""
    places = (len(thresholds) - 1 - thresholds[::-1].searchsorted(own) for own in (uppers, lowers))
    upper, lower = (own.ravel() for own in np.meshgrid(*places))
    is_in_order = upper <= lower
    return (upper[is_in_order], lower[is_in_order]) if is_in_order.any() else (upper, upper)


def _candidates(cuts: Cuts, objective: Objective) -> tuple[Ints, Ints]:
    """Every pair that could win or tie. Tiles that could hold one are split, until they are single pairs."""
    size, width = len(cuts.flagging.tp), 1
    while width < size:
        width *= _BRANCHING
    upper = lower = np.zeros(1, np.intp)
    steps = np.indices((_BRANCHING, _BRANCHING)).reshape(2, -1)
    while width > 1:
        width //= _BRANCHING
        upper, lower = (
            (start[:, None] + width * step).ravel() for start, step in zip((upper, lower), steps, strict=True)
        )
        kept = (upper <= lower) & (lower < size)
        upper, lower = upper[kept], lower[kept]
        if width > 1:
            # On the diagonal some corners have a zone of less than nothing, which a margin cannot judge.
            kept = could_win(cuts.corners(upper, lower, width), objective) | ((upper == lower) & bool(objective.margin))
            upper, lower = upper[kept], lower[kept]
    return upper, lower
