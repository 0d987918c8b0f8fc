"""The test of whether an AUC differs from 0.5."""

import math
from dataclasses import dataclass

from reportgen.stats.areas import Areas
from reportgen.stats.curve import Curve

LEVEL = 0.05


@dataclass(frozen=True)
class Evidence:
    """How far the positives' ranks lie above the middle, and the variance of that under chance."""

    excess: float = 0.0
    variance: float = 0.0

    @property
    def z(self) -> float:
        return self.excess / math.sqrt(self.variance) if self.variance > 0 else 0.0


def mann_whitney(curve: Curve, areas: Areas) -> Evidence:
    """For independent, unweighted rows: the normal approximation, corrected for ties."""
    rows, duels = curve.pos.total + curve.neg.total, curve.pos.total * curve.neg.total
    rank_spread = (1 - areas.cubed_ties / rows**3) / 12
    return Evidence(duels / rows * (areas.auc - 0.5), duels / (rows - 1) * rank_spread)


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def above_chance(z: float, tests: int = 1) -> bool:
    """Whether `z` is positive and significant, with Bonferroni's allowance for so many tests."""
    return z > 0 and two_sided_p(z) * tests < LEVEL
