"""Bootstrap replicates of the choice of threshold: it is made again on every resample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, distinct
from reportgen.deploy.policy import Cutoff, in_precision_of, oriented
from reportgen.stats.block_tallies import area_influence, block_tallies
from reportgen.stats.choice import fixed_threshold
from reportgen.stats.counts import Counts, Tally
from reportgen.stats.curve import Curve, SortedScores
from reportgen.stats.cuts import Cuts
from reportgen.stats.metrics import AREAS, METRIC, MetricParams
from reportgen.stats.objective import Objective
from reportgen.stats.resampling import Blocks, Bootstrap
from reportgen.stats.target import Target
from reportgen.stats.zone import pairs_in_order

_NEARBY = np.linspace(-1, 1, 25) * abs(np.linspace(-1, 1, 25))  # closest together at the chosen point


@dataclass(frozen=True, eq=False)
class Replicates:
    """For each resample, how the rule that it chose looked there, and how much of that was optimism."""

    shortfall: Floats  # zero where the conditions are met; a single zero if there are none
    merit: Floats  # zero where they are not, and -inf where it is undefined
    distance: Floats  # which breaks ties
    optimism: Floats  # for the first fields of `Optimism`: the rate in the resample, less the rate on all rows
    area_influence: Floats  # by area and block
    thresholds: Floats
    chosen: Ints
    class_offsets: Floats | None = None  # by class and rate: its mean optimism, less the mean over the classes

    @property
    def feasible(self) -> Bools:
        feasible: Bools = (self.shortfall == 0) & (self.merit > -np.inf)
        return feasible

    def areas(self, name: str, observed: float, bootstrap: Bootstrap) -> Floats:
        """One of the `AREAS` in each resample, to first order."""
        influence = self.area_influence[list(AREAS).index(name)]
        areas: Floats = observed + bootstrap.draws(len(influence)) @ influence
        return areas


class Picks(NamedTuple):
    """The option that each resample takes."""

    chosen: Ints
    merit: Floats
    shortfall: Floats

    @classmethod
    def among(cls, merits: Floats, shortfalls: Floats | None, distances: Floats | None) -> "Picks":
        """Each has a row for every option. As in the real choice, a tie goes to the least distance."""
        shortfall = np.zeros(1, np.float32)
        if shortfalls is not None:
            shortfall = shortfalls.min(axis=0)
            merits = np.where(shortfalls > shortfall, -np.inf, np.where(shortfall > 0, 0, merits))
        merits = np.fmax(merits, -np.inf)
        best = merits.max(axis=0)
        leads = merits == best
        if distances is not None:
            distances = np.where(leads, np.fmax(distances, -np.inf), np.inf)
            leads = distances == distances.min(axis=0)
        # The first that leads. `argmax` takes several times as long down the columns.
        from_last = np.arange(len(leads), 0, -1, dtype=np.min_scalar_type(len(leads)))
        chosen = len(leads) - (leads * from_last[:, None]).max(axis=0).astype(np.intp)
        return cls(chosen, best.astype(np.float32), shortfall.astype(np.float32))


def bootstrap_choice(
    target: Target, cutoff: Cutoff, objective: Objective, bootstrap: Bootstrap, blocks: Blocks
) -> Replicates:
    """`cutoff` is the one chosen on all rows."""
    curve, metric_params = target.curve, objective.metric_params
    if cutoff.review:
        uppers = near_cutoff(curve, cutoff, bool(objective.fixed), step=3)
        lowers = near_cutoff(curve, cutoff.review, bool(objective.fixed_review), step=3)
    thresholds = distinct(uppers, lowers)[::-1] if cutoff.review else _thresholds(curve, cutoff, objective)
    tallies = block_tallies(target, thresholds, blocks)
    drawn = (tallies.reshape(len(tallies), -1).T @ bootstrap.draws(len(tallies)).T).reshape(*tallies.shape[1:], -1)
    (negatives, positives), costs = drawn[:2], drawn[2:, :-1]
    counts = Counts(positives[:-1], negatives[:-1], positives[-1], negatives[-1], volume=target.volume)
    counts, observed = counts._replace(spent=costs[0] if len(costs) else 0), curve.counts(thresholds)
    if cutoff.review:
        upper, lower = pairs_in_order(thresholds, uppers, lowers)
        counts = Cuts(counts, costs[1] if len(costs) else None).zone(upper, lower)
        observed, thresholds = Cuts.of(curve, thresholds).zone(upper, lower), thresholds[upper]

    merits, distance = objective.merit(counts), METRIC["review_rate" if metric_params.review else "corner_distance"]
    picks = Picks.among(
        merits,
        resampled_shortfalls(counts, observed, merits, objective) if objective.conditions else None,
        None if objective.metric is distance else distance.of(counts, metric_params),
    )
    there = counts.at((picks.chosen, np.arange(len(picks.chosen))))
    return Replicates(
        shortfall=picks.shortfall,
        merit=picks.merit,
        distance=distance.of(there, metric_params).astype(np.float16),
        optimism=rate_optimism(there, observed.at(picks.chosen), metric_params),
        area_influence=area_influence(tallies, metric_params),
        thresholds=oriented(thresholds, curve.direction),
        chosen=picks.chosen.astype(np.min_scalar_type(len(thresholds))),
    )


def rate_optimism(there: Counts, observed: Counts, metric_params: MetricParams) -> Floats:
    """By rate, in the order of `Optimism`. A plain threshold has only two."""

    def rates(c: Counts) -> list[Floats]:
        if not (metric_params.review or metric_params.costs_by_row):
            return [c.tpr, c.fpr]
        return [c.tpr, c.fpr, c.reviewed_pos / c.positives, c.reviewed_neg / c.negatives, c.spent / c.total]

    with np.errstate(invalid="ignore", divide="ignore"):
        return np.array([own - whole for own, whole in zip(rates(there), rates(observed), strict=True)], np.float32)


def resampled_shortfalls(counts: Tally, observed: Tally, merits: Floats, objective: Objective) -> Floats:
    # A margin is slow to work out, and moves little from one resample to the next.
    margins = np.array(objective.gaps(observed), np.float32) - np.array(objective.observed_gaps(observed), np.float32)
    gaps = zip(objective.observed_gaps(counts), margins, strict=True)
    return objective.shortfall(counts, [gap + margin[:, None] - 1e-6 for gap, margin in gaps], merits)


def macro_average(by_class: Sequence[Replicates]) -> Replicates:
    """Several classes choose their setting by the summed shortfall, then the mean merit."""
    if len(by_class) == 1:
        return by_class[0]
    optimism = np.nan_to_num([own.optimism for own in by_class])
    means = optimism.mean(axis=2)
    return replace(
        by_class[0],
        shortfall=np.sum(np.broadcast_arrays(*(own.shortfall for own in by_class)), axis=0),
        merit=np.mean([own.merit for own in by_class], axis=0, dtype=float).astype(np.float32),
        optimism=optimism.mean(axis=0),
        area_influence=np.mean([own.area_influence for own in by_class], axis=0),
        class_offsets=means - means.mean(axis=0),
    )


def _thresholds(curve: Curve, cutoff: Cutoff, objective: Objective) -> Floats:
    """Descending, and dense only where the choice falls."""
    if objective.fixed:
        return fixed_threshold(curve, cutoff)
    scores, centre = curve.pos.scores, in_precision_of(curve.pos.scores, curve.signed(cutoff.boundary))
    coarse = curve.landmarks(24 if objective.by in AREAS else 6)
    marks = np.concatenate([_around(curve.pos, centre), _around(curve.neg, centre), coarse])
    # Lowering a threshold past negatives alone never helps, so each moves up to a positive's score.
    snapped = scores.take(scores.searchsorted(marks), mode="clip")
    return distinct(snapped, marks[[marks.argmin()]], curve.nothing)[::-1]


def near_cutoff(curve: Curve, cutoff: Cutoff, is_fixed: bool, step: int = 1) -> Floats:
    """The thresholds that a resample may choose in its place."""
    if is_fixed:
        return fixed_threshold(curve, cutoff)
    centre = in_precision_of(curve.pos.scores, curve.signed(cutoff.boundary))
    sides = [side for side in (curve.pos, curve.neg) if len(side.scores)]
    return distinct(*(own for side in sides for own in (_around(side, centre)[::step], side.scores[:1])), curve.nothing)


def _around(side: SortedScores, centre: np.floating) -> Floats:
    """The best threshold wanders about as the two-thirds power of the rows on its nearer side."""
    index = int(side.scores.searchsorted(centre))
    reach = 4 * (min(index, len(side.scores) - index) + 8) ** (2 / 3)
    places: Ints = np.round(index + reach * _NEARBY).astype(np.intp)
    return side.scores.take(places, mode="clip")
