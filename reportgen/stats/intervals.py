"""Confidence intervals for the figures of one rule."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, defined
from reportgen.stats.metrics import METRIC, Counts, MetricParams, all_metrics
from reportgen.stats.resampling import Bootstrap

_DRAWS = 4000
# A resample's winner shows less optimism than the real one, by a factor of √2 when all settings are equally good, and
# more so when one stands out. The best guess allows for the first case. The interval, which must cover both, takes
# the optimism as it was found and inflates the variance. benchmarks/simulate.py checks both numbers.
_OPTIMISM_FACTOR, _VARIANCE_INFLATION = 1.45, 1.4


class Estimate(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None


class EffectiveSizes(NamedTuple):
    """How many independent, equally weighted rows the data is worth: of each class, and to the prevalence."""

    positives: float
    negatives: float
    cases: float

    @property
    def smaller(self) -> float:
        return min(self.positives, self.negatives)


def effective_size(weights: Floats, flags: Bools, groups: Ints | None) -> float:
    """Kish's size for the weights, cut by how much alike the flags within a group are."""
    if not len(weights):
        return 0.0
    shares = weights / weights.sum()
    size = 1 / float(shares @ shares)
    if groups is None:
        return size
    codes = np.unique_inverse(groups).inverse_indices
    whole_groups = 1 / float((np.bincount(codes, shares) ** 2).sum())
    parts = shares * (flags - shares @ flags)
    alone, together = float(parts @ parts), float((np.bincount(codes, parts) ** 2).sum())
    if alone < 1e-24 or whole_groups < 5:  # nothing to judge the likeness by, so assume the most
        return whole_groups
    return max(min(size, size * alone / max(together, 1e-300) * (1 - 1 / whole_groups)), whole_groups)


def wilson(share: Any, size: float, z: Any) -> Any:
    """Wilson's score bound on a share that lies `z` deviations above it, or below for a negative `z`.

    It has the continuity correction, and so never shrinks to nothing at 0 or 1.
    """
    shifted = np.clip(share + np.sign(z) / (2 * size), 0, 1)
    spread = np.sqrt(shifted * (1 - shifted) / size + (z / (2 * size)) ** 2)
    return np.clip((shifted + z**2 / (2 * size) + z * spread) / (1 + z**2 / size), 0, 1)


def share_estimate(share: float | None, size: float, bootstrap: Bootstrap) -> Estimate:
    if share is None or not size:
        return Estimate(share)
    return Estimate(share, float(wilson(share, size, -bootstrap.z)), float(wilson(share, size, bootstrap.z)))


def auc_estimate(auc: float, variance: float | None, sizes: EffectiveSizes, bootstrap: Bootstrap) -> Estimate:
    if auc in (0, 1):
        # There is no variance to go by, but each row of the smaller class has won a pair of its own.
        reach = 1 - ((1 - bootstrap.confidence) / 2) ** (1 / max(sizes.smaller, 1))
    elif variance is None or variance < 1e-24:  # as when all scores are equal
        return Estimate(auc)
    else:
        reach = bootstrap.z * math.sqrt(variance)
    return Estimate(auc, max(auc - reach, 0.0), min(auc + reach, 1.0))


def precision_area_estimate(area: float, positives: float, bootstrap: Bootstrap) -> Estimate:
    """A logit interval: average precision is a mean over the positives, and varies as a share of that many does."""
    if not 0 < area < 1:
        return share_estimate(area, positives, bootstrap)
    odds, factor = area / (1 - area), math.exp(min(bootstrap.z / math.sqrt(positives * area * (1 - area)), 30))
    return Estimate(area, odds / (odds + factor), odds * factor / (1 + odds * factor))


class Optimism(NamedTuple):
    """Harrell's bootstrap optimism: the mean of each resample winner's in-bag rate less its rate on all rows."""

    tpr: float = 0.0
    fpr: float = 0.0

    def corrected(self, counts: Counts, factor: float = _OPTIMISM_FACTOR) -> Counts:
        return counts._replace(
            tp=np.clip(counts.tpr - factor * self.tpr, 0, 1) * counts.positives,
            fp=np.clip(counts.fpr - factor * self.fpr, 0, 1) * counts.negatives,
        )


@dataclass(frozen=True, eq=False)
class RatePosterior:
    """What a rule's true rates may be: Jeffreys posteriors about a best guess."""

    guess: Counts
    draws: Counts

    @classmethod
    def about(cls, counts: Counts, sizes: EffectiveSizes, bootstrap: Bootstrap, optimism: Optimism) -> Self:
        rng = np.random.default_rng([bootstrap.seed, 3])

        def drawn(share: float, size: float) -> Floats:
            return rng.beta(share * size + 0.5, (1 - share) * size + 0.5, _DRAWS)

        centre, inflation = optimism.corrected(counts, factor=1), _VARIANCE_INFLATION if any(optimism) else 1
        prevalence = drawn(counts.positives / counts.total, sizes.cases)
        tpr, fpr = drawn(centre.tpr, sizes.positives / inflation), drawn(centre.fpr, sizes.negatives / inflation)
        draws = Counts(tpr * prevalence, fpr * (1 - prevalence), prevalence, 1 - prevalence)
        return cls(optimism.corrected(counts), draws)

    def estimates(self, metric_params: MetricParams, bootstrap: Bootstrap) -> dict[str, Estimate]:
        tail = int(_DRAWS * (1 - bootstrap.confidence) / 2)
        values = all_metrics(self.guess, metric_params)
        estimates = dict.fromkeys(values, Estimate(None))
        for name, value in values.items():
            if value is not None:
                ordered = np.sort(METRIC[name].of(self.draws, metric_params))
                low, high = np.minimum(ordered[tail], value), np.maximum(ordered[-1 - tail], value)
                estimates[name] = Estimate(value, defined(low), defined(high))
        return estimates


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
