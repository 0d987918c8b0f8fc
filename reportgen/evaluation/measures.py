"""All that is measured on one set of rows, and `assess`: how a policy does on them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Self

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, defined
from reportgen.deploy.policy import Policy, top_class
from reportgen.evaluation.fitting import Problem
from reportgen.evaluation.sizes import size_to_prevalence, sizes_at
from reportgen.lazy import lazy
from reportgen.results.performance import Performance, TargetPerformance
from reportgen.sources.predictions import Predictions
from reportgen.stats.areas import Areas, measure_areas
from reportgen.stats.costs import CostSpread, RowCosts
from reportgen.stats.counts import Agreement, Counts
from reportgen.stats.influence import SamplingDesign, auc_influence
from reportgen.stats.intervals import EffectiveSizes, Estimate, auc_estimate, share_estimate
from reportgen.stats.metrics import METRIC, Costs, MetricParams
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.stats.posterior import SHARED_MISTAKES
from reportgen.stats.resampling import Blocks, Bootstrap
from reportgen.stats.target import Target
from reportgen.stats.top import Answers

USUAL_OBJECTIVES = tuple(METRIC[name] for name in ("corner_distance", "youden", "f1", "mcc", "accuracy"))


@dataclass(frozen=True, eq=False)
class EvaluationOptions:
    objective: Objective
    bootstrap: Bootstrap
    keep_curves: bool  # points along each, and what other objectives would pick from them
    replicated: bool  # whether to repeat the choice on resamples
    cautious: Objective | None = None  # to choose by as well, in the same pass
    excluded: Ints | None = None  # rows that some setting lacks, by key

    def fitted_to(self, problem: Problem) -> Self:
        return replace(
            self, objective=problem.fitted(self.objective), cautious=self.cautious and problem.fitted(self.cautious)
        )


@dataclass(frozen=True, eq=False)
class Measures:
    """Each is worked out when first wanted."""

    predictions: Predictions
    options: EvaluationOptions

    def take(self, rows: Ints) -> Self:
        return replace(self, predictions=self.predictions.take(rows))

    @property
    def metric_params(self) -> MetricParams:
        return self.options.objective.metric_params

    @lazy
    def targets(self) -> dict[str, Target]:
        targets = self.predictions.targets
        if not self.metric_params.costs_by_row or self.options.objective.top:
            return targets
        return {name: replace(target, costs=self._row_costs(target)) for name, target in targets.items()}

    @property
    def scores(self) -> dict[str, Floats]:
        return {name: target.scores for name, target in self.targets.items()}

    @lazy
    def answers(self) -> Answers:
        """Of classes that exclude each other, by top score."""
        predictions, weights = self.predictions, self.predictions.fields.weights
        top, confidence = top_class(self.scores, predictions.direction)
        is_right = top == predictions.truth
        costs = RowCosts.of_answers(is_right, self._costs, weights) if self.metric_params.costs_by_row else None
        target = Target(is_right, confidence, weights, predictions.direction, costs, predictions.volume)
        return Answers(list(self.targets), predictions.truth, top, target)

    @lazy
    def areas(self) -> dict[str, Areas]:
        """Of the targets that have both classes."""
        options = self.options
        peaked = USUAL_OBJECTIVES if options.keep_curves and len(self.targets) == 1 else ()
        return {
            name: measure_areas(target.curve, self.metric_params, options.bootstrap.partial_fpr, peaked)
            for name, target in self.targets.items()
            if target.has_both_classes
        }

    @lazy
    def groups(self) -> Ints | None:
        """Each row's, numbered from 0."""
        hashes = self.predictions.fields.groups
        return None if hashes is None else np.unique_inverse(hashes).inverse_indices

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
        return {name: auc_influence(own, own.mass)[1] for name, own in self.targets.items() if own.has_both_classes}

    @lazy
    def sizes(self) -> dict[str, EffectiveSizes]:
        return {name: sizes_at(self.targets[name], self.groups, 0.5, 0.5) for name in self.areas}

    def sizes_at(self, name: str, point: Point) -> EffectiveSizes:
        """What the rows are worth to this point of a target."""
        target, metric_params, objective = self.targets[name], self.metric_params, self.options.objective
        sizes = sizes_at(target, self.groups, point.value("recall"), point.value("fpr"))
        if objective.top or not (metric_params.costs_by_row or (metric_params.review and "cost" in objective.asked)):
            return sizes
        costs = target.costs or self._row_costs(target)
        reviewed = Policy({name: point.bare()}).reviews({name: target.scores})
        return sizes._replace(cost=self._spread(costs.under(point.flags(target.scores), reviewed), costs))

    def assess(self, policy: Policy, known: Collection[str]) -> Performance:
        """On the `known` targets, and on any other that has rows here."""
        reviewed, agreement = policy.reviews(self.scores), None
        if policy.is_top:
            by_class = self.answers.counts(reviewed, 1).at((slice(None), 0))
            counts = {name: by_class.at(at) for at, name in enumerate(self.targets)}
            agreement = Agreement(*map(float, self.metric_params.agreement(by_class)))
        else:
            flags = policy.decide(self.scores).items()
            counts = {name: self.targets[name].counts(own, reviewed if reviewed.any() else None) for name, own in flags}
        names = [name for name in counts if name in known or self.targets[name].n_pos]
        points = {name: Point.of(policy.cutoffs[name], counts[name], self.metric_params) for name in names}
        if agreement is None:
            return self.performance(points)
        by_target = {name: self._target_performance(name, point) for name, point in points.items()}
        pooled = self._of_the_matrix(self._pooled(by_target), agreement, reviewed)
        return Performance(len(self.predictions), by_target, pooled, agreement)

    def performance(self, points: Mapping[str, Point]) -> Performance:
        """Of thresholds whose points on these rows are known."""
        by_target = {name: self._target_performance(name, point) for name, point in points.items()}
        pooled = self._pooled(by_target) if len(self.targets) > 1 else None
        return Performance(len(self.predictions), by_target, pooled)

    def mean_auc(self, weights: Mapping[str, float]) -> Estimate:
        auc = fmean([self.areas[name].auc for name in weights], list(weights.values()))
        influence = sum(self.influences[name] * weight for name, weight in weights.items()) / sum(weights.values())
        return self.estimate(auc, np.asarray(influence))

    def estimate(self, auc: float, influence: Floats) -> Estimate:
        return auc_estimate(auc, self.sampling.variance(influence), min(self.sizes.values()), self.options.bootstrap)

    def weights_at_prevalence(self, target: Target) -> Floats | None:
        if not (prevalence := self.metric_params.prevalence) or not target.has_both_classes:
            return target.weights
        share = float(target.mass @ target.positive / target.mass.sum())
        return target.mass * np.where(target.positive, prevalence / share, (1 - prevalence) / (1 - share))

    @property
    def _costs(self) -> Costs:
        return replace(self.metric_params.costs, **self.predictions.fields.costs)

    def _row_costs(self, target: Target) -> RowCosts:
        return RowCosts.of(target.positive, self._costs, self.weights_at_prevalence(target), self.metric_params.review)

    def _spread(self, spent: Floats, costs: RowCosts) -> CostSpread:
        return CostSpread.of(spent, costs.flagging, self.predictions.fields.weights, self.groups)

    def _target_performance(self, name: str, point: Point) -> TargetPerformance:
        auc = average_precision = eer = Estimate(None)
        if areas := self.areas.get(name):
            sizes, bootstrap = self.sizes[name], self.options.bootstrap
            variance = areas.variance if self.predictions.is_iid else self.sampling.variance(self.influences[name])
            auc = auc_estimate(areas.auc, variance, sizes, bootstrap)
            # It is a mean over the positives, and varies as a share of that many does.
            average_precision = share_estimate(areas.average_precision, sizes.positives, bootstrap)
            eer = share_estimate(areas.eer, areas.equal_error.size(sizes), bootstrap)
        n_pos, sizes = self.targets[name].n_pos, self.sizes_at(name, point)
        return TargetPerformance(n_pos, len(self.predictions) - n_pos, sizes, auc, average_precision, eer, point)

    def _pooled(self, by_target: Mapping[str, TargetPerformance]) -> TargetPerformance:
        targets, cutoffs = by_target.values(), {name: own.point.bare() for name, own in by_target.items()}
        counts = Counts(*np.sum([target.point.counts for target in targets], axis=0))
        positives, negatives = (sum(getattr(own.sizes, side) for own in targets) for side in ("positives", "negatives"))
        # A row is a negative for many classes, and is still only one row.
        cases = min(positives + negatives, max(own.sizes.cases for own in targets))
        sizes = (min(positives, cases), min(negatives, cases), cases)
        return TargetPerformance(
            n_pos=sum(target.n_pos for target in targets),
            n_neg=sum(target.n_neg for target in targets),
            sizes=EffectiveSizes(*(sizes if self.predictions.provenance.is_multilabel else [positives] * 3)),
            auc=self.mean_auc(dict.fromkeys(self.areas, 1.0)) if self.areas else Estimate(None),
            average_precision=self._mean_share(
                [(own.average_precision, self.sizes[name].positives) for name, own in self.areas.items()]
            ),
            eer=self._mean_share(
                [(own.eer, own.equal_error.size(self.sizes[name])) for name, own in self.areas.items()]
            ),
            point=Point.of(Policy(cutoffs).overall, counts, self.metric_params),
        )

    def _of_the_matrix(self, pooled: TargetPerformance, agreement: Agreement, reviewed: Bools) -> TargetPerformance:
        """With the measures of the whole confusion matrix in place of those of the summed counts."""
        target = self.answers.confidence
        costs = target.costs or RowCosts.of_answers(target.positive, self._costs, target.weights)
        size = size_to_prevalence(target, self.groups)
        sizes = EffectiveSizes(size, size, size, self._spread(costs.under(~reviewed), costs))
        whole, names = Agreement(*map(np.float64, agreement)), self.metric_params.of_the_matrix
        metrics = pooled.point.metrics | {name: defined(METRIC[name].of(whole, self.metric_params)) for name in names}
        return replace(pooled, sizes=sizes, point=replace(pooled.point, metrics=metrics))

    def _mean_share(self, shares: list[tuple[float, float]]) -> Estimate:
        """Of each target's share and its size."""
        if not shares:
            return Estimate(None)
        size = len(shares) ** 2 / sum(1 / size for _, size in shares) / SHARED_MISTAKES
        return share_estimate(fmean(share for share, _ in shares), size, self.options.bootstrap)
