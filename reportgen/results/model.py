"""The results."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from reportgen.config.model import Config
from reportgen.stats.choice import Choice
from reportgen.stats.point import Point
from reportgen.stats.rule import Rule
from reportgen.stats.thresholds import Trace
from reportgen.values import Params, name_of

Status = Literal["infeasible", "no_better_than_chance", "ok"]


class Estimate(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    """How one setting tells one class from the rest."""

    n_pos: int
    n_neg: int
    auc: Estimate
    average_precision: Estimate
    choice: Choice
    trace: Trace | None  # only where there is a page to draw it on

    @property
    def best(self) -> Point | None:
        return None if self.choice.shortfall else self.choice.point


@dataclass(frozen=True, eq=False)
class Setting:
    params: Params
    column: str  # names a setting that has no parameters
    flipped: bool
    n_dropped: int
    z: float  # of the chance test
    two_scores: bool  # no more than two distinct scores
    outcome: Outcome

    @property
    def name(self) -> str:
        return (name_of(self.params) or self.column) + (" (flipped)" if self.flipped else "")

    @property
    def point(self) -> Point:
        """The best point, or the nearest miss."""
        return self.outcome.choice.point

    @property
    def shortfall(self) -> float:
        return self.outcome.choice.shortfall

    def value(self, name: str) -> float | None:
        """An area, or a metric at the point."""
        areas = {"auc": self.outcome.auc, "average_precision": self.outcome.average_precision}
        return areas[name].value if name in areas else self.point.metrics[name]


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    prominent: bool = True  # it changes how to read the recommendation, so it belongs on page one


class Input(NamedTuple):
    """A file that was read."""

    path: str
    hash: str
    bytes: int


@dataclass(frozen=True)
class Run:
    """All that may differ between equal runs."""

    started: datetime
    seconds: float
    inputs: list[Input]


@dataclass(frozen=True, eq=False)
class Evaluation:
    config: Config
    rule: Rule
    classes: tuple[str, ...]
    settings: list[Setting]  # in grid order, then the flipped twins
    ranked: list[Setting]  # best first
    tied: list[Setting]  # as good as the winner on the objective
    status: Status
    run: Run
    findings: tuple[Finding, ...] = ()

    @property
    def winner(self) -> Setting:
        """The recommended setting or, when nothing is feasible, the nearest miss."""
        return self.ranked[0]

    @property
    def tried(self) -> int:
        return sum(not setting.flipped for setting in self.settings)
