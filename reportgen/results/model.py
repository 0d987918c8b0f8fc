"""The results."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from reportgen.config.model import Config
from reportgen.results.nouns import Nouns
from reportgen.stats.arrays import defined
from reportgen.stats.choice import Choice
from reportgen.stats.metrics import AREAS
from reportgen.stats.point import Point
from reportgen.stats.rule import Rule
from reportgen.stats.several import Confusion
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
    two_scores: bool  # no more than two distinct scores
    trace: Trace | None  # only where there is a page to draw it on

    @property
    def best(self) -> Point | None:
        return None if self.choice.shortfall else self.choice.point


@dataclass(frozen=True)
class Subset:
    """A fixed rule on some of the rows."""

    n_pos: int
    n_neg: int
    auc: Estimate
    point: Point


@dataclass(frozen=True, eq=False)
class Several:
    """What only a setting with more than two classes has."""

    classes: tuple[str, ...]
    auc_weighted: Estimate
    auc_hand_till: Estimate
    confusion: Confusion

    @property
    def accuracy(self) -> float:
        actual, predicted, counts = self.confusion
        return float(counts[actual == predicted].sum() / counts.sum())


@dataclass(frozen=True, eq=False)
class Setting:
    params: Params
    column: str  # names a setting that has no parameters
    flipped: bool
    n_dropped: int
    z: float  # of the chance test
    auc: Estimate
    average_precision: Estimate
    outcomes: dict[str, Outcome]  # of the positive class or, of several, of each that has rows
    folds: dict[str, Subset]
    several: Several | None

    @property
    def name(self) -> str:
        return (name_of(self.params) or self.column) + (" (flipped)" if self.flipped else "")

    @property
    def outcome(self) -> Outcome:
        """The only one, where there are two classes."""
        return next(iter(self.outcomes.values()))

    @property
    def point(self) -> Point:
        """The best point, or the nearest miss, where there are two classes."""
        return self.outcome.choice.point

    @property
    def rows(self) -> int:
        return self.outcome.n_pos + self.outcome.n_neg

    @property
    def shortfall(self) -> float:
        return sum(outcome.choice.shortfall for outcome in self.outcomes.values())

    def value(self, name: str) -> float | None:
        """An area or a metric at the best point, as a mean over the classes."""
        if name in AREAS:
            return (self.auc if name == "auc" else self.average_precision).value
        return defined(sum(each.choice.point.value(name) for each in self.outcomes.values()) / len(self.outcomes))

    @property
    def mean_fold_auc(self) -> float | None:
        aucs = [fold.auc.value for fold in self.folds.values() if fold.auc.value is not None]
        return sum(aucs) / len(aucs) if aucs else None

    @property
    def weakest_first(self) -> list[str]:
        return sorted(
            self.outcomes, key=lambda name: (-self.outcomes[name].choice.shortfall, self.outcomes[name].auc.value)
        )

    @property
    def drawn_classes(self) -> list[str]:
        """Nobody can read a hundred figures, so past a dozen only the weakest get one."""
        return self.weakest_first[: 12 if len(self.outcomes) <= 12 else 6]


@dataclass(frozen=True)
class Skipped:
    params: Params
    place: str
    cause: str
    fix: str
    broken: bool  # and not merely unfinished or superseded

    @property
    def file(self) -> str:
        """Without its folders, which may be private."""
        return self.place.rpartition("/")[2]

    @property
    def reason(self) -> str:
        return f"{self.file}: {self.cause}"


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
    skipped: list[Skipped]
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

    @property
    def nouns(self) -> Nouns:
        return Nouns("positive", "other") if self.winner.several else Nouns.of(*self.classes)

    @property
    def is_weighted(self) -> bool:
        return any(entry.weight is not None for entry in self.config.predictions)
