"""The choice of threshold, made again on every resample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.stats.areas import Areas
from reportgen.stats.arrays import Floats, Ints, distinct
from reportgen.stats.choice import shortfall_of
from reportgen.stats.curve import Curve, Ladder
from reportgen.stats.metrics import AREAS, METRIC, Counts
from reportgen.stats.point import ANSWER_CUT, Cutoff
from reportgen.stats.resampling import MOST_BLOCKS, Blocks, Design
from reportgen.stats.rule import Rule
from reportgen.stats.target import Target
from reportgen.stats.thresholds import in_precision_of

UNMET = -1e30  # a resample's merit when the conditions fail is below this
_CHUNK = 1 << 13
_NEARBY = np.linspace(-1, 1, 25) * abs(np.linspace(-1, 1, 25))  # closest together at the chosen point


@dataclass(frozen=True, eq=False)
class Replicates:
    """For each resample, how the threshold that it chose looked there, and how much of that was luck."""

    merit: Floats
    distance: Floats  # to the corner, which breaks ties
    tpr_luck: Floats  # the rate in the resample, less the rate on all rows
    fpr_luck: Floats
    thresholds: Floats
    chosen: Ints


def replicates_of(
    target: Target, cutoff: Cutoff, areas: Areas, rule: Rule, design: Design, blocks: Blocks
) -> Replicates:
    curve = target.curve
    if blocks.size == MOST_BLOCKS:  # a mean of luck needs fewer blocks than a variance does, and they cost time
        blocks = Blocks(blocks.of_row // 2, MOST_BLOCKS // 2)
    thresholds = _thresholds(curve, cutoff, rule)
    observed, tallies = curve.counts(thresholds), _block_counts(target, thresholds, blocks)
    drawn = tallies.reshape(len(tallies), -1).T @ design.draws(len(tallies)).T
    negatives, positives = drawn.reshape(2, len(thresholds) + 1, -1)
    counts = Counts(positives[:-1], negatives[:-1], positives[-1], negatives[-1])  # a row for each threshold

    merit = rule.merit(counts)
    if rule.conditions:
        # A margin is slow to work out, and moves little from one resample to the next.
        margins = np.array(rule.gaps(observed), np.float32) - np.array(rule.bare_gaps(observed), np.float32)
        gaps = [gap + margin[:, None] - 1e-6 for gap, margin in zip(rule.bare_gaps(counts), margins, strict=True)]
        shortfall = np.minimum(shortfall_of(gaps, merit), 1e6)
        merit = np.where(shortfall > 0, UNMET * (1 + shortfall), merit)
    chosen = _best(np.fmax(merit, -np.inf), counts, rule)
    at = (chosen, np.arange(len(chosen)))
    there = Counts(counts.tp[at], counts.fp[at], counts.positives, counts.negatives)
    best = np.fmax(merit[at], -np.inf)
    with np.errstate(invalid="ignore", divide="ignore"):
        if rule.by in AREAS:
            exact = areas.auc if rule.by == "auc" else areas.average_precision
            area = _area(rule, counts) - _area(
                rule, observed._replace(tp=observed.tp[:, None], fp=observed.fp[:, None])
            )
            best = np.where(best > UNMET, np.fmax(area + exact, -np.inf), best)
        return Replicates(
            merit=best.astype(np.float32),
            distance=METRIC["corner_distance"].of(there, rule.stakes).astype(np.float16),
            tpr_luck=(there.tpr - observed.tpr[chosen]).astype(np.float32),
            fpr_luck=(there.fpr - observed.fpr[chosen]).astype(np.float32),
            thresholds=-thresholds if curve.lower else thresholds,
            chosen=chosen.astype(np.uint8),
        )


def _best(merit: Floats, counts: Counts, rule: Rule) -> Ints:
    """For each resample. As in the real choice, a tie goes to the point nearer the corner."""
    corner = METRIC["corner_distance"]
    if rule.metric is not corner:
        merit = np.where(merit == merit.max(axis=0), -corner.of(counts, rule.stakes), -np.inf)
    chosen: Ints = merit.argmax(axis=0)
    return chosen


def mean_of(classes: Sequence[Replicates]) -> Replicates:
    """Several classes choose their setting by the mean merit."""
    if len(classes) == 1:
        return classes[0]
    merit = np.mean([each.merit for each in classes], axis=0, dtype=float)
    failed = np.min([each.merit for each in classes], axis=0) <= UNMET
    return replace(
        classes[0],
        merit=np.where(failed, np.clip(merit * len(classes), -1e38, UNMET), merit).astype(np.float32),
        tpr_luck=np.nan_to_num([each.tpr_luck for each in classes]).mean(axis=0),
        fpr_luck=np.nan_to_num([each.fpr_luck for each in classes]).mean(axis=0),
    )


def _thresholds(curve: Curve, cutoff: Cutoff, rule: Rule) -> Floats:
    """Descending, and dense only where the choice falls."""
    scores = curve.pos.scores
    at = {"none": np.inf, "all": -np.inf, "answers": curve.signed(ANSWER_CUT)}.get(cutoff.kind)
    centre = in_precision_of(scores, curve.signed(cutoff.threshold or 0.0) if at is None else at)
    if cutoff.kind == "answers" or rule.threshold is not None:
        return np.array([centre])
    marks = np.concatenate(
        [_around(curve.pos, centre), _around(curve.neg, centre), curve.landmarks(24 if rule.by in AREAS else 6)]
    )
    # Lowering a threshold past negatives alone never helps, so each moves up to a positive's score.
    snapped = scores.take(scores.searchsorted(marks), mode="clip")
    return distinct(snapped, marks[[marks.argmin()]], curve.nothing)[::-1]


def _around(ladder: Ladder, centre: np.floating) -> Floats:
    """The best threshold wanders about as the two-thirds power of the rows on its nearer side."""
    index = int(ladder.scores.searchsorted(centre))
    reach = 4 * (min(index, len(ladder.scores) - index) + 8) ** (2 / 3)
    places: Ints = np.round(index + reach * _NEARBY).astype(np.intp)
    return ladder.scores.take(places, mode="clip")


def _block_counts(target: Target, thresholds: Floats, blocks: Blocks) -> Floats:
    """By block and class (negative first): the weight flagged at each threshold, and last the whole."""
    bins = len(thresholds) + 1
    totals = np.zeros(blocks.size * 2 * bins)
    for start in range(0, len(target.scores), _CHUNK * 16):
        rows = slice(start, start + _CHUNK * 16)
        scores = -target.scores[rows] if target.lower else target.scores[rows]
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


def _area(rule: Rule, counts: Counts) -> Floats:
    """Roughly, from these thresholds alone: only its change from resample to resample is used."""
    rise = np.diff(counts.tpr, axis=0, prepend=0)
    if rule.by == "auc":
        fpr = counts.fpr
        run = fpr - np.diff(fpr, axis=0, prepend=0) / 2
        area: Floats = (rise * (1 - run)).sum(axis=0) + (1 - counts.tpr[-1]) * (1 - fpr[-1]) / 2
        return area
    precision: Floats = np.nansum(rise * METRIC["precision"].of(counts, rule.stakes), axis=0)
    return precision
