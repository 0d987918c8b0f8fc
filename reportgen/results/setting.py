"""What is known of one setting."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.deploy.policy import Policy
from reportgen.lazy import lazy
from reportgen.results.performance import Performance
from reportgen.results.provenance import Provenance
from reportgen.stats.intervals import Estimate
from reportgen.stats.multiclass import Confusion
from reportgen.stats.objective import Condition
from reportgen.stats.point import Point
from reportgen.values import StoredParams, is_number, params_key, setting_name

FLIPPED = " (flipped)"  # ends a twin's name; stored history records tell a twin by it


@dataclass(frozen=True, eq=False)
class SettingId:
    """Equal where the parameters mean the same and the scores are read the same way up."""

    params: StoredParams
    score_name: str  # names a setting that has no parameters
    flipped: bool = False  # it is the twin of one that does worse than chance

    @lazy
    def _key(self) -> Hashable:
        return params_key(self.params), self.flipped

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SettingId) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def name(self) -> str:
        """In full, for messages about the input. A report has its own `Names`."""
        return (setting_name(self.params) or self.score_name) + self.suffix

    @property
    def suffix(self) -> str:
        return FLIPPED if self.flipped else ""


class PairedTest(NamedTuple):
    """DeLong's test of a setting's AUC against the recommended one's, and its p after Holm's adjustment."""

    auc_difference: float
    p: float
    p_adjusted: float


class Standing(NamedTuple):
    """How a setting compares with the recommended one. What was not worked out is None."""

    rank: int
    win_rate: float | None  # when the whole choice is repeated on resamples
    could_trail_by: float | None  # on the objective; only if these rows cannot tell it from the recommended one
    paired_test: PairedTest | None


@dataclass(frozen=True, eq=False)
class MulticlassSummary:
    """What only a setting with several classes or labels has."""

    auc_weighted: Estimate
    auc_micro: Estimate
    auc_hand_till: Estimate | None  # these two need classes that exclude each other
    confusion: Confusion | None


@dataclass(frozen=True, eq=False)
class Setting:
    """On the rows that the choice is made on."""

    id: SettingId
    provenance: Provenance
    policy: Policy  # its best or, if the conditions cannot be met, its nearest miss
    performance: Performance  # of that policy, on the targets that have rows
    shortfalls: dict[str, float]  # of the parts that cannot meet them
    ties: int  # the other thresholds that were just as good
    z: float  # of the test against chance
    partial_auc: float
    has_two_scores: bool  # no more than two distinct scores
    is_iid: bool
    is_weighted: bool
    folds: dict[str, Performance]
    multiclass: MulticlassSummary | None
    own_points: dict[str, Point]  # under `top`: where each class would stand with a threshold of its own
    eer_thresholds: dict[str, float | None]
    attributes: dict[str, float]
    excesses: list[tuple[Condition, float]]  # the limits that they break, each with by how much

    @property
    def point(self) -> Point:
        return self.performance.overall.point

    @property
    def auc(self) -> Estimate:
        return self.performance.overall.auc

    @property
    def shortfall(self) -> float:
        return sum(self.shortfalls.values()) + sum(excess for _, excess in self.excesses)

    def curve_point(self, target: str) -> Point:
        """A target's best point on its own curve."""
        return self.own_points.get(target) or self.performance.by_target[target].point

    def number(self, name: str) -> float | None:
        """An attribute, or else a numeric parameter."""
        value = self.attributes.get(name, self.id.params.get(name))
        return float(value) if is_number(value) else None

    @property
    def levels(self) -> tuple[str, ...]:
        """If its scores are ordered words."""
        return self.provenance.transform.levels

    @property
    def has_curve(self) -> bool:
        """Yes/no answers are one point, with no threshold to move."""
        return self.point.kind != "answers"

    @property
    def mean_fold_auc(self) -> float | None:
        aucs = [auc for fold in self.folds.values() if (auc := fold.overall.auc.value) is not None]
        return sum(aucs) / len(aucs) if aucs else None

    @property
    def weakest_first(self) -> list[str]:
        """Its targets by how far they fall short, then by `weakest_by`."""
        targets = self.performance.by_target
        return sorted(targets, key=lambda name: (-self.shortfalls.get(name, 0), targets[name].value(self.weakest_by)))

    @property
    def weakest_by(self) -> str:
        return "recall" if self.policy.is_top else "auc"

    @property
    def weakest(self) -> list[str]:
        """The targets worth a curve of their own. Nobody can read a hundred, so past a dozen only six are."""
        return self.weakest_first[: 12 if len(self.performance.by_target) <= 12 else 6]
