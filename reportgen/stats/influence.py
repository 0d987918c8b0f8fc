"""The variance of AUCs and of their differences, from each row's influence on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.deploy.policy import oriented
from reportgen.stats.areas import roc_auc
from reportgen.stats.chance import two_sided_p
from reportgen.stats.curve import Curve
from reportgen.stats.resampling import Blocks, Bootstrap
from reportgen.stats.target import Target, midshares


def auc_influence(target: Target, mass: Floats) -> tuple[float, Floats]:
    """The AUC under these weights, and its influence function: each row's DeLong placement, centred and scaled."""
    mass = np.ldexp(mass, -math.frexp(mass.sum())[1])  # to a sum of about 1, by a power of two, which loses nothing
    n_ranks = int(target.ranks[target.order[-1]]) + 1
    cells = target.ranks + n_ranks * target.positive
    negatives, positives = np.bincount(cells, mass, 2 * n_ranks).reshape(2, n_ranks)
    beats, loses_to = midshares(negatives), 1 - midshares(positives)
    auc = min(max(float(beats @ positives / positives.sum()), 0.0), 1.0)
    by_cell = np.concatenate([(loses_to - auc) / negatives.sum(), (beats - auc) / positives.sum()])
    return auc, by_cell[cells] * mass


def micro_auc_influence(targets: Sequence[Target]) -> tuple[float, Floats]:
    """The same for the AUC of all the targets' scores as one curve. A row's influence adds up over the targets."""
    first, weights = targets[0], None if targets[0].weights is None else np.tile(targets[0].weights, len(targets))
    all_positive = np.concatenate([own.positive for own in targets])
    all_scores = np.concatenate([own.scores for own in targets])
    pooled = Curve.of(all_positive, all_scores, weights, first.direction)
    auc, mass, influence = roc_auc(pooled), first.mass, np.zeros(len(first.positive))
    for target in targets:  # one at a time, since ranking all the scores together takes far more memory
        scores, order = oriented(target.scores, first.direction), target.order
        positive = target.positive[order]
        if len(rows := order.compress(positive)):
            influence[rows] += (1 - pooled.neg.share_above(scores[rows]) - auc) * (mass[rows] / pooled.pos.total)
        if len(rows := order.compress(~positive)):
            influence[rows] += (pooled.pos.share_above(scores[rows]) - auc) * (mass[rows] / pooled.neg.total)
    return auc, influence


@dataclass(frozen=True, eq=False)
class SamplingDesign:
    """How the rows were sampled: independently within each class, or else in blocks."""

    truth: Ints
    blocks: Blocks | None
    bootstrap: Bootstrap

    def variance(self, influence: Floats) -> float | None:
        """DeLong's where its assumptions hold, and otherwise the block bootstrap's, to first order."""
        if self.blocks is None:
            sizes = np.bincount(self.truth)
            sums = np.bincount(self.truth, influence)
            squares = np.bincount(self.truth, influence**2) - sums**2 / np.maximum(sizes, 1)
            if np.count_nonzero(sizes > 1) < min(len(sizes), 2):
                return None
            return max(float(squares @ (sizes / np.maximum(sizes - 1, 1))), 0.0)
        count = self.blocks.size
        if self.bootstrap.resamples < 2 or count < 2:
            return None
        deviations = self.bootstrap.draws(count) @ np.bincount(self.blocks.of_row, influence, count)
        unbiased = float(deviations.var()) * count / (count - 1)
        return unbiased * self.bootstrap.few_units(min(count, self.bootstrap.resamples))


def paired_p(difference: float, variance: float | None) -> float | None:
    """The two-sided z-test of a paired difference: DeLong's test, when the variance is DeLong's."""
    if abs(difference) < 1e-15:
        return 1.0
    if variance is None:
        return None
    return two_sided_p(difference / math.sqrt(variance)) if variance else 0.0


def holm(ps: list[float], tests: int) -> list[float]:
    """Holm's step-down adjustment, as if these were the smallest of so many p-values."""
    order = np.argsort(ps, kind="stable")
    adjusted = np.empty(len(ps))
    adjusted[order] = np.minimum(np.maximum.accumulate(np.array(ps)[order] * (tests - np.arange(len(ps)))), 1)
    return list(map(float, adjusted))
