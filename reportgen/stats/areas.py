"""Measures of a whole curve, from one pass over its steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.stats.counts import Counts
from reportgen.stats.curve import Curve, SortedScores, Steps
from reportgen.stats.equal_error import EqualError, equal_error
from reportgen.stats.metrics import METRIC, Metric, MetricParams


@dataclass(frozen=True)
class Areas:
    auc: float
    average_precision: float
    equal_error: EqualError
    partial_auc: float
    variance: float | None  # DeLong's, of the AUC, if the rows are independent and unweighted
    cubed_ties: float  # the sum of t³ over the groups of t equal scores, for the chance test
    peaks: list[float]  # the best merit under some metrics; if they reward a catch, it lies at the top of a step

    @property
    def eer(self) -> float:
        return self.equal_error.rate


def roc_auc(curve: Curve) -> float:
    curve = curve.rescaled()
    return _auc(curve, sum(curve.over_steps(_discordant_pairs)))


class _StepSums(NamedTuple):
    """What adds up over the stretches of a curve."""

    discordant: float
    precision: float
    partial: float
    pos_squares: float
    neg_squares: float
    shared_ties: float


def measure_areas(
    curve: Curve, metric_params: MetricParams, partial_fpr: float, peaked: Sequence[Metric] = ()
) -> Areas:
    """The AUC with DeLong's variance, the average precision, the equal error rate and the partial AUC."""
    crossing, curve = equal_error(curve), curve.rescaled()
    positives, negatives = curve.pos.total, curve.neg.total

    def measure(steps: Steps) -> tuple[_StepSums, list[float]]:
        rise, outranked = steps.tp - steps.tp_before, (steps.fp + steps.fp_before) / 2
        counts = Counts(steps.tp, steps.fp, positives, negatives)
        # Each row's placement is the part of the other class that it loses to. The variance needs its square.
        neg_squares = float((rise * (2 * positives - steps.tp - steps.tp_before)) @ steps.fp_before)
        shared_ties = 0.0
        if steps.fp is not steps.fp_before:
            tied = steps.fp - steps.fp_before
            neg_squares += float(tied @ ((positives - steps.tp + rise / 2) ** 2 - (positives - steps.tp) ** 2))
            shared_ties = float(3 * (rise * tied) @ (rise + tied))
        sums = _StepSums(
            discordant=float(rise @ outranked),
            precision=float(rise @ METRIC["precision"].of(counts, metric_params)),
            partial=_area_up_to(steps, partial_fpr * negatives),
            pos_squares=float(rise @ outranked**2),
            neg_squares=neg_squares,
            shared_ties=shared_ties,
        )
        merits = (metric.sign * metric.of(counts, metric_params) for metric in peaked)
        return sums, [float(np.fmax.reduce(merit, initial=-np.inf)) for merit in merits]

    sums, peaks = zip(*curve.over_steps(measure), strict=True)
    total = _StepSums(*map(sum, zip(*sums, strict=True)))
    pairs, variance = positives * negatives, None
    if min(positives, negatives) > 1:
        pos_spread = (total.pos_squares - total.discordant**2 / positives) / negatives**2 / (positives - 1)
        neg_spread = (total.neg_squares - total.discordant**2 / negatives) / positives**2 / (negatives - 1)
        variance = pos_spread / positives + neg_spread / negatives
    return Areas(
        auc=_auc(curve, total.discordant),
        average_precision=min(total.precision / positives, 1.0),
        equal_error=crossing,
        partial_auc=total.partial / pairs,
        variance=variance,
        cubed_ties=total.shared_ties + _cubed_ties(curve.pos) + _cubed_ties(curve.neg),
        peaks=list(map(max, zip(*peaks, strict=True))),
    )


def standardised(partial_auc: float, partial_fpr: float) -> float:
    """McClish's standardised partial AUC, on which 0.5 is a coin flip and 1 is perfect."""
    chance = partial_fpr**2 / 2
    return (1 + (partial_auc - chance) / (partial_fpr - chance)) / 2


def _discordant_pairs(steps: Steps) -> float:
    """The pairs in which the negative outranks the positive; a tie is half of one."""
    return float((steps.tp - steps.tp_before) @ (steps.fp + steps.fp_before)) / 2


def _auc(curve: Curve, discordant: float) -> float:
    pairs = curve.pos.total * curve.neg.total
    return max((pairs - discordant) / pairs, 0.0)


def _area_up_to(steps: Steps, limit: float) -> float:
    """The partial AUC, in pairs: the area under these steps while no more than `limit` negatives are flagged."""
    whole = len(steps.fp) - int(steps.fp[::-1].searchsorted(limit, "right"))
    tp_before, tp, fp_before, fp = (counts[whole:] for counts in steps)
    area = float((tp - tp_before) @ (limit - (fp + fp_before) / 2))
    if whole:
        tp_before, tp, fp_before, fp = (counts[whole - 1] for counts in steps)
        if fp_before < limit:  # a tie that slopes across the limit
            area += float((tp - tp_before) * (limit - fp_before) ** 2 / (2 * (fp - fp_before)))
    return area


def _cubed_ties(side: SortedScores) -> float:
    differs = side.scores[1:] != side.scores[:-1]
    if differs.all():
        return len(side.scores)
    sizes = np.diff(differs.nonzero()[0], prepend=-1.0, append=len(differs))
    return float(sizes**2 @ sizes)
