"""Conditions that hold with confidence, and not only on these rows."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from reportgen.stats.intervals import EffectiveSizes, wilson
from reportgen.stats.metrics import Counts

_STEPS = np.array([step for step in product((-1.0, 0.0, 1.0), repeat=3) if any(step)])
_DIRECTIONS = _STEPS / np.linalg.norm(_STEPS, axis=1, keepdims=True)


@dataclass(frozen=True)
class Margin:
    z: float
    sizes: EffectiveSizes | None = None  # filled in for each curve

    def scenarios(self, counts: Counts) -> Counts:
        """Along a new first axis, the counts if recall, false alarm rate and prevalence were together `z` off."""
        assert self.sizes is not None
        positives, negatives, cases = self.sizes
        tpr_z, fpr_z, share_z = (self.z * _DIRECTIONS.T).reshape(3, -1, *[1] * np.ndim(counts.tp))
        odds = np.exp(share_z * counts.total / np.sqrt(cases * counts.positives * counts.negatives))
        tpr, fpr = wilson(counts.tpr, positives, tpr_z), wilson(counts.fpr, negatives, fpr_z)
        return Counts(tpr * counts.positives * odds, fpr * counts.negatives, counts.positives * odds, counts.negatives)
