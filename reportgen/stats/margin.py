"""Conditions that hold on new data, and not only on these rows.

A condition's slack is how many standard errors the rates could be off before it broke. Having chosen the rule on
these rows uses up some of that, and the rest gives the chance that it holds.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.stats.intervals import EffectiveSizes, wilson
from reportgen.stats.metrics import Counts

# Margins and slacks are both taken from these, so that a point that meets a margin has at least that slack.
Z_GRID = np.concatenate([np.arange(1, 120) / 20, np.arange(24, 148) / 4])
_STEPS = np.array([step for step in product((-1.0, 0.0, 1.0), repeat=3) if any(step)])
_DIRECTIONS = _STEPS / np.linalg.norm(_STEPS, axis=1, keepdims=True)
_TRADED = 2.0  # slack that a condition may lose while a tighter one is given its margin


@dataclass(frozen=True)
class Margin:
    z: Any  # a float, or an array that broadcasts with the counts
    sizes: EffectiveSizes | None = None  # filled in for each curve

    def scenarios(self, counts: Counts) -> Counts:
        """Along a new first axis, the counts if recall, false alarm rate and prevalence were together `z` off."""
        assert self.sizes is not None
        positives, negatives, cases = self.sizes
        tpr_z, fpr_z, share_z = self.z * _DIRECTIONS.T.reshape(3, -1, *[1] * max(np.ndim(counts.tp), np.ndim(self.z)))
        share, rest = counts.positives / counts.total, counts.negatives / counts.total
        odds = np.exp(np.clip(share_z / np.sqrt(cases * share * rest), -30, 30))
        tpr, fpr = wilson(counts.tpr, positives, tpr_z), wilson(counts.fpr, negatives, fpr_z)
        return Counts(tpr * share * odds, fpr * rest, share * odds, rest)


def risk_of_breaking(slacks: Floats) -> float:
    """The chance that any of these conditions breaks, taking their errors as independent and normal."""
    risks = [math.erfc(slack / math.sqrt(2)) / 2 for slack in slacks.ravel().tolist()]
    return 1.0 if 1 in risks else -math.expm1(sum(math.log1p(-risk) for risk in risks))


def margin_for(risk: float, bias: float, slacks: Floats) -> float:
    """The least z that keeps the risk this low, when choosing uses up `bias` of each slack.

    `slacks` are the best point's, by target and condition. Each target's tightest will end up at z, and so may others.
    """
    spare = np.sort(slacks, axis=1) - _TRADED
    spare[:, 0] = -np.inf
    place = bisect_left(Z_GRID, True, key=lambda z: risk_of_breaking(np.maximum(z, spare) - bias) <= risk)
    return float(Z_GRID.take(place, mode="clip"))
