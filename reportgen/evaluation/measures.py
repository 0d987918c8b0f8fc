"""The AUC of any sample with its interval, and a fixed rule's counts on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

from reportgen.lazy import lazy
from reportgen.results.setting import Subset
from reportgen.sources.sample import Sample
from reportgen.stats.areas import Areas, areas_of
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.influence import Dependence, influence_of
from reportgen.stats.intervals import Estimate, Sizes, auc_estimate, effective_size
from reportgen.stats.metrics import METRIC, Counts
from reportgen.stats.point import Cutoff, Point
from reportgen.stats.resampling import Blocks, Design
from reportgen.stats.rule import Rule
from reportgen.stats.target import Target

USUAL_RULES = tuple(METRIC[name] for name in ("corner_distance", "youden", "f1", "mcc", "accuracy"))
_ENOUGH_FLAGS = 30  # to judge how alike a group's rows are


@dataclass(frozen=True, eq=False)
class Method:
    rule: Rule
    design: Design
    drawn: bool  # whether there is a page, which needs curves to draw
    replicated: bool  # whether to repeat the choice on resamples
    excluded: Ints | None = None  # rows that some setting lacks, by key


@dataclass(frozen=True, eq=False)
class Measured:
    """A sample, read one way up or the other. Each measure is worked out when first wanted."""

    sample: Sample
    method: Method
    flipped: bool = False

    def take(self, rows: Ints) -> Self:
        return type(self)(self.sample.take(rows), self.method, self.flipped)

    @lazy
    def targets(self) -> dict[str, Target]:
        return self.sample.targets(self.flipped)

    @lazy
    def areas(self) -> dict[str, Areas]:
        """Of the targets that have both classes."""
        stakes, partial_fpr = self.method.rule.stakes, self.method.design.partial_fpr
        peaked = USUAL_RULES if self.method.drawn and not self.sample.is_several else ()
        return {
            name: areas_of(each.curve, stakes, partial_fpr, peaked)
            for name, each in self.targets.items()
            if each.has_both_classes
        }

    @lazy
    def blocks(self) -> Blocks:
        columns = self.sample.columns
        units = columns.get("group", self.sample.keys if "id" in columns else None)
        return self.method.design.blocks(units, len(self.sample))

    @lazy
    def dependence(self) -> Dependence:
        return Dependence(self.sample.truth, None if self.sample.is_plain else self.blocks, self.method.design)

    @lazy
    def influences(self) -> dict[str, Floats]:
        return {name: influence_of(self.targets[name], self.targets[name].mass)[1] for name in self.areas}

    @lazy
    def sizes(self) -> dict[str, Sizes]:
        return {name: self.sizes_at(name, (0.5, 0.5)) for name in self.targets}

    def sizes_at(self, name: str, rates: tuple[float, float]) -> Sizes:
        """What the rows are worth to a rule with this recall and false alarm rate: groups agree most in the middle."""
        target, groups = self.targets[name], self.sample.columns.get("group")
        if self.sample.is_plain:
            positives = int(np.count_nonzero(target.positive))
            return Sizes(positives, len(target.positive) - positives, len(target.positive))

        def size(side: Bools, rate: float) -> float:
            if groups is None or not side.any():
                return effective_size(target.mass[side], side, None)
            least = min(_ENOUGH_FLAGS / side.sum(), 0.5)
            flags = target.share_below(target.mass * side)[side] > 1 - np.clip(rate, least, 1 - least)
            return effective_size(target.mass[side], flags, groups[side])

        cases = effective_size(target.mass, target.positive, groups)
        return Sizes(size(target.positive, rates[0]), size(~target.positive, rates[1]), cases)

    def auc_of(self, name: str) -> Estimate:
        areas = self.areas[name]
        variance = areas.variance if self.sample.is_plain else self.dependence.variance(self.influences[name])
        return auc_estimate(areas.auc, variance, self.sizes[name], self.method.design)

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
            auc, self.dependence.variance(np.asarray(influence)), min(self.sizes.values()), self.method.design
        )

    def block_counts(self, cutoffs: Mapping[str, Cutoff]) -> Floats:
        return np.array(
            [self.targets[name].block_counts(cutoffs[name], self.blocks) for name in self.areas if name in cutoffs]
        )

    def subset(self, cutoffs: Mapping[str, Cutoff]) -> Subset:
        """A fixed rule on these rows. With several classes, the counts are summed over them."""
        targets = self.sample.targets(self.flipped, with_empty=True) if self.sample.is_several else self.targets
        counts = {name: targets[name].counts(cutoff) for name, cutoff in cutoffs.items()}
        first, stakes = next(iter(cutoffs)), self.method.rule.stakes
        points = {name: Point.of(cutoff, counts[name], stakes) for name, cutoff in cutoffs.items()}
        return Subset(
            rows=len(self.sample),
            sizes=self.sizes_at(first, points[first].rates) if first in self.targets else Sizes(0, 0, 0),
            auc=self.mean_auc(),
            point=Point.of(cutoffs[first], Counts(*np.sum(list(counts.values()), axis=0, dtype=float)), stakes),
            classes=points if self.sample.is_several else {},
        )
