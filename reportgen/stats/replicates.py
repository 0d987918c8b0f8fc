"""Bootstrap replicates of the choice of threshold: it is made again on every resample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, distinct
from reportgen.deploy.policy import Cutoff, in_precision_of, oriented
from reportgen.stats.areas import Areas
from reportgen.stats.curve import Curve, SortedScores
from reportgen.stats.metrics import AREAS, METRIC, Counts
from reportgen.stats.objective import Objective
from reportgen.stats.resampling import MOST_BLOCKS, Blocks, Bootstrap
from reportgen.stats.target import Target

_CHUNK = 1 << 13
_NEARBY = np.linspace(-1, 1, 25) * abs(np.linspace(-1, 1, 25))  # closest together at the chosen point


@dataclass(frozen=True, eq=False)
class Replicates:
    """For each resample, how the threshold that it chose looked there, and how much of that was optimism."""

    shortfall: Floats  # zero where the conditions are met; a single zero if there are none
    merit: Floats  # zero where they are not, and -inf where it is undefined
    distance: Floats  # to the corner, which breaks ties
    tpr_optimism: Floats  # the rate in the resample, less the rate on all rows
    fpr_optimism: Floats
    area_influence: Floats  # by area and block
    thresholds: Floats
    chosen: Ints
    class_offsets: Floats | None = None  # by class and rate: its mean optimism, less the mean over the classes

    @property
    def feasible(self) -> Bools:
        feasible: Bools = (self.shortfall == 0) & (self.merit > -np.inf)
        return feasible


def bootstrap_choice(
    target: Target, cutoff: Cutoff, areas: Areas, objective: Objective, bootstrap: Bootstrap, blocks: Blocks
) -> Replicates:
    """`cutoff` is the one chosen on all rows."""
    curve = target.curve
    if blocks.size == MOST_BLOCKS:  # a mean needs fewer blocks than a variance does, and they cost time
        blocks = Blocks(blocks.of_row // 2, MOST_BLOCKS // 2)
    thresholds = _thresholds(curve, cutoff, objective)
    observed, tallies = curve.counts(thresholds), _block_counts(target, thresholds, blocks)
    draws = bootstrap.draws(len(tallies))
    drawn = tallies.reshape(len(tallies), -1).T @ draws.T
    negatives, positives = drawn.reshape(2, len(thresholds) + 1, -1)
    counts = Counts(positives[:-1], negatives[:-1], positives[-1], negatives[-1])  # a row for each threshold

    merits, shortfall = objective.merit(counts), np.zeros(1, np.float32)
    if objective.conditions:
        shortfalls = _shortfalls(counts, observed, merits, objective)
        shortfall = shortfalls.min(axis=0)
        merits = np.where(shortfalls > shortfall, -np.inf, np.where(shortfall > 0, 0, merits))
    chosen = _best(np.fmax(merits, -np.inf), counts, objective)
    at_chosen = (chosen, np.arange(len(chosen)))
    there = Counts(counts.tp[at_chosen], counts.fp[at_chosen], counts.positives, counts.negatives)
    merit = np.fmax(merits[at_chosen], -np.inf)
    with np.errstate(invalid="ignore", divide="ignore"):
        area_influence = _area_influence(tallies, objective)
        if objective.by in AREAS:
            area = getattr(areas, objective.by) + draws @ area_influence[list(AREAS).index(objective.by)]
            merit = np.where((shortfall == 0) & (merit > -np.inf), area, merit)
        tpr_optimism, fpr_optimism = there.tpr - observed.tpr[chosen], there.fpr - observed.fpr[chosen]
        return Replicates(
            shortfall=shortfall.astype(np.float32),
            merit=merit.astype(np.float32),
            distance=METRIC["corner_distance"].of(there, objective.metric_params).astype(np.float16),
            tpr_optimism=tpr_optimism.astype(np.float32),
            fpr_optimism=fpr_optimism.astype(np.float32),
            area_influence=area_influence,
            thresholds=oriented(thresholds, curve.direction),
            chosen=chosen.astype(np.uint8),
        )


def _shortfalls(counts: Counts, observed: Counts, merits: Floats, objective: Objective) -> Floats:
    # A margin is slow to work out, and moves little from one resample to the next.
    margins = np.array(objective.gaps(observed), np.float32) - np.array(objective.observed_gaps(observed), np.float32)
    gaps = zip(objective.observed_gaps(counts), margins, strict=True)
    return objective.shortfall(counts, [gap + margin[:, None] - 1e-6 for gap, margin in gaps], merits)


def _best(merits: Floats, counts: Counts, objective: Objective) -> Ints:
    """For each resample. As in the real choice, a tie goes to the point nearer the corner."""
    corner = METRIC["corner_distance"]
    if objective.metric is not corner:
        merits = np.where(merits == merits.max(axis=0), -corner.of(counts, objective.metric_params), -np.inf)
    chosen: Ints = merits.argmax(axis=0)
    return chosen


def macro_average(by_class: Sequence[Replicates]) -> Replicates:
    """Several classes choose their setting by the summed shortfall, then the mean merit."""
    if len(by_class) == 1:
        return by_class[0]
    optimism = np.nan_to_num([(own.tpr_optimism, own.fpr_optimism) for own in by_class])
    (tpr_optimism, fpr_optimism), means = optimism.mean(axis=0), optimism.mean(axis=2)
    return replace(
        by_class[0],
        shortfall=np.sum([own.shortfall for own in by_class], axis=0),
        merit=np.mean([own.merit for own in by_class], axis=0, dtype=float).astype(np.float32),
        tpr_optimism=tpr_optimism,
        fpr_optimism=fpr_optimism,
        area_influence=np.mean([own.area_influence for own in by_class], axis=0),
        class_offsets=means - means.mean(axis=0),
    )


def _thresholds(curve: Curve, cutoff: Cutoff, objective: Objective) -> Floats:
    """Descending, and dense only where the choice falls."""
    scores = curve.pos.scores
    centre = in_precision_of(scores, curve.signed(cutoff.boundary))
    if objective.fixed:
        return np.array([centre])
    coarse = curve.landmarks(24 if objective.by in AREAS else 6)
    marks = np.concatenate([_around(curve.pos, centre), _around(curve.neg, centre), coarse])
    # Lowering a threshold past negatives alone never helps, so each moves up to a positive's score.
    snapped = scores.take(scores.searchsorted(marks), mode="clip")
    return distinct(snapped, marks[[marks.argmin()]], curve.nothing)[::-1]


def _around(side: SortedScores, centre: np.floating) -> Floats:
    """The best threshold wanders about as the two-thirds power of the rows on its nearer side."""
    index = int(side.scores.searchsorted(centre))
    reach = 4 * (min(index, len(side.scores) - index) + 8) ** (2 / 3)
    places: Ints = np.round(index + reach * _NEARBY).astype(np.intp)
    return side.scores.take(places, mode="clip")


def _block_counts(target: Target, thresholds: Floats, blocks: Blocks) -> Floats:
    """By block and class (negative first): the weight flagged at each threshold, and last the whole."""
    bins = len(thresholds) + 1
    totals = np.zeros(blocks.size * 2 * bins)
    for start in range(0, len(target.scores), _CHUNK * 16):
        rows = slice(start, start + _CHUNK * 16)
        scores = oriented(target.scores[rows], target.direction)
        flagging = [
            (scores[at : at + _CHUNK] >= thresholds[:, None]).view(np.uint8).sum(axis=0, dtype=np.uint8)
            for at in range(0, len(scores), _CHUNK)
        ]
        cells = (
            (blocks.of_row[rows].astype(np.int32) * 2 + target.positive[rows] + 1) * bins - 1 - np.concatenate(flagging)
        )
        totals += np.bincount(cells, None if target.weights is None else target.weights[rows], len(totals))
    scale = 1 if target.weights is None else len(target.weights) / totals.sum()  # float32 has a narrow range
    return np.asarray(totals.reshape(blocks.size, 2, bins).cumsum(axis=2) * scale, np.float32)


def _area_influence(tallies: Floats, objective: Objective) -> Floats:
    """Each block's first-order effect on the AUC and the average precision, from the curve at these thresholds."""
    totals = tallies.sum(axis=0, dtype=float)
    rates = totals / totals[:, -1:]
    precision = np.nan_to_num(
        METRIC["precision"].of(Counts(totals[1], totals[0], totals[1, -1], totals[0, -1]), objective.metric_params)
    )
    steps = np.diff(rates, prepend=0)  # the false alarm rate's, and then recall's
    around = (steps[:, :-1] + steps[:, 1:]) / 2
    bend = np.nan_to_num((steps[1] * precision * (1 - precision))[:-1] / rates[:, :-1])
    gradients = np.array([[-around[1], around[0]], [-bend[0], bend[1] - np.diff(precision)]])
    moves = (tallies[..., :-1] - tallies[..., -1:] * rates[:, :-1]) / totals[:, -1:]
    influence: Floats = (gradients.reshape(2, -1) @ moves.reshape(len(moves), -1).T).astype(np.float32)
    return influence
