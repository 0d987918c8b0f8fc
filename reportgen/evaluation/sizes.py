"""How many independent rows a target's are worth to a rule, under weights and groups."""

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.stats.intervals import EffectiveSizes, design_effect, effective_size
from reportgen.stats.target import Target

_ENOUGH_FLAGS = 30  # to judge how alike a group's rows are


def sizes_at(target: Target, groups: Ints | None, recall: float, fpr: float) -> EffectiveSizes:
    """At these rates: groups agree most in the middle."""
    if target.weights is None and groups is None:
        return EffectiveSizes(target.n_pos, len(target.positive) - target.n_pos, len(target.positive))

    def size_of_class(side: Bools, rate: float) -> float:
        if not side.any():
            return 0.0
        rank = target.share_below(target.mass * side)[side]
        # Weights are judged at the rate itself, and the likeness of groups where there are enough flags.
        least = np.minimum(np.array([1, _ENOUGH_FLAGS]) / len(rank), 0.5)
        flags, alike = (rank > 1 - cut for cut in np.clip(np.nan_to_num(rate), least, 1 - least))
        return _size(target.mass[side], flags, alike, None if groups is None else groups[side])

    positives, negatives = size_of_class(target.positive, recall), size_of_class(~target.positive, fpr)
    return EffectiveSizes(positives, negatives, size_to_prevalence(target, groups))


def size_to_prevalence(target: Target, groups: Ints | None) -> float:
    if target.weights is None and groups is None:
        return len(target.positive)
    return _size(target.mass, target.positive, target.positive, groups)


def _size(weights: Floats, flags: Bools, alike: Bools, units: Ints | None) -> float:
    if units is None or not len(weights):
        return effective_size(weights, flags)
    return max(effective_size(weights, flags) / design_effect(weights, alike, units), 1.0)
