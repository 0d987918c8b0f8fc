"""Bootstrap replicates of the choice of setting, and the optimism of that choice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.stats.intervals import Optimism
from reportgen.stats.replicates import Replicates
from reportgen.stats.resampling import Bootstrap


@dataclass(frozen=True, eq=False)
class Selection:
    win_rates: Floats
    indistinguishable: Bools  # from the winner, as far as these rows can tell
    optimism: Optimism
    threshold_range: tuple[float, float] | None  # of the winner's own best threshold


def bootstrap_selection(settings: Sequence[Replicates], winner: int, bootstrap: Bootstrap) -> Selection:
    """Each resample picks as the real choice does: by shortfall, then merit, then distance to the corner."""
    least = reduce(np.minimum, (setting.shortfall for setting in settings))

    def merit(setting: Replicates) -> Floats:
        return np.where(setting.shortfall > least, np.nan, setting.merit) if len(least) > 1 else setting.merit

    best, nearest = reduce(np.fmax, map(merit, settings)), np.full(bootstrap.resamples, np.inf, np.float16)
    for setting in settings:
        np.fmin(nearest, setting.distance, where=merit(setting) == best, out=nearest)
    wins = [((merit(setting) == best) & (setting.distance == nearest)).nonzero()[0] for setting in settings]
    sharers = np.bincount(np.concatenate(wins), minlength=bootstrap.resamples)
    decided = int(np.count_nonzero(sharers)) or 1  # a resample that lacks a class has no winner
    optimism = np.zeros(2)
    for setting, won in zip(settings, wins, strict=True):
        optimism += np.array([setting.tpr_optimism[won], setting.fpr_optimism[won]]) @ (1 / sharers[won])
    return Selection(
        win_rates=np.array([(1 / sharers[won]).sum() / decided for won in wins]),
        indistinguishable=np.array([_indistinguishable(settings[winner], other, bootstrap.z) for other in settings]),
        optimism=Optimism(*(optimism / decided).tolist()),
        threshold_range=_threshold_range(settings[winner], bootstrap.confidence),
    )


def _indistinguishable(winner: Replicates, other: Replicates, z: float) -> bool:
    both = winner.feasible & other.feasible
    lead = winner.merit[both] - other.merit[both]
    return len(lead) > 1 and float(lead.mean()) <= z * float(lead.std())


def _threshold_range(winner: Replicates, confidence: float) -> tuple[float, float] | None:
    chosen = np.sort(winner.thresholds[winner.chosen[winner.feasible]])
    chosen = chosen[np.isfinite(chosen)]
    tail = int(len(chosen) * (1 - confidence) / 2)
    return (float(chosen[tail]), float(chosen[-1 - tail])) if len(chosen) else None
