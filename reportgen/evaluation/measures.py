"""The AUC of any sample with its interval, and a fixed rule's counts on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.deploy.policy import Cutoff
from reportgen.lazy import lazy
from reportgen.results.setting import Subset
from reportgen.sources.sample import Sample
from reportgen.stats.areas import Areas, measure_areas
from reportgen.stats.influence import SamplingDesign, auc_influence
from reportgen.stats.intervals import EffectiveSizes, Estimate, auc_estimate, effective_size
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
    drawn: bool  # whether there is a page, which needs curves to draw
    replicated: bool  # whether to repeat the choice on resamples
    excluded: Ints | None = None  # rows that some setting lacks, by key


@dataclass(frozen=True, eq=False)
class Measured:
    """A sample, read one way up or the other. Each measure is worked out when first wanted."""

    sample: Sample
    method: EvaluationOptions
    flipped: bool = False

    def take(self, rows: Ints) -> Self:
        return type(self)(self.sample.take(rows), self.method, self.flipped)

    @lazy
    def targets(self) -> dict[str, Target]:
        return self.sample.targets(self.flipped)

    @lazy
    def areas(self) -> dict[str, Areas]:
        """Of the targets that have both classes."""
        metric_params, partial_fpr = self.method.objective.metric_params, self.method.bootstrap.partial_fpr
        peaked = USUAL_OBJECTIVES if self.method.drawn and not self.sample.is_several else ()
        return {
            name: measure_areas(each.curve, metric_params, partial_fpr, peaked)
            for name, each in self.targets.items()
            if each.has_both_classes
        }

    @lazy
    def blocks(self) -> Blocks:
        columns = self.sample.columns
        units = columns.get("group", self.sample.keys if "id" in columns else None)
        return self.method.bootstrap.blocks(units, len(self.sample))

    @lazy
    def sampling(self) -> SamplingDesign:
        return SamplingDesign(self.sample.truth, None if self.sample.is_iid else self.blocks, self.method.bootstrap)

    @lazy
    def influences(self) -> dict[str, Floats]:
        return {name: auc_influence(self.targets[name], self.targets[name].mass)[1] for name in self.areas}

    @lazy
    def sizes(self) -> dict[str, EffectiveSizes]:
        return {name: self.sizes_at(name, (0.5, 0.5)) for name in self.targets}

    def sizes_at(self, name: str, rates: tuple[float, float]) -> EffectiveSizes:
        """What the rows are worth to a rule with this recall and false alarm rate: groups agree most in the middle."""
        target, groups = self.targets[name], self.sample.columns.get("group")
        if self.sample.is_iid:
            positives = int(np.count_nonzero(target.positive))
            return EffectiveSizes(positives, len(target.positive) - positives, len(target.positive))

        def size(side: Bools, rate: float) -> float:
            if groups is None or not side.any():
                return effective_size(target.mass[side], side, None)
            least = min(_ENOUGH_FLAGS / side.sum(), 0.5)
            flags = target.share_below(target.mass * side)[side] > 1 - np.clip(rate, least, 1 - least)
            return effective_size(target.mass[side], flags, groups[side])

        cases = effective_size(target.mass, target.positive, groups)
        return EffectiveSizes(size(target.positive, rates[0]), size(~target.positive, rates[1]), cases)

    def auc_of(self, name: str) -> Estimate:
        areas = self.areas[name]
        variance = areas.variance if self.sample.is_iid else self.sampling.variance(self.influences[name])
        return auc_estimate(areas.auc, variance, self.sizes[name], self.method.bootstrap)

    def mean_auc(self, weights: Mapping[str, float] | None = None) -> Estimate:
        """Over the classes; of two classes, just the AUC."""
        if not self.sample.is_several or not self.areas:
            return self.auc_of(*self.areas) if self.areas else Estimate(None)
        shares = weights or dict.fromkeys(self.areas, 1.0)
        auc = fmean([self.areas[name].auc for name in shares], list(shares.values()))
        return self.estimate(
            auc, sum(self.influences[name] * share for name, share in shares.items()) / sum(shares.values())
        )

    def estimate(self, auc: float, influence: Floats | float) -> Estimate:
        return auc_estimate(
            auc, self.sampling.variance(np.asarray(influence)), min(self.sizes.values()), self.method.bootstrap
        )

    def block_counts(self, cutoffs: Mapping[str, Cutoff]) -> Floats:
        return np.array(
            [
                self.targets[name].block_counts(cutoffs[name].flags(self.targets[name].scores), self.blocks)
                for name in self.areas
                if name in cutoffs
            ]
        )

    def subset(self, cutoffs: Mapping[str, Cutoff]) -> Subset:
        """A fixed rule on these rows. With several classes, the counts are summed over them."""
        targets = self.sample.targets(self.flipped, with_empty=True) if self.sample.is_several else self.targets
        counts = {name: targets[name].counts(cutoff.flags(targets[name].scores)) for name, cutoff in cutoffs.items()}
        first, metric_params = next(iter(cutoffs)), self.method.objective.metric_params
        points = {name: Point.of(cutoff, counts[name], metric_params) for name, cutoff in cutoffs.items()}
        return Subset(
            rows=len(self.sample),
            sizes=self.sizes_at(first, (points[first].value("recall"), points[first].value("fpr")))
            if first in self.targets
            else EffectiveSizes(0, 0, 0),
            auc=self.mean_auc(),
            point=Point.of(cutoffs[first], Counts(*np.sum(list(counts.values()), axis=0, dtype=float)), metric_params),
            classes=points if self.sample.is_several else {},
        )
