"""Confidence intervals for the figures of one rule."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.stats.costs import CostSpread
from reportgen.stats.counts import Agreement, Counts, Tally
from reportgen.stats.resampling import Bootstrap

# A resample's winner shows less optimism than the real one, by a factor of √2 when all settings are equally good, and
# more so when one stands out. The best guess allows for the first case. The interval, which must cover both, takes
# the optimism as it was found and inflates the variance. benchmarks/simulate.py checks both numbers.
OPTIMISM_FACTOR, VARIANCE_INFLATION = 1.45, 1.4
_ROUNDING = 1e-12  # less optimism than this is left over from adding in another order
_HEAVY_TAIL = 1.15  # a resample has no amount larger than these rows have, so it shows less optimism in costs by row


class Estimate(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None


class EffectiveSizes(NamedTuple):
    """How many independent, equally weighted rows the data is worth: of each class, and to the prevalence."""

    positives: float
    negatives: float
    cases: float
    cost: CostSpread = CostSpread()  # where the counts alone do not tell it

    def times(self, growth: float) -> Self:
        """With so many times the rows."""
        return type(self)(
            self.positives * growth, self.negatives * growth, self.cases * growth, self.cost.times(growth)
        )

    def least(self, other: Self) -> Self:
        """The less sure of the two, in each part."""
        positives, negatives = min(self.positives, other.positives), min(self.negatives, other.negatives)
        return type(self)(
            positives, negatives, min(self.cases, other.cases), CostSpread(*map(max, self.cost, other.cost))
        )

    @property
    def smaller(self) -> float:
        return min(self.positives, self.negatives)


def effective_size(weights: Floats, flags: Bools) -> float:
    """Kish's size for the weights, or less if the heavy rows gather on one side of the threshold."""
    if not len(weights):
        return 0.0
    shares = weights / weights.sum()
    rate, kish = float(shares @ flags), 1 / float(shares @ shares)
    variance = float(shares**2 @ (flags - rate) ** 2)
    return max(min(kish, rate * (1 - rate) / variance), 1.0) if variance > 1e-24 else kish


def design_effect(weights: Floats, flags: Bools, groups: Ints) -> float:
    """How many times the variance of a rate grows because the flags within a group are alike. Groups count from 0."""
    shares = weights / weights.sum()
    size = 1 / float(shares @ shares)
    whole_groups = 1 / float((np.bincount(groups, shares) ** 2).sum())
    parts = shares * (flags - shares @ flags)
    alone, together = float(parts @ parts), float((np.bincount(groups, parts) ** 2).sum())
    if alone < 1e-24 or whole_groups < 5:  # nothing to judge the likeness by, so assume the most
        return size / whole_groups
    return min(max(together / alone / (1 - 1 / whole_groups), 1), size / whole_groups)


def as_share(values: Any) -> Any:
    """Held between 0 and 1. `np.clip` takes several times as long on one number."""
    return np.minimum(np.maximum(values, 0.0), 1.0)


def wilson(share: Any, size: Any, z: Any) -> Any:
    """Wilson's score bound on a share that lies `z` deviations above it, or below for a negative `z`.

    It has the continuity correction, and so never shrinks to nothing at 0 or 1.
    """
    shifted = as_share(share + np.sign(z) / (2 * size))
    spread = np.sqrt(shifted * (1 - shifted) / size + (z / (2 * size)) ** 2)
    return as_share((shifted + z**2 / (2 * size) + z * spread) / (1 + z**2 / size))


def share_estimate(share: float | None, size: float, bootstrap: Bootstrap) -> Estimate:
    if share is None or not size:
        return Estimate(share)
    return Estimate(share, float(wilson(share, size, -bootstrap.z)), float(wilson(share, size, bootstrap.z)))


def precision_estimate(precision: float | None, caught: float, false_alarms: float, bootstrap: Bootstrap) -> Estimate:
    """Wilson's, from the effective numbers of flags, with the odds scaled where one class's flags weigh more."""
    if precision is None or not caught + false_alarms:
        return Estimate(precision)
    _, low, high = share_estimate(caught / (caught + false_alarms), caught + false_alarms, bootstrap)
    scale = precision / (1 - precision) * false_alarms / caught if caught and false_alarms and precision < 1 else 1
    return Estimate(precision, *(None if end is None else scale * end / (scale * end + 1 - end) for end in (low, high)))


def auc_estimate(auc: float, variance: float | None, sizes: EffectiveSizes, bootstrap: Bootstrap) -> Estimate:
    if auc in (0, 1):
        # There is no variance to go by, but each row of the smaller class has won a pair of its own.
        reach = 1 - ((1 - bootstrap.confidence) / 2) ** (1 / max(sizes.smaller, 1))
    elif variance is None or variance < 1e-24:  # as when all scores are equal
        return Estimate(auc)
    else:
        reach = bootstrap.z * math.sqrt(variance)
    return Estimate(auc, max(auc - reach, 0.0), min(auc + reach, 1.0))


class Optimism(NamedTuple):
    """Harrell's bootstrap optimism: the mean of each resample winner's in-bag rate less its rate on all rows."""

    tpr: Any = 0.0  # floats, or arrays that broadcast with the counts
    fpr: Any = 0.0
    reviewed_pos: Any = 0.0  # as shares of their classes
    reviewed_neg: Any = 0.0
    spent: Any = 0.0  # for each case
    # Of a whole confusion matrix:
    accuracy: Any = 0.0
    balanced_accuracy: Any = 0.0
    review_rate: Any = 0.0
    cost: Any = 0.0

    def corrected(self, counts: Tally, factor: float = OPTIMISM_FACTOR) -> Any:
        """Of the same type."""
        if isinstance(counts, Agreement):
            return counts._replace(
                accuracy=as_share(counts.accuracy - factor * self.accuracy),
                balanced_accuracy=as_share(counts.balanced_accuracy - factor * self.balanced_accuracy),
                review_rate=as_share(counts.review_rate - factor * self.review_rate),
                cost=counts.cost - factor * self.cost,
            )
        positives, negatives = counts.positives, counts.negatives
        tp = as_share(counts.tpr - factor * self.tpr) * positives
        fp = as_share(counts.fpr - factor * self.fpr) * negatives
        return counts._replace(
            tp=tp,
            fp=fp,
            reviewed_pos=np.clip(counts.reviewed_pos - factor * self.reviewed_pos * positives, 0, positives - tp),
            reviewed_neg=np.clip(counts.reviewed_neg - factor * self.reviewed_neg * negatives, 0, negatives - fp),
            spent=counts.spent - factor * _HEAVY_TAIL * self.spent * counts.total,
        )


def usual_auc_size(auc: float, sizes: EffectiveSizes) -> float:
    """The rows that give a share Hanley and McNeil's variance, which a sample with no hard cases does not shrink."""
    shared = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return sizes.positives * sizes.negatives / (1 + max((sizes.positives + sizes.negatives) / 2 - 1, 0) * shared)


def corrected_area(area: Estimate, optimism: float, most_size: float, bootstrap: Bootstrap) -> Estimate:
    """Moved down by the optimism and widened as a rate's interval is, taking it for a share of some number of rows."""
    value, low, high = area
    if value is None or low is None or high is None or abs(optimism) < _ROUNDING or low == high:
        return area
    guess, centre = (min(max(value - factor * optimism, 0.0), 1.0) for factor in (OPTIMISM_FACTOR, 1))
    middle, error = (low + high) / 2, (high - low) / 2 / bootstrap.z
    size = max(min(middle * (1 - middle) / error**2, most_size) / VARIANCE_INFLATION, 1)
    low, high = (float(wilson(centre, size, z)) for z in (-bootstrap.z, bootstrap.z))
    return Estimate(guess, min(low, guess), max(high, guess))


class ConfidenceBand(NamedTuple):
    """A curve's points, each moved out and in as far as its two rates could together be off."""

    outward: list[tuple[Floats, Floats]]
    inward: list[tuple[Floats, Floats]]

    def at(self, fpr: Floats) -> tuple[Floats, Floats]:
        low, high = ([np.interp(fpr, x, y, left=0, right=1) for x, y in side] for side in (self.inward, self.outward))
        return np.min(low, axis=0), np.max(high, axis=0)


def confidence_band(counts: Counts, sizes: EffectiveSizes, z: float) -> ConfidenceBand:
    """It holds point by point, not for the whole curve at once."""

    def moved(z: float) -> list[tuple[Floats, Floats]]:
        return [
            (
                wilson(counts.fpr, sizes.negatives, -z * np.cos(angle)),
                wilson(counts.tpr, sizes.positives, z * np.sin(angle)),
            )
            for angle in np.radians([15, 45, 75])
        ]

    return ConfidenceBand(moved(z), moved(-z))
