"""The choice of setting, made again on every resample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.stats.arrays import Bools, Floats
from reportgen.stats.replicates import UNMET, Replicates
from reportgen.stats.resampling import Design


@dataclass(frozen=True, eq=False)
class Selection:
    win_rates: Floats
    level: Bools  # with the winner, as far as these rows can tell
    tpr_luck: float  # of the resamples' winners, on average
    fpr_luck: float
    threshold_range: tuple[float, float] | None  # of the winner's own best threshold


def selection_of(settings: Sequence[Replicates], winner: int, design: Design) -> Selection:
    best, nearest = settings[0].merit, np.full(design.resamples, np.inf, np.float16)
    for each in settings:
        best = np.maximum(best, each.merit)
    for each in settings:
        nearest = np.fmin(nearest, each.distance, where=each.merit == best, out=nearest)
    wins = [((each.merit == best) & (each.distance == nearest)).nonzero()[0] for each in settings]
    sharers = np.bincount(np.concatenate(wins), minlength=design.resamples)
    decided = int(np.count_nonzero(sharers)) or 1  # a resample that lacks a class has no winner
    luck = np.zeros(2)
    for each, won in zip(settings, wins, strict=True):
        luck += np.array([each.tpr_luck[won], each.fpr_luck[won]]) @ (1 / sharers[won])
    tpr_luck, fpr_luck = luck / decided
    return Selection(
        win_rates=np.array([(1 / sharers[won]).sum() / decided for won in wins]),
        level=np.array([_is_level(settings[winner].merit, each.merit, design.z) for each in settings]),
        tpr_luck=float(tpr_luck),
        fpr_luck=float(fpr_luck),
        threshold_range=_threshold_range(settings[winner], design.confidence),
    )


def _is_level(winner: Floats, other: Floats, z: float) -> bool:
    both = (winner > UNMET) & (other > UNMET)
    lead = winner[both] - other[both]
    return len(lead) > 1 and float(lead.mean()) <= z * float(lead.std())


def _threshold_range(winner: Replicates, confidence: float) -> tuple[float, float] | None:
    chosen = np.sort(winner.thresholds[winner.chosen[winner.merit > UNMET]])
    chosen = chosen[np.isfinite(chosen)]
    tail = int(len(chosen) * (1 - confidence) / 2)
    return (float(chosen[tail]), float(chosen[-1 - tail])) if len(chosen) else None
