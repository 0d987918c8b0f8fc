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
from reportgen.stats.influence import SamplingDesign, auc_influence
from reportgen.stats.intervals import EffectiveSizes, Estimate, auc_estimate, effective_size, precision_area_estimate
from reportgen.stats.metrics import METRIC, Counts
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.stats.resampling import Blocks, Bootstrap
from reportgen.stats.target import Target

USUAL_OBJECTIVES = tuple(METRIC[name] for name in ("corner_distance", "youden", "f1", "mcc", "accuracy"))
_ENOUGH_FLAGS = 30  # to judge how alike a group's rows are


@dataclass(frozen=True, eq=False)
class EvaluationOptions:
    objective: Objective
    bootstrap: Bootstrap
    keep_curves: bool  # points along each, and what other objectives would pick from them
    replicated: bool  # whether to repeat the choice on resamples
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

    def objective_for(self, name: str, objective: Objective) -> Objective:
        """With any margin fitted to the size of this target. Yes/no answers leave no threshold to choose."""
        if self.predictions.provenance.transform.kind == "answers":
            objective = replace(objective, fixed=Cutoff("answers", None, self.predictions.direction))
        if objective.margin:
            objective = replace(objective, margin=replace(objective.margin, sizes=self.sizes[name]))
        return objective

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
            average_precision = precision_area_estimate(areas.average_precision, sizes.positives, bootstrap)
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
        precisions = [areas.average_precision for areas in self.areas.values()]
        return TargetPerformance(
            n_pos=sum(target.n_pos for target in targets),
            n_neg=sum(target.n_neg for target in targets),
            sizes=EffectiveSizes(size, size, size),
            auc=self.mean_auc(dict.fromkeys(self.areas, 1.0)) if self.areas else Estimate(None),
            average_precision=Estimate(fmean(precisions) if precisions else None),
            point=Point.of(cutoff, counts, self.options.objective.metric_params),
        )

    def _sizes_at(self, name: str, recall: float, fpr: float) -> EffectiveSizes:
        """What the rows are worth to a rule with these rates: groups agree most in the middle."""
        target, groups = self.targets[name], self.predictions.fields.groups
        if self.predictions.is_iid:
            return EffectiveSizes(target.n_pos, len(target.positive) - target.n_pos, len(target.positive))

        def size(side: Bools, rate: float) -> float:
            if groups is None or not side.any():
                return effective_size(target.mass[side], side, None)
            least = min(_ENOUGH_FLAGS / side.sum(), 0.5)
            flags = target.share_below(target.mass * side)[side] > 1 - np.clip(rate, least, 1 - least)
            return effective_size(target.mass[side], flags, groups[side])

        cases = effective_size(target.mass, target.positive, groups)
        return EffectiveSizes(size(target.positive, recall), size(~target.positive, fpr), cases)
