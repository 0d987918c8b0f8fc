"""All that is measured on one set of rows, and `assess`: how a policy does on them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Self

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.deploy.policy import Cutoff, Policy
from reportgen.lazy import lazy
from reportgen.results.performance import Performance, TargetPerformance
from reportgen.sources.predictions import Predictions
from reportgen.stats.areas import Areas, measure_areas
from reportgen.stats.choice import Choice, choose
from reportgen.stats.influence import SamplingDesign, auc_influence
from reportgen.stats.intervals import (
    EffectiveSizes,
    Estimate,
    auc_estimate,
    design_effect,
    effective_size,
    share_estimate,
)
from reportgen.stats.margin import Margin
from reportgen.stats.metrics import METRIC, Counts
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.stats.posterior import SHARED_MISTAKES
from reportgen.stats.resampling import Blocks, Bootstrap
from reportgen.stats.target import Target

USUAL_OBJECTIVES = tuple(METRIC[name] for name in ("corner_distance", "youden", "f1", "mcc", "accuracy"))
_SIZE_ROUNDS = 3
_ENOUGH_FLAGS = 30  # to judge how alike a group's rows are


@dataclass(frozen=True, eq=False)
class EvaluationOptions:
    objective: Objective
    bootstrap: Bootstrap
    keep_curves: bool  # points along each, and what other objectives would pick from them
    replicated: bool  # whether to repeat the choice on resamples
    cautious: Objective | None = None  # to choose by as well, in the same pass
    excluded: Ints | None = None  # rows that some setting lacks, by key


@dataclass(frozen=True, eq=False)
class Measures:
    """Each is worked out when first wanted."""

    predictions: Predictions
    options: EvaluationOptions

    def take(self, rows: Ints) -> Self:
        return replace(self, predictions=self.predictions.take(rows))

    @lazy
    def targets(self) -> dict[str, Target]:
        return self.predictions.targets()

    @lazy
    def areas(self) -> dict[str, Areas]:
        """Of the targets that have both classes."""
        options = self.options
        peaked = USUAL_OBJECTIVES if options.keep_curves and len(self.targets) == 1 else ()
        return {
            name: measure_areas(target.curve, options.objective.metric_params, options.bootstrap.partial_fpr, peaked)
            for name, target in self.targets.items()
            if target.has_both_classes
        }

    @lazy
    def blocks(self) -> Blocks:
        fields = self.predictions.fields
        units = self.predictions.keys if fields.groups is None and fields.ids is not None else fields.groups
        return self.options.bootstrap.blocks(units, len(self.predictions))

    @lazy
    def sampling(self) -> SamplingDesign:
        blocks = None if self.predictions.is_iid else self.blocks
        return SamplingDesign(self.predictions.truth, blocks, self.options.bootstrap)

    @lazy
    def influences(self) -> dict[str, Floats]:
        return {name: auc_influence(self.targets[name], self.targets[name].mass)[1] for name in self.areas}

    @lazy
    def sizes(self) -> dict[str, EffectiveSizes]:
        return {name: self._sizes_at(name, 0.5, 0.5) for name in self.areas}

    def choose(self, name: str, objective: Objective) -> tuple[Choice, Objective]:
        """A target's best point, and the objective as it was fitted to that target."""
        curve = self.targets[name].curve
        if self.predictions.provenance.transform.kind == "answers":  # they leave no threshold to choose
            objective = replace(objective, fixed=Cutoff("answers", None, self.predictions.direction))
        if objective.margin is None:
            return choose(curve, objective), objective
        # What weighted or grouped rows are worth depends on the threshold, so it is judged again where that falls.
        sizes, z = self.sizes[name], objective.margin.z
        for _ in range(_SIZE_ROUNDS):
            fitted = replace(objective, margin=Margin(z, sizes))
            choice = choose(curve, fitted)
            there = self._sizes_at(name, choice.point.value("recall"), choice.point.value("fpr"))
            if (smaller := EffectiveSizes(*map(min, sizes, there))) == sizes:
                break
            sizes = smaller
        return choice, fitted

    def flags(self, policy: Policy) -> dict[str, Bools]:
        return policy.decide({name: target.scores for name, target in self.targets.items()})

    def assess(self, policy: Policy, known: Collection[str]) -> Performance:
        """On the `known` targets, and on any other that has rows here."""
        metric_params = self.options.objective.metric_params
        return self.performance(
            {
                name: Point.of(policy.cutoffs[name], self.targets[name].counts(flagged), metric_params)
                for name, flagged in self.flags(policy).items()
                if name in known or self.targets[name].n_pos
            }
        )

    def performance(self, points: Mapping[str, Point]) -> Performance:
        """Of a policy whose points on these rows are known."""
        by_target = {name: self._target_performance(name, point) for name, point in points.items()}
        pooled = self._pooled(by_target) if len(by_target) > 1 else None
        return Performance(len(self.predictions), by_target, pooled)

    def mean_auc(self, weights: Mapping[str, float]) -> Estimate:
        auc = fmean([self.areas[name].auc for name in weights], list(weights.values()))
        influence = sum(self.influences[name] * weight for name, weight in weights.items()) / sum(weights.values())
        return self.estimate(auc, np.asarray(influence))

    def estimate(self, auc: float, influence: Floats) -> Estimate:
        return auc_estimate(auc, self.sampling.variance(influence), min(self.sizes.values()), self.options.bootstrap)

    def _target_performance(self, name: str, point: Point) -> TargetPerformance:
        auc = average_precision = Estimate(None)
        if areas := self.areas.get(name):
            sizes, bootstrap = self.sizes[name], self.options.bootstrap
            variance = areas.variance if self.predictions.is_iid else self.sampling.variance(self.influences[name])
            auc = auc_estimate(areas.auc, variance, sizes, bootstrap)
            # It is a mean over the positives, and varies as a share of that many does.
            average_precision = share_estimate(areas.average_precision, sizes.positives, bootstrap)
        n_pos, sizes = self.targets[name].n_pos, self._sizes_at(name, point.value("recall"), point.value("fpr"))
        return TargetPerformance(n_pos, len(self.predictions) - n_pos, sizes, auc, average_precision, point)

    def _pooled(self, by_target: Mapping[str, TargetPerformance]) -> TargetPerformance:
        targets, cutoff = (
            by_target.values(),
            Policy({name: own.point.bare() for name, own in by_target.items()}).overall,
        )
        counts = Counts(*np.sum([target.point.counts for target in targets], axis=0))
        # A row is a negative for every class but its own, and is still only one row.
        size = sum(target.sizes.positives for target in targets)
        return TargetPerformance(
            n_pos=sum(target.n_pos for target in targets),
            n_neg=sum(target.n_neg for target in targets),
            sizes=EffectiveSizes(size, size, size),
            auc=self.mean_auc(dict.fromkeys(self.areas, 1.0)) if self.areas else Estimate(None),
            average_precision=self._mean_average_precision() if self.areas else Estimate(None),
            point=Point.of(cutoff, counts, self.options.objective.metric_params),
        )

    def _mean_average_precision(self) -> Estimate:
        size = len(self.areas) ** 2 / sum(1 / sizes.positives for sizes in self.sizes.values()) / SHARED_MISTAKES
        mean = fmean(areas.average_precision for areas in self.areas.values())
        return share_estimate(mean, size, self.options.bootstrap)

    def _sizes_at(self, name: str, recall: float, fpr: float) -> EffectiveSizes:
        """What the rows are worth to a rule with these rates: groups agree most in the middle."""
        target, groups = self.targets[name], self.predictions.fields.groups
        if self.predictions.is_iid:
            return EffectiveSizes(target.n_pos, len(target.positive) - target.n_pos, len(target.positive))

        def size(weights: Floats, flags: Bools, alike: Bools, units: Ints | None) -> float:
            if units is None or not len(weights):
                return effective_size(weights, flags)
            return max(effective_size(weights, flags) / design_effect(weights, alike, units), 1.0)

        def size_of_class(side: Bools, rate: float) -> float:
            if not side.any():
                return 0.0
            rank = target.share_below(target.mass * side)[side]
            # Weights are judged at the rate itself, and the likeness of groups where there are enough flags.
            least = np.minimum(np.array([1, _ENOUGH_FLAGS]) / len(rank), 0.5)
            flags, alike = (rank > 1 - cut for cut in np.clip(np.nan_to_num(rate), least, 1 - least))
            return size(target.mass[side], flags, alike, None if groups is None else groups[side])

        cases = size(target.mass, target.positive, target.positive, groups)
        return EffectiveSizes(size_of_class(target.positive, recall), size_of_class(~target.positive, fpr), cases)
