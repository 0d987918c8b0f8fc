"""What the user wants from an operating point: a metric to optimise, subject to conditions."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from reportgen import wording
from reportgen.arrays import Floats
from reportgen.deploy.policy import Cutoff
from reportgen.stats.counts import Tally
from reportgen.stats.intervals import EffectiveSizes
from reportgen.stats.margin import Z_GRID, Margin
from reportgen.stats.metrics import AREAS, METRIC, OF_THE_MATRIX, Metric, MetricParams, is_share, metric_label, sign_of

TOLERANCE = 1e-12  # values this close are equal
MATRIX = ""  # stands where a class's name would, for the whole confusion matrix

Comparison = Literal[">=", ">", "<=", "<"]
_IN_WORDS = {">=": "at least", ">": "above", "<=": "at most", "<": "below"}


@dataclass(frozen=True)
class Condition:
    name: str  # of a metric, an area or an attribute
    comparison: Comparison
    bound: float
    target: str | None = None  # the one class that it is for

    def gap(self, values: Any) -> Any:
        """How far the values fall short: zero or less where the condition is met, NaN where undefined."""
        short = self.bound - values if self.comparison[0] == ">" else values - self.bound
        return short + (-TOLERANCE if "=" in self.comparison else TOLERANCE)

    @property
    def allows_no_mistake(self) -> bool:
        return METRIC[self.name].unit == "share" and (self.comparison, self.bound) in ((">=", 1), ("<=", 0))

    def __str__(self) -> str:
        return f"{f'{self.target}.' if self.target else ''}{self.name} {self.comparison} {wording.exact(self.bound)}"

    @property
    def in_words(self) -> str:
        label = metric_label(self.name) if self.name in METRIC else self.name
        bound = wording.percent(self.bound, 8) if is_share(self.name) else wording.exact(self.bound)
        return f"{label} {_IN_WORDS[self.comparison]} {bound}" + (f" for {self.target}" if self.target else "")


@dataclass(frozen=True)
class Preference:
    """Among the settings whose objective is `within` so much of the best, the lowest or highest of something."""

    name: str  # of an attribute or a parameter
    end: Literal["lowest", "highest"]
    within: float

    def price(self, value: float | None) -> float:
        """Less is better, and no value is worst."""
        return np.inf if value is None else value if self.end == "lowest" else -value


@dataclass(frozen=True)
class Objective:
    by: str = "corner_distance"
    conditions: tuple[Condition, ...] = ()
    metric_params: MetricParams = field(default_factory=MetricParams)
    margin: Margin | None = None
    fixed: Cutoff | None = None  # the only one allowed, if there is no threshold to choose
    fixed_by_class: dict[str, Cutoff] = field(default_factory=dict)
    fixed_review: Cutoff | None = None
    flipped: bool = False  # the choice is among the flipped twins
    is_review_priced: bool = False
    top: bool | None = False  # each case gets the class with its top score; None until the classes are known
    limits: tuple[Condition, ...] = ()  # on attributes
    prefer: Preference | None = None

    @property
    def usual_by(self) -> str:
        if self.metric_params.review:
            return "cost" if self.is_review_priced else "review_rate"
        return "accuracy" if self.top else "corner_distance"

    @property
    def metric(self) -> Metric:
        """What chooses the threshold. An area can only choose the setting."""
        return METRIC[self.usual_by if self.by in AREAS else self.by]

    @property
    def sign(self) -> int:
        """1 where more of `by` is better, else -1."""
        return sign_of(self.by)

    @property
    def asked(self) -> list[str]:
        """The measures that have a say in the choice."""
        return list(dict.fromkeys([self.by, self.metric.name, *(condition.name for condition in self.conditions)]))

    @property
    def headline_metrics(self) -> list[str]:
        """What a reader follows besides recall, the false alarm rate and precision."""
        wanted = {"cost": self.metric.name == "cost", "accuracy": self.top, "review_rate": self.metric_params.review}
        return [name for name, is_wanted in wanted.items() if is_wanted]

    def is_of_the_matrix(self, name: str) -> bool:
        return bool(self.top) and name in OF_THE_MATRIX

    def applies(self, condition: Condition, target: str) -> bool:
        if self.is_of_the_matrix(condition.name):
            return target == MATRIX
        return target != MATRIX and condition.target in (None, target)

    def on(self, target: str) -> Self:
        """With only what is asked of one target, or of the `MATRIX`."""
        own = tuple(condition for condition in self.conditions if self.applies(condition, target))
        if own == self.conditions and not self.fixed_by_class:
            return self
        return replace(
            self, conditions=own, margin=self.margin if own else None, fixed=self.fixed_by_class.get(target, self.fixed)
        )

    def merit(self, counts: Tally) -> Floats:
        """The metric that chooses the threshold, signed so that more is better."""
        values = self.metric.of(counts, self.metric_params)
        return values if self.metric.sign > 0 else -values

    def observed_gaps(self, counts: Tally) -> list[Floats]:
        """How far each condition is from being met by these very counts."""
        return [condition.gap(METRIC[condition.name].of(counts, self.metric_params)) for condition in self.conditions]

    def gaps(self, counts: Tally) -> list[Floats]:
        """The same or, with a margin, in the worst case that it allows for."""
        if self.margin is None:
            return self.observed_gaps(counts)
        return [gap.max(axis=0) for gap in self.gaps_within(self.margin, counts)]

    def gaps_within(self, margin: Margin, counts: Tally) -> list[Floats]:
        """For each condition, along a new first axis, its gaps in the cases that a margin allows for."""
        outcomes = margin.outcomes([METRIC[wanted.name] for wanted in self.conditions], counts, self.metric_params)
        return [condition.gap(own) for condition, own in zip(self.conditions, outcomes, strict=True)]

    def shortfall(self, counts: Tally, gaps: list[Floats], merit: Floats) -> Floats:
        """The sum of these gaps where they are unmet; infinite where a condition or the merit is undefined."""
        total = sum((np.maximum(gap, 0) for gap in gaps), start=merit * 0)
        if self.margin:  # flagging all or nothing holds for sure, and says nothing of the model
            total = total + counts.is_constant
        return np.fmin(total, np.inf)

    def slacks(self, counts: Tally, sizes: EffectiveSizes) -> Floats:
        """For each condition, the largest margin that these counts meet; negative by as much if they break it."""
        slacks = []
        scenarios = self.gaps_within(Margin(Z_GRID, sizes), counts)
        for condition, observed, gaps in zip(self.conditions, self.observed_gaps(counts), scenarios, strict=True):
            is_met = observed <= 0
            if condition.allows_no_mistake and not counts.is_constant:
                slacks.append(-Z_GRID[-1])  # enough new rows will bring one
                continue
            stays = gaps.max(axis=0) <= 0 if is_met else ~(gaps.min(axis=0) <= 0) | np.isnan(observed)
            steps = int(np.logical_and.accumulate(stays).sum())
            slacks.append((1 if is_met else -1) * (Z_GRID[steps - 1] if steps else 0.0))
        return np.array(slacks)

    def standard_errors(self, counts: Tally, sizes: EffectiveSizes) -> Floats:
        """Of each condition's metric, from how its worst case moves with the margin."""
        scenarios = self.gaps_within(Margin(np.array([0.5, 1.5]), sizes), counts)
        return np.array([np.ptp(gaps.max(axis=0)) for gaps in scenarios])
