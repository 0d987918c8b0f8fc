"""The reliability curve and Brier score: whether scores that look like probabilities behave like them."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, distinct
from reportgen.stats.metrics import MetricParams
from reportgen.stats.target import Target

_BINS = 10


@dataclass(frozen=True, eq=False)
class Calibration:
    brier: float
    brier_of_guessing: float  # always giving the prevalence
    predicted: Floats  # the mean score in each bin
    observed: Floats  # the share of positives in it


def calibration_curve(target: Target, metric_params: MetricParams) -> Calibration | None:
    curve = target.curve
    lowest, highest = curve.landmarks(2)[[0, -1]]
    if target.direction == "<=" or lowest < 0 or highest > 1 or curve.has_two_scores:
        return None
    share = metric_params.prevalence or curve.pos.total / (curve.pos.total + curve.neg.total)
    # Bins hold equal parts of the two classes taken as equally common, so that rare positives are not lumped.
    marks = curve.landmarks(200)
    counts = curve.counts(marks)
    edges = distinct(
        marks[:1],
        marks.take((1 - (counts.tpr + counts.fpr) / 2).searchsorted(np.arange(1, _BINS) / _BINS), mode="clip"),
    )
    masses, sums, brier = [], [], 0.0
    for side, truth, weight in ((curve.pos, 1, share), (curve.neg, 0, 1 - share)):
        scores = side.scores.astype(float, copy=False)
        mass = np.broadcast_to(1.0, len(scores)) if side.tail is None else -np.diff(side.tail)
        cuts = side.scores.searchsorted(edges[1:])
        parts = list(zip(np.split(scores, cuts), np.split(mass, cuts), strict=True))
        masses.append(np.array([own.sum() for _, own in parts]) * weight / side.total)
        sums.append(np.array([(part * own).sum() for part, own in parts]) * weight / side.total)
        brier += sum(float(((part - truth) ** 2 * own).sum()) for part, own in parts) * weight / side.total
    (pos_mass, neg_mass), (pos_sum, neg_sum) = masses, sums
    whole = pos_mass + neg_mass
    return Calibration(
        brier=brier,
        brier_of_guessing=share * (1 - share),
        predicted=(pos_sum + neg_sum) / whole,
        observed=pos_mass / whole,
    )
