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
    target_optimism: list[Optimism]  # if each has a threshold of its own
    area_optimism: dict[str, float]
    threshold_range: tuple[float, float] | None  # of the winner's own best threshold


def bootstrap_selection(
    settings: Sequence[Replicates], winner: int, bootstrap: Bootstrap, prices: Sequence[float] = (), within: float = 0
) -> Selection:
    """Each resample picks as the real choice does: by shortfall, then merit, then distance to the corner.

    Given `prices`, it takes the cheapest of the settings whose merit is `within` so much of the best.
    """
    least = reduce(np.minimum, (setting.shortfall for setting in settings))
    merits = [np.where(own.shortfall > least, np.nan, own.merit) if len(least) > 1 else own.merit for own in settings]
    if prices:
        floor, offers = reduce(np.fmax, merits) - within - 1e-6, list(zip(merits, prices, strict=True))
        lowest = reduce(np.minimum, (np.where(merit >= floor, price, np.inf) for merit, price in offers))
        merits = [np.where(price == lowest, merit, np.nan) for merit, price in offers]

    best, nearest = reduce(np.fmax, merits), np.full(bootstrap.resamples, np.inf, np.float16)
    leading = [(merit == best, setting.distance) for merit, setting in zip(merits, settings, strict=True)]
    for leads, distance in leading:
        np.fmin(nearest, distance, where=leads, out=nearest)
    wins = [(leads & (distance == nearest)).nonzero()[0] for leads, distance in leading]
    sharers = np.bincount(np.concatenate(wins), minlength=bootstrap.resamples)
    decided = int(np.count_nonzero(sharers)) or 1  # a resample that lacks a class has no winner
    rates, areas = np.zeros(len(settings[winner].optimism)), np.zeros(len(AREAS))
    for setting, won in zip(settings, wins, strict=True):
        if len(won):
            shares = 1 / sharers[won] / decided
            rates += setting.optimism[:, won] @ shares
            areas += setting.area_influence @ (shares @ bootstrap.draws(setting.area_influence.shape[1])[won])
    offsets = settings[winner].class_offsets
    return Selection(
        win_rates=np.array([(1 / sharers[won]).sum() / decided for won in wins]),
        could_trail_by=[_could_trail_by(settings[winner], other, bootstrap.z) for other in settings],
        optimism=Optimism(*rates.tolist()),
        target_optimism=[] if offsets is None else [Optimism(*own) for own in (rates + offsets).tolist()],
        area_optimism=dict(zip(AREAS, areas.tolist(), strict=True)),
        threshold_range=_threshold_range(settings[winner], bootstrap.confidence),
    )


def _could_trail_by(winner: Replicates, other: Replicates, z: float) -> float | None:
    """The upper end of the interval of the winner's lead, if that interval reaches zero."""
    both = winner.feasible & other.feasible & np.isfinite(winner.merit) & np.isfinite(other.merit)
    lead = winner.merit[both] - other.merit[both]
    if len(lead) < 2 or abs(mean := float(lead.mean())) > (reach := z * float(lead.std())):
        return None
    return max(mean + reach, 0.0)


def _threshold_range(winner: Replicates, confidence: float) -> tuple[float, float] | None:
    if not len(winner.thresholds):
        return None
    chosen = np.sort(winner.thresholds[winner.chosen[winner.feasible]])
    chosen = chosen[np.isfinite(chosen)]
    tail = int(len(chosen) * (1 - confidence) / 2)
    return (float(chosen[tail]), float(chosen[-1 - tail])) if len(chosen) else None
