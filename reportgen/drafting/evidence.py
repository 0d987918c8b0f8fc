"""How a column of scores bears on a column of classes."""

from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints

_CLEAR, _STRONG = 2.0, 3.5  # standard errors


class Separation(NamedTuple):
    auc: float
    z: float
    is_perfect: bool

    @property
    def gap(self) -> float:
        return abs(self.auc - 0.5)

    @property
    def points(self) -> int:
        """For or against this being a model's score for these classes. Few rows can say little against it."""
        gap, z = self.gap, abs(self.z)
        if z >= _CLEAR and gap >= 0.05:
            return 3 if gap >= 0.15 else 2
        return -2 if gap == 0 or gap / z * _STRONG < 0.3 else 0


def midranks(scores: Floats) -> Floats:
    """With NaN where there is no score."""
    known = ~np.isnan(scores)
    _, inverse, counts = np.unique(scores[known], return_inverse=True, return_counts=True)
    ranks = np.full(len(scores), np.nan)
    ranks[known] = (counts.cumsum() - (counts - 1) / 2)[inverse]
    return ranks


def separation(ranks: Floats, classes: Ints, positive: int) -> Separation:
    """Of one class from the others, by the Mann-Whitney statistic."""
    usable: Bools = (classes >= 0) & ~np.isnan(ranks)
    ranks, is_positive = ranks if usable.all() else midranks(ranks[usable]), classes[usable] == positive
    positives, negatives = int(is_positive.sum()), int((~is_positive).sum())
    if not positives or not negatives:
        return Separation(0.5, 0, is_perfect=False)
    auc = float(ranks[is_positive].sum() - positives * (positives + 1) / 2) / (positives * negatives)
    error = np.sqrt((positives + negatives + 1) / (12 * positives * negatives))
    return Separation(auc, (auc - 0.5) / error, is_perfect=auc in (0, 1))


def best_separation(ranks: Floats, classes: Ints) -> Separation:
    """Of whichever large class one score parts best from the rest. Of two, the second is the positive."""
    counts = np.bincount(classes[classes >= 0], minlength=2)
    if len(counts) == 2:
        return separation(ranks, classes, 1)
    found = max((separation(ranks, classes, code) for code in counts.argsort()[-4:]), key=lambda own: abs(own.z))
    return found._replace(is_perfect=False)


def top_class_separation(top: Ints, classes: Ints) -> Separation:
    """Of answers, or top scores, that are coded like the classes: their agreement beyond chance, on the AUC's scale."""
    usable = (classes >= 0) & (top >= 0)
    top, classes, rows = top[usable], classes[usable], max(int(usable.sum()), 1)
    size = max(top.max(initial=0), classes.max(initial=0)) + 1
    chance = float(np.bincount(top, minlength=size) @ np.bincount(classes, minlength=size)) / rows**2
    agreement = float((top == classes).sum()) / rows
    if not 0 < chance < 1:
        return Separation(0.5, 0, is_perfect=agreement == 1)
    z = (agreement - chance) / np.sqrt(chance * (1 - chance) / rows)
    return Separation(0.5 + (agreement - chance) / (1 - chance) / 2, z, is_perfect=agreement == 1)
