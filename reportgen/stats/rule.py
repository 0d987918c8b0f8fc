"""What the user wants from an operating point."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from reportgen import wording
from reportgen.stats.arrays import Floats
from reportgen.stats.margin import Margin
from reportgen.stats.metrics import AREAS, METRIC, Counts, Metric, Stakes
from reportgen.stats.point import Point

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

    def __str__(self) -> str:
        return f"{self.name} {self.comparison} {wording.exact(self.bound)}"

    @property
    def in_words(self) -> str:
        metric = METRIC[self.name]
        bound = wording.percent(self.bound, 8) if metric.unit == "share" else wording.exact(self.bound)
        return f"{metric.label} {_IN_WORDS[self.comparison]} {bound}"


@dataclass(frozen=True)
class Rule:
    by: str = "corner_distance"
    conditions: tuple[Condition, ...] = ()
    threshold: float | None = None
    stakes: Stakes = field(default_factory=Stakes)
    margin: Margin | None = None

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
        values = self.metric.of(counts, self.stakes)
        return values if self.metric.sign > 0 else -values

    @property
    def conditions_in_words(self) -> str:
        return wording.series([each.in_words for each in self.conditions])

    def unmet(self, points: Collection[Point]) -> list[str]:
        """In words, the conditions that any of these points breaks."""
        return [
            each.in_words
            for each in self.conditions
            if not all(each.gap(point.value(each.name)) <= 0 for point in points)
        ]

    def bare_gaps(self, counts: Counts) -> list[Floats]:
        """How far each condition is from being met by these very counts."""
        return [each.gap(METRIC[each.name].of(counts, self.stakes)) for each in self.conditions]

    def gaps(self, counts: Counts) -> list[Floats]:
        """The same or, with a margin, in the worst case that it allows for."""
        if self.margin is None:
            return self.bare_gaps(counts)
        return [gap.max(axis=0) for gap in self.bare_gaps(self.margin.worlds(counts))]
