"""Whether scores that look like probabilities behave like them: the reliability curve, Brier score, slope and O:E."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints, distinct
from reportgen.stats.calibration_fit import CalibrationSample
from reportgen.stats.intervals import Estimate
from reportgen.stats.metrics import MetricParams
from reportgen.stats.resampling import Bootstrap
from reportgen.stats.target import Target

_BINS = 10


@dataclass(frozen=True, eq=False)
class Calibration:
    brier: float
    brier_of_guessing: float  # always giving the prevalence
    predicted: Floats  # the mean score in each bin
    observed: Floats  # the share of positives in it
    slope: Estimate  # of the label's logistic regression on the score's logit; ideally 1
    intercept: Estimate  # with the logit as an offset: calibration-in-the-large; ideally 0
    observed_to_expected: Estimate  # positives over the sum of the scores; ideally 1


def calibration_curve(
    target: Target, metric_params: MetricParams, bootstrap: Bootstrap, groups: Ints | None
) -> Calibration | None:
    """How well the scores do as probabilities, or None if they are not such.

    Scores of exactly 0 or 1 have no logit, and any stand-in would decide the slope. They are left out of the slope and
    the intercept, which does not bias a calibrated model's, and count in everything else.

    Args:
        target: The labels, scores and weights.
        metric_params: Its prevalence, if any, reweights the classes.
        bootstrap: Gives the confidence of the Wald intervals.
        groups: A hash for each row, equal among rows that are not independent.
    """
    curve = target.curve
    lowest, highest = curve.landmarks(2)[[0, -1]]
    if target.direction == "<=" or lowest < 0 or highest > 1 or curve.has_two_scores:
        return None
    share = metric_params.prevalence or curve.pos.total / (curve.pos.total + curve.neg.total)
    sample = CalibrationSample(target, share, metric_params.prevalence is not None, groups, bootstrap)
    with np.errstate(all="ignore"):  # whatever is not finite ends as undefined
        slope, intercept, ratio = sample.estimates()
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
    filled = whole > 0  # a bin's weight can be lost in rounding beside far greater ones
    return Calibration(
        brier=brier,
        brier_of_guessing=share * (1 - share),
        predicted=(pos_sum + neg_sum)[filled] / whole[filled],
        observed=pos_mass[filled] / whole[filled],
        slope=slope,
        intercept=intercept,
        observed_to_expected=ratio,
    )
