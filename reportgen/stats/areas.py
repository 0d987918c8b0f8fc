"""Measures of a whole curve, from one pass over its steps."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.curve import Curve, Ladder, Steps


@dataclass(frozen=True)
class Areas:
    auc: float
    average_precision: float
    cubed_ties: float  # the sum of t³ over the groups of t equal scores, for the chance test


def auc_of(curve: Curve) -> float:
    return _auc(curve, sum(map(_lost_duels, curve.steps())))


def areas_of(curve: Curve) -> Areas:
    lost = precision = shared_ties = 0.0
    for steps in curve.steps():
        rise, tied = steps.tp - steps.tp_before, steps.fp - steps.fp_before
        lost += _lost_duels(steps)
        precision += float(rise @ (steps.tp / (steps.tp + steps.fp)))
        shared_ties += 3 * float((rise * tied) @ (rise + tied))
    return Areas(
        auc=_auc(curve, lost),
        average_precision=min(precision / curve.pos.total, 1.0),
        cubed_ties=shared_ties + _cubed_ties(curve.pos) + _cubed_ties(curve.neg),
    )


def _lost_duels(steps: Steps) -> float:
    """The pairs in which the negative outranks the positive; a tie is half of one."""
    return float((steps.tp - steps.tp_before) @ (steps.fp + steps.fp_before)) / 2


def _auc(curve: Curve, lost: float) -> float:
    duels = curve.pos.total * curve.neg.total
    return max((duels - lost) / duels, 0.0)


def _cubed_ties(ladder: Ladder) -> float:
    differs = ladder.scores[1:] != ladder.scores[:-1]
    if differs.all():
        return len(ladder.scores)
    sizes = np.diff(differs.nonzero()[0], prepend=-1.0, append=len(differs))
    return float(sizes**2 @ sizes)
