"""How one policy does on some rows: all of them, a fold, a slice or the held-out part."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from reportgen.arrays import Floats, defined
from reportgen.stats.counts import Agreement, Tally
from reportgen.stats.intervals import EffectiveSizes, Estimate, precision_estimate, share_estimate
from reportgen.stats.margin import Margin
from reportgen.stats.metrics import AREAS, METRIC, OF_THE_MATRIX, is_share
from reportgen.stats.objective import MATRIX, Condition, Objective
from reportgen.stats.point import Point
from reportgen.stats.resampling import Bootstrap

Basis = Literal["held_out", "fixed", "corrected", "observed"]
TINY = 10  # fewer rows of a class than this say next to nothing


@dataclass(frozen=True)
class TargetPerformance:
    """One class against the rest. The areas are undefined unless both have rows."""

    n_pos: int
    n_neg: int
    sizes: EffectiveSizes
    auc: Estimate
    average_precision: Estimate
    eer: Estimate
    point: Point

    def value(self, name: str) -> float | None:
        """An area, or a metric at the point."""
        return self.areas[name].value if name in AREAS else self.point.metrics.get(name)

    @property
    def areas(self) -> dict[str, Estimate]:
        return {"auc": self.auc, "average_precision": self.average_precision, "eer": self.eer}

    def estimates(self, bootstrap: Bootstrap) -> dict[str, Estimate]:
        """The main figures of a rule that was fixed beforehand, with Wilson's intervals on the rates."""
        recall = share_estimate(self.value("recall"), self.sizes.positives, bootstrap)
        fpr = share_estimate(self.value("fpr"), self.sizes.negatives, bootstrap)
        flagged = self.point.tp and self.point.counts.tpr
        caught, false_alarms = flagged * self.sizes.positives, (fpr.value or 0) * self.sizes.negatives
        precision = precision_estimate(self.value("precision"), caught, false_alarms, bootstrap)
        return {"recall": recall, "fpr": fpr, "precision": precision, "auc": self.auc}


class Judged(NamedTuple):
    """A target, or the whole confusion matrix, with the conditions that it must meet."""

    counts: Tally
    sizes: EffectiveSizes
    objective: Objective

    @property
    def slacks(self) -> Floats:
        return self.objective.slacks(self.counts, self.sizes)


@dataclass(frozen=True)
class Performance:
    """By target. Two classes are the case of one target."""

    rows: int
    by_target: dict[str, TargetPerformance]
    pooled: TargetPerformance | None  # of several targets: their summed counts, and their macro-averaged areas
    agreement: Agreement | None = None  # if each case gets one class

    @property
    def overall(self) -> TargetPerformance:
        """The targets taken together, which of one target is that target."""
        return self.pooled or next(iter(self.by_target.values()))

    @property
    def judgeable(self) -> dict[str, TargetPerformance]:
        """The targets that have both classes here."""
        return {name: target for name, target in self.by_target.items() if target.n_pos and target.n_neg}

    def judged(self, objective: Objective) -> dict[str, Judged]:
        """The parts that have conditions to meet, by name."""
        parts: dict[str, tuple[Tally, EffectiveSizes]] = {
            name: (target.point.counts, target.sizes) for name, target in self.judgeable.items()
        }
        if self.agreement:
            parts[MATRIX] = Agreement(*map(np.float64, self.agreement)), self.overall.sizes
        return {name: Judged(*part, own) for name, part in parts.items() if (own := objective.on(name)).conditions}

    def estimates(self, objective: Objective, bootstrap: Bootstrap) -> dict[str, Estimate]:
        """The main figures of a rule that was fixed beforehand, with Wilson's intervals."""
        overall, names = self.overall, objective.headline_metrics
        own = {name: Estimate(self.mean(name)) for name in names}
        if names and (self.agreement or (self.judgeable and not self.pooled)):
            counts = Agreement(*map(np.float64, self.agreement)) if self.agreement else overall.point.counts
            metrics = [METRIC[name] for name in names]
            outcomes = Margin(bootstrap.z, overall.sizes).outcomes(metrics, counts, objective.metric_params)
            for name, ends in zip(names, outcomes, strict=True):
                own[name] = Estimate(self.mean(name), defined(ends.min()), defined(ends.max()))
        return own | ({"auc": overall.auc} if self.agreement else overall.estimates(bootstrap))

    def has_constant(self, objective: Objective) -> bool:
        """Whether some part that has conditions treats all its rows alike."""
        return any(part.counts.is_constant for part in self.judged(objective).values())

    @property
    def is_tiny(self) -> bool:
        return self.overall.sizes.smaller < TINY

    def unmet(self, objective: Objective) -> dict[Condition, list[str]]:
        """The conditions that are broken as observed, each with the parts that break it."""
        broken: dict[Condition, list[str]] = {condition: [] for condition in objective.conditions}
        for name, (counts, _, own) in self.judged(objective).items():
            for condition, gap in zip(own.conditions, own.observed_gaps(counts), strict=True):
                broken[condition] += [] if gap <= 0 else [name]
        return {condition: names for condition, names in broken.items() if names}

    def mean(self, name: str) -> float | None:
        """An area or a metric: of the whole matrix, or else its macro average over the targets where it is defined."""
        if self.agreement and name in OF_THE_MATRIX:
            return self.overall.value(name)
        values = [target.value(name) for target in self.by_target.values()]
        if self.agreement and name not in AREAS and is_share(name) and values.count(None) < len(values):
            values = [target.value(name) or 0 for target in self.judgeable.values()]  # as in `stats.top.class_mean`
        known = [value for value in values if value is not None]
        return sum(known) / len(known) if known else None


@dataclass(frozen=True)
class ExpectedPerformance:
    """What to expect of a rule on new data. Its basis is the first of these that there is:

    rows held out from the choice; rows that a rule fixed beforehand had no say in; the rows that it was chosen on,
    corrected for optimism; the same as observed, which flatters it and so has no intervals.
    """

    basis: Basis
    metrics: dict[str, Estimate]  # and areas; of several targets, their macro averages
    by_target: dict[str, dict[str, Estimate]]  # of those that have rows
    risk: float | None  # that a condition breaks; kept this way round, since a chance near 1 would lose its digits

    @property
    def chance(self) -> float | None:
        """That all the conditions hold, if there are any."""
        return None if self.risk is None else 1 - self.risk
