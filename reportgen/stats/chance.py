"""The Mann-Whitney test of whether an AUC differs from 0.5, and its cluster-robust form."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.stats.areas import Areas
from reportgen.stats.curve import Curve
from reportgen.stats.target import Target

LEVEL = 0.05


@dataclass(frozen=True)
class RankStatistic:
    """How far the positives' ranks lie above the middle, and the variance of that under chance."""

    excess: float = 0.0
    variance: float = 0.0

    def __add__(self, other: "RankStatistic") -> "RankStatistic":
        return RankStatistic(self.excess + other.excess, self.variance + other.variance)

    @property
    def z(self) -> float:
        return self.excess / math.sqrt(self.variance) if self.variance > 0 else 0.0


def mann_whitney(curve: Curve, areas: Areas) -> RankStatistic:
    """For independent, unweighted rows: the normal approximation, corrected for ties."""
    rows, pairs = curve.pos.total + curve.neg.total, curve.pos.total * curve.neg.total
    rank_spread = (1 - areas.cubed_ties / rows**3) / 12
    return RankStatistic(pairs / rows * (areas.auc - 0.5), pairs / (rows - 1) * rank_spread)


def contributions(target: Target) -> Floats:
    """Each row's part in the positives' excess of rank."""
    mass = target.mass
    offsets = target.share_below(mass) - 0.5
    parts: Floats = mass * (target.positive - mass @ target.positive / mass.sum()) * offsets
    return np.where(abs(offsets) < 1e-12, 0.0, parts)  # rounding must not make evidence of equal scores


def robust_rank_statistic(by_row: Floats, groups: Ints | None) -> RankStatistic:
    """For weights, groups or several classes: a sandwich variance, from the independent parts of the excess."""
    parts = by_row if groups is None else np.bincount(groups, by_row)
    return RankStatistic(float(parts.sum()), float(parts @ parts))


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def above_chance(z: float, tests: int = 1) -> bool:
    """Whether `z` is positive and significant, with the Bonferroni correction for so many tests."""
    return z > 0 and two_sided_p(z) * tests < LEVEL
