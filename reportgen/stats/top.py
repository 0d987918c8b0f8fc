"""One class for each case: that with its top score, or a person's when that score is low."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.deploy.policy import Cutoff, oriented
from reportgen.stats.choice import cutoff_at, fixed_threshold, leading, narrowed
from reportgen.stats.counts import Counts, Tally
from reportgen.stats.intervals import EffectiveSizes, Optimism
from reportgen.stats.margin import Margin
from reportgen.stats.metrics import METRIC, Metric
from reportgen.stats.objective import MATRIX, Objective
from reportgen.stats.replicates import Picks, Replicates, near_cutoff, rate_optimism, resampled_shortfalls
from reportgen.stats.resampling import Blocks, Bootstrap
from reportgen.stats.target import Target
from reportgen.stats.zone import review_thresholds

_CELLS_AT_ONCE = 1 << 20
_MATRIX_RATES = Optimism._fields[Optimism._fields.index("accuracy") :]


@dataclass(frozen=True, eq=False)
class Answers:
    """Each row's true class and top class, as places among the `classes`."""

    classes: Sequence[str]
    truth: Ints
    top: Ints
    confidence: Target  # its positives are the right answers, and its scores the top scores

    def counts(self, first: Any, cuts: int, blocks: Blocks | None = None) -> Counts:
        """By class, cut and any block. `first` is the first cut at which each row is answered, or `cuts` for none."""
        target, shape = self.confidence, (len(self.classes), cuts + 1, *([blocks.size] if blocks else []))

        def summed(classes: Ints, values: Floats) -> Floats:
            cells = classes.astype(np.intp) * (cuts + 1) + first
            cells = cells * blocks.size + blocks.of_row if blocks else cells
            return np.bincount(cells, values, np.prod(shape)).reshape(shape).cumsum(axis=1)

        right, wrong = target.mass * target.positive, target.mass * ~target.positive
        tp, fp = summed(self.truth, right), summed(self.top, wrong)
        spent: Any = 0
        answered = tp + summed(self.truth, wrong)
        if costs := target.costs:
            spent = (summed(self.truth, costs.flagging) + summed(self.truth, costs.cleared)[:, -1:])[:, :-1]
        positives = np.broadcast_to(answered[:, -1:], tp[:, :-1].shape)
        return _by_class(tp[:, :-1], fp[:, :-1], positives, positives - answered[:, :-1], spent, target.volume)

    def counts_from(self, thresholds: Floats, blocks: Blocks | None = None) -> Counts:
        """If the rows are answered from each of these descending thresholds on."""
        scores = oriented(self.confidence.scores, self.confidence.direction)
        return self.counts(len(thresholds) - thresholds[::-1].searchsorted(scores, "right"), len(thresholds), blocks)


def _by_class(tp: Floats, fp: Floats, positives: Floats, reviewed: Floats, spent: Any, volume: float) -> Counts:
    negatives, others = positives.sum(axis=0) - positives, reviewed.sum(axis=0) - reviewed
    return Counts(tp, fp, positives, negatives, reviewed, others, spent, volume)


def class_mean(metric: Metric, values: Floats, has_rows: Any) -> Floats:
    """Along the first axis. As in scikit-learn, a class that is never given has a precision of 0."""
    values = np.nan_to_num(values) if metric.unit == "share" else values
    is_known = has_rows & ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        mean: Floats = np.where(is_known, values, 0).sum(axis=0) / is_known.sum(axis=0)
    return mean


def top_merit(objective: Objective, by_class: Counts, optimism: Optimism | None = None) -> Floats:
    """Of the whole matrix, or else the mean over the classes, which lie along the first axis."""
    with np.errstate(invalid="ignore", divide="ignore"):
        if objective.is_of_the_matrix(objective.metric.name):
            agreement = objective.metric_params.agreement(by_class)
            return objective.merit(optimism.corrected(agreement) if optimism else agreement)
        merits = objective.merit(optimism.corrected(by_class) if optimism else by_class)
    return class_mean(objective.metric, merits, by_class.positives > 0)


@dataclass(frozen=True, eq=False)
class TopChoice:
    """The choice of a review threshold. Without review there is one option, which may still fall short."""

    answers: Answers
    objective: Objective
    sizes: Mapping[str, EffectiveSizes]  # of the classes that have rows, and of the `MATRIX`

    def choose(self) -> tuple[Cutoff, dict[str, float], int]:
        """The cutoff, the shortfall of each part that has one, and how many other thresholds tie with it."""
        target, fixed = self.answers.confidence, self.objective.fixed_review
        thresholds, counts = self._options(None, None)
        merit = top_merit(self.objective, counts)
        shortfalls = {
            name: own.shortfall(tally, own.gaps(tally), np.zeros(len(merit)))
            for name, tally, own in self._parts(counts)
        }
        if np.isnan(merit).any():
            shortfalls[MATRIX] = shortfalls.get(MATRIX, 0) + np.where(np.isnan(merit), np.inf, 0)
        tied = leading(sum(shortfalls.values(), start=np.zeros(len(merit))), merit)
        best = narrowed(tied, [np.negative])[0]  # the last reviews the fewest
        review = cutoff_at(target.curve, float(thresholds[best]), fixed) if len(thresholds) else None
        unmet = {name: float(own[best]) for name, own in shortfalls.items() if own[best]}
        return Cutoff("top", None, target.direction, review=review), unmet, len(tied) - 1

    def replicates(self, cutoff: Cutoff, area_influence: Floats, bootstrap: Bootstrap, blocks: Blocks) -> Replicates:
        thresholds, tallies = self._options(cutoff.review, blocks)
        draws, size = bootstrap.draws(blocks.size), max(_CELLS_AT_ONCE // tallies.tp[..., 0].size, 1)
        observed = _drawn(tallies, np.ones(blocks.size))
        chunks = [self._repeat(_drawn(tallies, draws[at : at + size].T), observed) for at in range(0, len(draws), size)]
        chosen, merit, shortfall, distance, optimism = (
            np.concatenate(own, axis=-1) for own in zip(*chunks, strict=True)
        )
        return Replicates(shortfall, merit, distance, optimism, area_influence, thresholds, chosen.astype(np.uint8))

    def _repeat(self, counts: Counts, observed: Counts) -> tuple[Any, ...]:
        metric_params, merits = self.objective.metric_params, top_merit(self.objective, counts)
        shortfalls = np.fmin(0 * merits, np.inf)
        for (_, tally, own), (_, whole, _) in zip(self._parts(counts), self._parts(observed), strict=True):
            shortfalls += resampled_shortfalls(tally, whole, merits, own)
        picks = Picks.among(merits, shortfalls, counts.reviewed_pos.sum(axis=0))

        there = counts.at((slice(None), picks.chosen, np.arange(len(picks.chosen))))
        before = observed.at((slice(None), picks.chosen))
        found, has_rows = np.nan_to_num(rate_optimism(there, before, metric_params)), observed.positives[:, 0] > 0
        optimism = np.zeros((len(Optimism._fields), len(picks.chosen)), np.float32)
        optimism[: len(found)] = found[:, has_rows].mean(axis=1)
        now, then = metric_params.agreement(there), metric_params.agreement(before)
        optimism[-len(_MATRIX_RATES) :] = [getattr(now, name) - getattr(then, name) for name in _MATRIX_RATES]
        distances = METRIC["corner_distance"].of(there, metric_params)
        distance = class_mean(METRIC["corner_distance"], distances, there.positives > 0)
        return *picks, distance.astype(np.float16), np.nan_to_num(optimism)

    def _options(self, near: Cutoff | None, blocks: Blocks | None) -> tuple[Floats, Counts]:
        """The review thresholds to try, descending, and the counts by class at each."""
        if not self.objective.metric_params.review:
            return np.empty(0), self.answers.counts(0, 1, blocks)
        curve, fixed = self.answers.confidence.curve, self.objective.fixed_review
        if fixed:
            thresholds = fixed_threshold(curve, fixed)
        else:
            thresholds = near_cutoff(curve, near, is_fixed=False) if near else review_thresholds(curve)
        return thresholds[::-1], self.answers.counts_from(thresholds[::-1], blocks)

    def _parts(self, by_class: Counts) -> list[tuple[str, Tally, Objective]]:
        """Those that have conditions to meet, each with its own."""
        places, parts = {name: at for at, name in enumerate(self.answers.classes)}, []
        for name, sizes in self.sizes.items():
            if (own := self.objective.on(name)).conditions:
                tally = own.metric_params.agreement(by_class) if name == MATRIX else by_class.at(places[name])
                parts.append((name, tally, replace(own, margin=own.margin and Margin(own.margin.z, sizes))))
        return parts


def _drawn(by_block: Counts, draws: Floats) -> Counts:
    fields = (by_block.tp, by_block.fp, by_block.positives, by_block.reviewed_pos, by_block.spent)
    tp, fp, positives, reviewed, spent = (own @ draws if np.ndim(own) else own for own in fields)
    return _by_class(tp, fp, positives, reviewed, spent, by_block.volume)
