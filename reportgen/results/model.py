"""What is known of a whole sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from reportgen.arrays import Floats
from reportgen.config.model import Config
from reportgen.lazy import lazy
from reportgen.results.history import Record
from reportgen.results.nouns import Nouns
from reportgen.results.points import Geometry
from reportgen.results.provenance import Finding, RunInfo, Skipped
from reportgen.results.setting import Setting, Subset
from reportgen.stats.calibration import Calibration
from reportgen.stats.intervals import EffectiveSizes, Estimate
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.stats.resampling import Bootstrap
from reportgen.values import Params
from reportgen.wording import series, shortened

Status = Literal["infeasible", "no_better_than_chance", "ok"]


@dataclass(frozen=True)
class ExpectedPerformance:
    """What to expect of the recommended rule on new data."""

    metrics: dict[str, Estimate]
    holds: list[float]  # the chance of each condition
    sizes: EffectiveSizes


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


@dataclass(frozen=True, eq=False)
class Evaluation:
    config: Config
    objective: Objective
    bootstrap: Bootstrap
    classes: tuple[str, ...]
    settings: list[Setting]  # in grid order, then the flipped twins
    ranked: list[Setting]  # best first
    tied: list[Setting]  # as good as the winner on the objective
    skipped: list[Skipped]
    status: Status
    is_iid: bool  # the rows are independent and unweighted
    expected: ExpectedPerformance | None  # corrected for the choice
    held_out: ExpectedPerformance | None  # from the confirming rows of a split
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

    @property
    def outlook(self) -> ExpectedPerformance | None:
        """The one to lead with: held-out rows need no correction."""
        return self.held_out or self.expected

    @lazy
    def tried(self) -> int:
        return sum(not setting.flipped for setting in self.settings)

    @property
    def chose_threshold(self) -> bool:
        return not self.objective.fixed and self.winner.point.kind != "answers"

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
        return [each for each in self.ranked[1:] if each.standing and each.standing.indistinguishable]


@dataclass(frozen=True, eq=False)
class Study:
    """All that a config asks for: predictions evaluated, points measured, or both."""

    config: Config
    folder: Path  # that its paths are relative to
    evaluation: Evaluation | None
    geometry: Geometry | None
    gates: list[Judged]
    run: RunInfo

    @property
    def passed(self) -> bool:
        is_infeasible = self.evaluation is not None and self.evaluation.status == "infeasible"
        return not is_infeasible and all(gate.passed is not False for gate in self.gates)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.evaluation.findings if self.evaluation else ()
