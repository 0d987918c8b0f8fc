"""The results."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from reportgen.config.model import Config
from reportgen.errors import without_folders
from reportgen.lazy import lazy
from reportgen.results.history import Record
from reportgen.results.nouns import Nouns
from reportgen.results.points import Geometry
from reportgen.stats.arrays import Floats, defined
from reportgen.stats.calibration import Calibration
from reportgen.stats.choice import Choice
from reportgen.stats.intervals import Estimate, Sizes
from reportgen.stats.metrics import AREAS
from reportgen.stats.point import Point
from reportgen.stats.resampling import Design
from reportgen.stats.rule import Rule
from reportgen.stats.several import Confusion
from reportgen.stats.thresholds import Trace
from reportgen.values import Params, name_of
from reportgen.wording import series, shortened

Status = Literal["infeasible", "no_better_than_chance", "ok"]
TINY = 10  # fewer rows of a class than this say next to nothing


@dataclass(frozen=True, eq=False)
class Outcome:
    """How one setting tells one class from the rest."""

    n_pos: int
    n_neg: int
    sizes: Sizes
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
    sizes: Sizes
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


class Versus(NamedTuple):
    """A paired test of a setting's AUC against the recommended one's."""

    auc_difference: float
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class Standing:
    """How a setting fares when the whole choice is repeated on resamples."""

    win_rate: float
    is_level: bool  # these rows cannot tell it from the winner
    versus: Versus | None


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
    partial_auc: float
    outcomes: dict[str, Outcome]  # of the positive class or, of several, of each that has rows
    folds: dict[str, Subset]
    several: Several | None
    standing: Standing | None = None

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
        return f"{self.file}: {without_folders(self.cause)}"


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    prominent: bool = True  # it changes how to read the recommendation, so it belongs on page one


@dataclass(frozen=True)
class Outlook:
    """What to expect of the recommended rule on new data."""

    metrics: dict[str, Estimate]
    holds: list[float]  # the chance of each condition
    sizes: Sizes


@dataclass(frozen=True)
class Caution:
    best: Setting  # on these rows
    cautious: Setting | None  # the best that meets the conditions with confidence
    more_rows: int | None  # that it would take to have one


@dataclass(frozen=True)
class Detail:
    """More of the recommended rule."""

    confirmed: Subset | None
    slices: dict[str, dict[str, Subset]]
    calibration: Calibration | None
    shared_units: int  # groups with rows in both parts of a split


class Alternative(NamedTuple):
    """What another rule would have picked."""

    by: str
    setting: Setting
    point: Point


class Similarity(NamedTuple):
    """Distances between the leading settings' curves, best first."""

    names: list[str]
    euclidean: Floats
    manhattan: Floats


@dataclass(frozen=True)
class Effect:
    """One parameter, from its lowest value to its highest."""

    name: str
    settings: list[Setting]
    is_held: bool  # the other parameters stay at the winner's values; if not, each value has its best setting
    spread: float  # of the objective
    is_idle: bool  # it changes next to nothing, whatever the others are


@dataclass(frozen=True)
class Baseline:
    """The rule in use."""

    params: Params
    source: str
    today: Subset | None  # none if today's data lacks its setting
    is_beaten: bool | None  # clearly, by the recommended rule; none if that was not tested


class Judged(NamedTuple):
    """A gate. `passed` is None if it was skipped."""

    condition: str
    measure: str
    value: float | None
    passed: bool | None
    reason: str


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
    design: Design
    classes: tuple[str, ...]
    settings: list[Setting]  # in grid order, then the flipped twins
    ranked: list[Setting]  # best first
    tied: list[Setting]  # as good as the winner on the objective
    skipped: list[Skipped]
    status: Status
    is_plain: bool  # the rows are independent and unweighted
    expected: Outlook | None  # corrected for the choice
    held_out: Outlook | None  # from the confirming rows of a split
    threshold_range: tuple[float, float] | None
    caution: Caution | None
    detail: Detail
    alternatives: list[Alternative]
    similarity: Similarity
    effects: list[Effect]
    period: str  # the dates covered, if the config goes by dates
    fingerprint: str
    earlier: list[Record]
    baseline: Baseline | None
    findings: tuple[Finding, ...] = ()

    @property
    def winner(self) -> Setting:
        """The recommended setting or, when nothing is feasible, the nearest miss."""
        return self.ranked[0]

    @lazy
    def tried(self) -> int:
        return sum(not setting.flipped for setting in self.settings)

    @property
    def chose_threshold(self) -> bool:
        return self.rule.threshold is None and self.winner.point.kind != "answers"

    @property
    def had_a_choice(self) -> bool:
        return len(self.settings) > 1 or self.chose_threshold

    @property
    def nouns(self) -> Nouns:
        return Nouns("positive", "other") if self.winner.several else Nouns.of(*self.classes)

    @property
    def is_weighted(self) -> bool:
        return any(entry.weight is not None for entry in self.config.predictions)

    def mention(self, setting: Setting) -> str:
        """A setting in a sentence: by name or, if that is long, by rank."""
        is_brief = len(setting.name) <= 60 or setting not in self.ranked
        return shortened(setting.name, 120) if is_brief else f"setting #{self.ranked.index(setting) + 1}"

    def mentions(self, settings: Sequence[Setting], most: int = 3) -> str:
        return series([self.mention(each) if at < most else "" for at, each in enumerate(settings)], most, comma="; ")

    @property
    def level(self) -> list[Setting]:
        """The other settings that these rows cannot tell from the winner."""
        return [each for each in self.ranked[1:] if each.standing and each.standing.is_level]


@dataclass(frozen=True, eq=False)
class Study:
    """All that a config asks for: predictions evaluated, points measured, or both."""

    config: Config
    folder: Path  # that its paths are relative to
    evaluation: Evaluation | None
    geometry: Geometry | None
    gates: list[Judged]
    run: Run

    @property
    def passed(self) -> bool:
        is_infeasible = self.evaluation is not None and self.evaluation.status == "infeasible"
        return not is_infeasible and all(gate.passed is not False for gate in self.gates)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.evaluation.findings if self.evaluation else ()
