"""How one policy does on some rows: all of them, a fold, a slice or the held-out part."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from reportgen.stats.intervals import EffectiveSizes, Estimate, precision_estimate, share_estimate
from reportgen.stats.metrics import AREAS
from reportgen.stats.objective import Condition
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
    point: Point

    def value(self, name: str) -> float | None:
        """An area, or a metric at the point."""
        if name in AREAS:
            return (self.auc if name == "auc" else self.average_precision).value
        return self.point.metrics[name]

    def estimates(self, bootstrap: Bootstrap) -> dict[str, Estimate]:
        """The main figures of a rule that was fixed beforehand, with Wilson's intervals on the rates."""
        recall = share_estimate(self.value("recall"), self.sizes.positives, bootstrap)
        fpr = share_estimate(self.value("fpr"), self.sizes.negatives, bootstrap)
        caught, false_alarms = (recall.value or 0) * self.sizes.positives, (fpr.value or 0) * self.sizes.negatives
        precision = precision_estimate(self.value("precision"), caught, false_alarms, bootstrap)
        return {"recall": recall, "fpr": fpr, "precision": precision, "auc": self.auc}


@dataclass(frozen=True)
class Performance:
    """By target. Two classes are the case of one target."""

    rows: int
    by_target: dict[str, TargetPerformance]
    pooled: TargetPerformance | None  # of several targets: their summed counts, and their macro-averaged areas

    @property
    def overall(self) -> TargetPerformance:
        """The targets taken together, which of one target is that target."""
        return self.pooled or next(iter(self.by_target.values()))

    @property
    def judgeable(self) -> dict[str, TargetPerformance]:
        """The targets that have both classes here."""
        return {name: target for name, target in self.by_target.items() if target.n_pos and target.n_neg}

    @property
    def has_constant(self) -> bool:
        """Whether some target flags all its rows, or none."""
        return any(target.value("flag_rate") in (0, 1) for target in self.by_target.values())

    @property
    def is_tiny(self) -> bool:
        return self.overall.sizes.smaller < TINY

    def unmet(self, conditions: Iterable[Condition]) -> list[Condition]:
        """Those that any target with rows breaks, as observed."""
        points = [target.point for target in self.by_target.values() if target.n_pos]
        return [
            wanted for wanted in conditions if not all(wanted.gap(point.value(wanted.name)) <= 0 for point in points)
        ]

    def mean(self, name: str) -> float | None:
        """The macro average of an area or a metric, over the targets for which it is defined."""
        values = [value for target in self.by_target.values() if (value := target.value(name)) is not None]
        return sum(values) / len(values) if values else None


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
