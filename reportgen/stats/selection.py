"""Bootstrap replicates of the choice of setting, and the optimism of that choice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from reportgen.arrays import Floats
from reportgen.stats.intervals import Optimism
from reportgen.stats.metrics import AREAS
from reportgen.stats.replicates import Replicates
from reportgen.stats.resampling import Bootstrap


@dataclass(frozen=True, eq=False)
class Selection:
    win_rates: Floats
    could_trail_by: list[float | None]  # on the objective, for each setting that these rows cannot tell from the winner
    optimism: Optimism  # of several classes, their mean
    target_optimism: list[Optimism]
    area_optimism: dict[str, float]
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
    rates, areas = np.zeros(2), np.zeros(len(AREAS))
    for setting, won in zip(settings, wins, strict=True):
        if len(won):
            shares = 1 / sharers[won] / decided
            rates += np.array([setting.tpr_optimism[won], setting.fpr_optimism[won]]) @ shares
            areas += setting.area_influence @ (shares @ bootstrap.draws(setting.area_influence.shape[1])[won])
    offsets = settings[winner].class_offsets
    return Selection(
        win_rates=np.array([(1 / sharers[won]).sum() / decided for won in wins]),
        could_trail_by=[_could_trail_by(settings[winner], other, bootstrap.z) for other in settings],
        optimism=Optimism(*rates.tolist()),
        target_optimism=[
            Optimism(*own) for own in (rates + (np.zeros((1, 2)) if offsets is None else offsets)).tolist()
        ],
        area_optimism=dict(zip(AREAS, areas.tolist(), strict=True)),
        threshold_range=_threshold_range(settings[winner], bootstrap.confidence),
    )


def _could_trail_by(winner: Replicates, other: Replicates, z: float) -> float | None:
    """The upper end of the interval of the winner's lead, if that interval reaches zero."""
    both = winner.feasible & other.feasible & np.isfinite(winner.merit) & np.isfinite(other.merit)
    lead = winner.merit[both] - other.merit[both]
    if len(lead) < 2 or (mean := float(lead.mean())) > (reach := z * float(lead.std())):
        return None
    return max(mean + reach, 0.0)


def _threshold_range(winner: Replicates, confidence: float) -> tuple[float, float] | None:
    chosen = np.sort(winner.thresholds[winner.chosen[winner.feasible]])
    chosen = chosen[np.isfinite(chosen)]
    tail = int(len(chosen) * (1 - confidence) / 2)
    return (float(chosen[tail]), float(chosen[-1 - tail])) if len(chosen) else None
