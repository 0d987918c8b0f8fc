"""Conditions that hold on new data, and not only on these rows.

A condition's slack is how many standard errors the rates could be off before it broke. Having chosen the rule on
these rows uses up some of that, and the rest gives the chance that it holds.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.stats.counts import Agreement, Counts, Tally
from reportgen.stats.intervals import EffectiveSizes, wilson
from reportgen.stats.metrics import Metric, MetricParams

# Margins and slacks are both taken from these, so that a point that meets a margin has at least that slack.
Z_GRID = np.concatenate([np.arange(1, 120) / 20, np.arange(24, 148) / 4])
_STEPS = np.array([step for step in product((-1.0, 0.0, 1.0), repeat=3) if any(step)])
_DIRECTIONS = _STEPS / np.linalg.norm(_STEPS, axis=1, keepdims=True)
_TRADED = 2.0  # slack that a condition may lose while a tighter one is given its margin
# With a review zone each metric is a share: of these cells, against those.
_SHARES = {
    "recall": ("tp reviewed_pos", "fn"),
    "fnr": ("fn", "tp reviewed_pos"),
    "specificity": ("tn reviewed_neg", "fp"),
    "fpr": ("fp", "tn reviewed_neg"),
    "precision": ("tp", "fp"),
    "npv": ("tn", "fn"),
    "accuracy": ("tp tn", "fp fn"),
    **dict.fromkeys(["flag_rate", "flags"], ("tp fp", "reviewed_pos reviewed_neg fn tn")),
    **dict.fromkeys(["review_rate", "reviews"], ("reviewed_pos reviewed_neg", "tp fp fn tn")),
}


@dataclass(frozen=True)
class Margin:
    z: Any  # a float, or an array that broadcasts with the counts
    sizes: EffectiveSizes | None = None  # filled in for each curve

    def outcomes(self, metrics: Sequence[Metric], counts: Tally, metric_params: MetricParams) -> list[Floats]:
        """For each metric, along a new first axis, what it could be if these rows were `z` off."""
        assert self.sizes is not None
        sizes, axes = self.sizes, max(np.ndim(counts[0]), np.ndim(self.z))
        either_way = self.z * np.reshape([-1, 1], (2, *[1] * axes))
        is_plain = isinstance(counts, Counts) and not metric_params.review

        with np.errstate(all="ignore"):
            moved = _moved_agreement(counts, sizes, either_way) if isinstance(counts, Agreement) else counts
            moved = _scenarios(moved, sizes, self.z, axes) if is_plain and isinstance(moved, Counts) else moved

            def outcome(metric: Metric) -> Any:
                if metric.name == "cost" and (metric_params.costs_by_row or not is_plain):
                    return metric.of(counts, metric_params) + sizes.cost.shift(either_way)
                if isinstance(counts, Counts) and metric_params.review:
                    return _moved_share(metric, metric_params.at_prevalence(counts), sizes, either_way)
                return metric.of(moved, metric_params)

            return list(map(outcome, metrics))


def _scenarios(counts: Counts, sizes: EffectiveSizes, z: Any, axes: int) -> Counts:
    """The counts if recall, false alarm rate and prevalence were together `z` off, in each direction."""
    tpr_z, fpr_z, share_z = z * _DIRECTIONS.T.reshape(3, -1, *[1] * axes)
    share, rest = counts.positives / counts.total, counts.negatives / counts.total
    odds = np.exp(np.clip(share_z / np.sqrt(sizes.cases * share * rest), -30, 30))
    tpr, fpr = wilson(counts.tpr, sizes.positives, tpr_z), wilson(counts.fpr, sizes.negatives, fpr_z)
    return Counts(tpr * share * odds, fpr * rest, share * odds, rest, volume=counts.volume)


def _moved_agreement(agreement: Agreement, sizes: EffectiveSizes, z: Any) -> Agreement:
    """Kappa and MCC move with the accuracy."""
    answered = sizes.cases * (1 - agreement.review_rate)
    return agreement._replace(
        accuracy=wilson(agreement.accuracy, answered, z),
        balanced_accuracy=wilson(agreement.balanced_accuracy, answered * agreement.balance, z),
        review_rate=wilson(agreement.review_rate, sizes.cases, z),
    )


def _moved_share(metric: Metric, counts: Counts, sizes: EffectiveSizes, z: Any) -> Any:
    """Wilson's bound on a share, for as many rows as its cells are worth."""
    units = counts.positives / sizes.positives, counts.negatives / sizes.negatives  # the weight of one such row

    def weight_and_unit(names: str) -> tuple[Any, Any]:
        cells = [(getattr(counts, name), units[name in ("fp", "tn", "reviewed_neg")]) for name in names.split()]
        mean_unit = sum((cell + unit) * unit for cell, unit in cells) / sum(cell + unit for cell, unit in cells)
        return sum(cell for cell, _ in cells), mean_unit

    (part, part_unit), (rest, rest_unit) = map(weight_and_unit, _SHARES[metric.name])
    share = part / (part + rest)
    bound = wilson(share, (part + rest) / ((1 - share) * part_unit + share * rest_unit), z)
    return bound if metric.unit == "share" else bound * counts.volume


def risk_of_breaking(slacks: Floats) -> float:
    """The chance that any of these conditions breaks, taking their errors as independent and normal."""
    risks = [math.erfc(slack / math.sqrt(2)) / 2 for slack in slacks.ravel().tolist()]
    return 1.0 if 1 in risks else -math.expm1(sum(math.log1p(-risk) for risk in risks))


def margin_for(risk: float, bias: float, slacks: Sequence[Floats]) -> float:
    """The least z that keeps the risk this low, when choosing uses up `bias` of each slack.

    `slacks` are the best point's, by target and condition. Each target's tightest will end up at z, and so may others.
    """
    spare = np.concatenate([np.append(-np.inf, np.sort(own)[1:] - _TRADED) for own in slacks])
    place = bisect_left(Z_GRID, True, key=lambda z: risk_of_breaking(np.maximum(z, spare) - bias) <= risk)
    return float(Z_GRID.take(place, mode="clip"))
