"""What the user wants from an operating point: a metric to optimise, subject to conditions."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from reportgen import wording
from reportgen.arrays import Floats
from reportgen.deploy.policy import Cutoff
from reportgen.stats.intervals import EffectiveSizes
from reportgen.stats.margin import Z_GRID, Margin
from reportgen.stats.metrics import AREAS, METRIC, Counts, Metric, MetricParams

TOLERANCE = 1e-12  # values this close are equal

Comparison = Literal[">=", ">", "<=", "<"]
_IN_WORDS = {">=": "at least", ">": "above", "<=": "at most", "<": "below"}


@dataclass(frozen=True)
class Condition:
    name: str
    comparison: Comparison
    bound: float

    def gap(self, values: Any) -> Any:
        """How far the values fall short: zero or less where the condition is met, NaN where undefined."""
        short = self.bound - values if self.comparison[0] == ">" else values - self.bound
        return short + (-TOLERANCE if "=" in self.comparison else TOLERANCE)

    @property
    def allows_no_mistake(self) -> bool:
        return METRIC[self.name].unit == "share" and (self.comparison, self.bound) in ((">=", 1), ("<=", 0))

    def __str__(self) -> str:
        return f"{self.name} {self.comparison} {wording.exact(self.bound)}"

    @property
    def in_words(self) -> str:
        metric = METRIC[self.name]
        bound = wording.percent(self.bound, 8) if metric.unit == "share" else wording.exact(self.bound)
        return f"{metric.label} {_IN_WORDS[self.comparison]} {bound}"


@dataclass(frozen=True)
class Objective:
    by: str = "corner_distance"
    conditions: tuple[Condition, ...] = ()
    metric_params: MetricParams = field(default_factory=MetricParams)
    margin: Margin | None = None
    fixed: Cutoff | None = None  # the only one allowed, if there is no threshold to choose

    @property
    def metric(self) -> Metric:
        """What chooses the threshold. An area can only choose the setting."""
        return METRIC["corner_distance" if self.by in AREAS else self.by]

    @property
    def sign(self) -> int:
        """1 where more of `by` is better, else -1."""
        return 1 if self.by in AREAS else self.metric.sign

    def merit(self, counts: Counts) -> Floats:
        """The metric that chooses the threshold, signed so that more is better."""
        values = self.metric.of(counts, self.metric_params)
        return values if self.metric.sign > 0 else -values

    def observed_gaps(self, counts: Counts) -> list[Floats]:
        """How far each condition is from being met by these very counts."""
        return [condition.gap(METRIC[condition.name].of(counts, self.metric_params)) for condition in self.conditions]

    def gaps(self, counts: Counts) -> list[Floats]:
        """The same or, with a margin, in the worst case that it allows for."""
        if self.margin is None:
            return self.observed_gaps(counts)
        return [gap.max(axis=0) for gap in self.observed_gaps(self.margin.scenarios(counts))]

    def shortfall(self, counts: Counts, gaps: list[Floats], merit: Floats) -> Floats:
        """The sum of these gaps where they are unmet; infinite where a condition or the merit is undefined."""
        total = sum((np.maximum(gap, 0) for gap in gaps), start=merit * 0)
        if self.margin:  # flagging all or nothing holds for sure, and says nothing of the model
            flagged = counts.tp + counts.fp
            total = total + ((flagged == 0) | (flagged == counts.total))
        return np.fmin(total, np.inf)

    def slacks(self, counts: Counts, sizes: EffectiveSizes) -> Floats:
        """For each condition, the largest margin that these counts meet; negative by as much if they break it."""
        slacks = []
        scenarios = self.observed_gaps(Margin(Z_GRID, sizes).scenarios(counts))
        for condition, observed, gaps in zip(self.conditions, self.observed_gaps(counts), scenarios, strict=True):
            is_met = observed <= 0
            if condition.allows_no_mistake and 0 < counts.tp + counts.fp < counts.total:
                slacks.append(-Z_GRID[-1])  # enough new rows will bring one
                continue
            stays = gaps.max(axis=0) <= 0 if is_met else ~(gaps.min(axis=0) <= 0) | np.isnan(observed)
            steps = int(np.logical_and.accumulate(stays).sum())
            slacks.append((1 if is_met else -1) * (Z_GRID[steps - 1] if steps else 0.0))
        return np.array(slacks)

    def standard_errors(self, counts: Counts, sizes: EffectiveSizes) -> Floats:
        """Of each condition's metric, from how its worst case moves with the margin."""
        scenarios = self.observed_gaps(Margin(np.array([0.5, 1.5]), sizes).scenarios(counts))
        return np.array([np.ptp(gaps.max(axis=0)) for gaps in scenarios])
