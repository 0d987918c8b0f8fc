"""Ship, keep or hold. It is decided once, and every output only repeats it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from reportgen.config.gates import Gate
from reportgen.deploy.policy import Policy
from reportgen.deploy.rule import Rule
from reportgen.results.performance import ExpectedPerformance, Performance
from reportgen.results.setting import SettingId
from reportgen.stats.objective import Condition

Action = Literal["ship", "keep", "hold"]
Doubt = Literal["no_better_than_chance", "flipped", "age_days", "baseline_missing"]  # about the data
Unfit = Literal["infeasible", "unproven", "not_confirmed", "gate_failed"]  # of the new rule
Unsound = Literal["baseline_gate_failed", "baseline_breaks_condition"]  # of the rule in use
Reason = Doubt | Unfit | Unsound | Literal["clearly_better", "not_clearly_better", "preferred"]


class Workload(NamedTuple):
    """The flags or reviews in each period."""

    metric: str
    target: str | None  # of several: the one that the limit names, or else the busiest
    periods: int
    mean: float
    most: float
    limit: Condition | None
    overruns: int  # the periods that passed the limit


@dataclass(frozen=True, eq=False)
class Assessment:
    """How one rule does: the new one, or the one in use."""

    setting: SettingId
    policy: Policy
    observed: Performance  # on the rows that the choice was made on
    held_out: Performance | None
    slices: dict[str, dict[str, Performance]]  # of the rows in `performance`, by column and value
    # Where they apply, also of those rows:
    plain_costs: dict[str, float] = field(default_factory=dict)  # of treating all cases alike, by how
    workload: list[Workload] = field(default_factory=list)
    classes_given: tuple[float, float] | None = None  # the shares of cases that get no class, and several

    @property
    def performance(self) -> Performance:
        """What it is judged by."""
        return self.held_out or self.observed


class GateResult(NamedTuple):
    gate: Gate
    value: float | None  # of the class that does worst
    in_use: float | None  # the same for the rule in use, if the gate compares them
    is_met: bool
    passed: bool  # scores that are in doubt pass no gate, whatever its value


class Contest(NamedTuple):
    """The new rule against the rule in use."""

    leads: bool  # clearly, on the objective
    is_as_safe: bool  # no less likely to meet the conditions
    detectable_gain: float | None  # on the objective, that these rows would show four times in five
    is_preferred: bool = False  # it has more of what `prefer` asks for, and is not clearly worse by more than it allows

    @property
    def is_won(self) -> bool:
        return self.leads and self.is_as_safe


@dataclass(frozen=True, eq=False)
class Decision:
    action: Action
    reasons: dict[Reason, list[Condition]]  # the weightiest first, each with any conditions that are clearly broken
    gates: list[GateResult]
    new: Assessment  # when nothing is feasible, the nearest miss
    in_use: Assessment | None
    contest: Contest | None  # if the two were compared
    expected: ExpectedPerformance  # of the subject
    rule: Rule | None  # to deploy

    @property
    def subject(self) -> Assessment:
        """The rule that the report is about."""
        return self.in_use if self.in_use and self.action == "keep" else self.new

    @property
    def is_unchanged(self) -> bool:
        """Whether the new rule is the rule in use."""
        old = self.in_use
        return old is not None and (old.setting, old.policy) == (self.new.setting, self.new.policy)

    @property
    def in_use_failed(self) -> bool:
        return not self.reasons.keys().isdisjoint(get_args(Unsound))

    @property
    def is_clearly_beaten(self) -> bool:
        """Whether a fit new rule is clearly better than the rule in use, or meets a condition that it breaks."""
        is_better = self.contest is not None and self.contest.is_won
        is_fit = self.reasons.keys().isdisjoint(get_args(Unfit))
        return is_fit and (is_better or "baseline_breaks_condition" in self.reasons)

    @property
    def exit_code(self) -> int:
        is_well = self.action != "hold" and "infeasible" not in self.reasons
        return 0 if is_well and all(gate.passed for gate in self.gates) else 3
