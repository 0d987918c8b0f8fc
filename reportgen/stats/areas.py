"""Measures of a whole curve, from one pass over its steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.stats.curve import Curve, Ladder, Steps
from reportgen.stats.metrics import METRIC, Counts, Metric, Stakes


@dataclass(frozen=True)
class Areas:
    auc: float
    average_precision: float
    partial_auc: float
    variance: float | None  # DeLong's, of the AUC, if the rows are independent and unweighted
    cubed_ties: float  # the sum of t³ over the groups of t equal scores, for the chance test
    peaks: list[float]  # the best merit under some metrics; if they reward a catch, it lies at the top of a step


def auc_of(curve: Curve) -> float:
    return _auc(curve, sum(curve.over_steps(_lost_duels)))


def areas_of(curve: Curve, stakes: Stakes, partial_fpr: float, peaked: Sequence[Metric] = ()) -> Areas:
    positives, negatives = curve.pos.total, curve.neg.total

    def measure(steps: Steps) -> list[float]:
        rise, outranked = steps.tp - steps.tp_before, (steps.fp + steps.fp_before) / 2
        counts = Counts(steps.tp, steps.fp, positives, negatives)
        # Each row's placement is the part of the other class that it loses to. The variance needs its square.
        neg_squares: Any = (rise * (2 * positives - steps.tp - steps.tp_before)) @ steps.fp_before
        shared_ties: Any = 0
        if steps.fp is not steps.fp_before:
            tied = steps.fp - steps.fp_before
            neg_squares += tied @ ((positives - steps.tp + rise / 2) ** 2 - (positives - steps.tp) ** 2)
            shared_ties = 3 * (rise * tied) @ (rise + tied)
        precision, partial = rise @ METRIC["precision"].of(counts, stakes), _area_up_to(steps, partial_fpr * negatives)
        peaks = [np.fmax.reduce(metric.sign * metric.of(counts, stakes), initial=-np.inf) for metric in peaked]
        sums: list[Any] = [rise @ outranked, precision, partial, rise @ outranked**2, neg_squares, shared_ties]
        return list(map(float, [*sums, *peaks]))

    found = list(zip(*curve.over_steps(measure), strict=True))
    lost, precision, partial, pos_squares, neg_squares, shared_ties = map(sum, found[:6])
    duels, variance = positives * negatives, None
    if min(positives, negatives) > 1:
        pos_spread = (pos_squares - lost**2 / positives) / negatives**2 / (positives - 1)
        neg_spread = (neg_squares - lost**2 / negatives) / positives**2 / (negatives - 1)
        variance = pos_spread / positives + neg_spread / negatives
    return Areas(
        auc=_auc(curve, lost),
        average_precision=min(precision / positives, 1.0),
        partial_auc=partial / duels,
        variance=variance,
        cubed_ties=shared_ties + _cubed_ties(curve.pos) + _cubed_ties(curve.neg),
        peaks=list(map(max, found[6:])),
    )


def standardised(partial_auc: float, partial_fpr: float) -> float:
    """McClish's scale, on which 0.5 is a coin flip and 1 is perfect."""
    chance = partial_fpr**2 / 2
    return (1 + (partial_auc - chance) / (partial_fpr - chance)) / 2


def _lost_duels(steps: Steps) -> float:
    """The pairs in which the negative outranks the positive; a tie is half of one."""
    return float((steps.tp - steps.tp_before) @ (steps.fp + steps.fp_before)) / 2


def _auc(curve: Curve, lost: float) -> float:
    duels = curve.pos.total * curve.neg.total
    return max((duels - lost) / duels, 0.0)


def _area_up_to(steps: Steps, limit: float) -> float:
    """The area under these steps while no more than `limit` negatives are flagged."""
    whole = len(steps.fp) - int(steps.fp[::-1].searchsorted(limit, "right"))
    tp_before, tp, fp_before, fp = (each[whole:] for each in steps)
    area = float((tp - tp_before) @ (limit - (fp + fp_before) / 2))
    if whole:
        tp_before, tp, fp_before, fp = (each[whole - 1] for each in steps)
        if fp_before < limit:  # a tie that slopes across the limit
            area += float((tp - tp_before) * (limit - fp_before) ** 2 / (2 * (fp - fp_before)))
    return area


def _cubed_ties(ladder: Ladder) -> float:
    differs = ladder.scores[1:] != ladder.scores[:-1]
    if differs.all():
        return len(ladder.scores)
    sizes = np.diff(differs.nonzero()[0], prepend=-1.0, append=len(differs))
    return float(sizes**2 @ sizes)
