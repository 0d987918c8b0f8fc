"""What is known of one setting."""

from dataclasses import dataclass
from typing import NamedTuple

from reportgen.arrays import defined
from reportgen.stats.choice import Choice
from reportgen.stats.intervals import EffectiveSizes, Estimate
from reportgen.stats.metrics import AREAS
from reportgen.stats.multiclass import Confusion
from reportgen.stats.point import Point
from reportgen.stats.thresholds import Trace
from reportgen.values import Params, setting_name

TINY = 10  # fewer rows of a class than this say next to nothing


@dataclass(frozen=True, eq=False)
class Outcome:
    """How one setting tells one class from the rest."""

    n_pos: int
    n_neg: int
    sizes: EffectiveSizes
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

    rows: int
    sizes: EffectiveSizes
    auc: Estimate
    point: Point  # of several classes, their summed counts
    classes: dict[str, Point]

    @property
    def points(self) -> list[Point]:
        return list(self.classes.values()) or [self.point]

    def mean(self, metric: str) -> float | None:
        """Over the classes for which it is defined."""
        values = [value for point in self.points if (value := point.metrics[metric]) is not None]
        return sum(values) / len(values) if values else None

    @property
    def is_tiny(self) -> bool:
        return self.sizes.smaller < TINY


class PairedTest(NamedTuple):
    """A paired test of a setting's AUC against the recommended one's."""

    auc_difference: float
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class Standing:
    """How a setting fares when the whole choice is repeated on resamples."""

    win_rate: float
    indistinguishable: bool  # these rows cannot tell it from the winner
    paired_test: PairedTest | None


@dataclass(frozen=True, eq=False)
class MulticlassSummary:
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
    partial_auc: float
    outcomes: dict[str, Outcome]  # of the positive class or, of several, of each that has rows
    folds: dict[str, Subset]
    several: MulticlassSummary | None
    standing: Standing | None = None

    @property
    def name(self) -> str:
        return (setting_name(self.params) or self.column) + (" (flipped)" if self.flipped else "")

    @property
    def outcome(self) -> Outcome:
        """The only one, where there are two classes."""
        return next(iter(self.outcomes.values()))

    @property
    def point(self) -> Point:
        """The best point, or the nearest miss, where there are two classes."""
        return self.outcome.choice.point

    @property
    def points(self) -> dict[str, Point]:
        """The same, by class."""
        return {name: outcome.choice.point for name, outcome in self.outcomes.items()}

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
