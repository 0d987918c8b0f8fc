"""What is known of a whole sweep."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from reportgen.arrays import Floats
from reportgen.config.model import Config
from reportgen.deploy.rule import Rule
from reportgen.lazy import lazy
from reportgen.results.decision import Assessment, Decision
from reportgen.results.effects import Effects
from reportgen.results.names import Names
from reportgen.results.numbers import Numbers
from reportgen.results.performance import ExpectedPerformance
from reportgen.results.provenance import Input, Skipped, Trial
from reportgen.results.setting import Setting, SettingId, Standing
from reportgen.stats.calibration import Calibration
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.stats.resampling import Bootstrap
from reportgen.stats.thresholds import Trace
from reportgen.values import Params

Status = Literal["infeasible", "no_better_than_chance", "ok"]


class Caution(NamedTuple):
    """What a margin on the conditions gives, and what it costs."""

    best: Setting  # on these rows, with no margin
    cautious: Setting | None  # the best that meets the conditions with `statistics.confidence`
    bias: float  # the standard errors of slack that choosing uses up
    more_rows: int | None  # that it would take for a point to meet the margin or, if none was asked for, to be cautious
    is_challenge: bool  # the margin is what it takes to be as safe as the rule in use


class Alternative(NamedTuple):
    """What another objective would have picked."""

    by: str
    setting: Setting
    point: Point


class Similarity(NamedTuple):
    """Distances between the leading settings' curves, best first."""

    settings: list[SettingId]
    euclidean: Floats
    manhattan: Floats


@dataclass(frozen=True, eq=False)
class Evaluation:
    config: Config
    objective: Objective
    bootstrap: Bootstrap
    inputs: list[Input]
    skipped: list[Skipped]

    settings: dict[SettingId, Setting]  # in grid order, then the flipped twins
    standings: dict[SettingId, Standing]  # best first
    contenders: list[Setting]  # those that may be chosen, best first
    tied: list[Setting]  # those of them as good as the first on the objective
    threshold_range: tuple[float, float] | None  # of the winner's best threshold, over the resamples
    caution: Caution | None
    best: Setting  # of the contenders, on the objective; `prefer` may have put another first

    decision: Decision
    expected: ExpectedPerformance  # of the new rule
    corrected: ExpectedPerformance | None  # the same from the rows that it was chosen on, even if others were held out
    new_rule: Rule | None
    saved_rule: Rule | None  # the rule in use, if it came as a file
    shared_groups: int  # with rows in both parts of a split

    traces: dict[SettingId, dict[str, Trace]]  # by target, and under `top` of the top score; if curves were kept
    calibrations: dict[SettingId, Calibration | None]  # of the two rules' settings, if their scores are probabilities
    alternatives: list[Alternative]
    similarity: Similarity
    effects: Effects
    rules: dict[SettingId, Rule]  # each at its own best, if curves were kept, for the page to offer
    trials: dict[SettingId, Trial]  # of those that were recorded

    @property
    def winner(self) -> Setting:
        """The new rule's setting. It need not be the first ranked."""
        return self.contenders[0]

    @property
    def status(self) -> Status:
        if self.winner.shortfall:
            return "infeasible"
        return "no_better_than_chance" if "no_better_than_chance" in self.decision.reasons else "ok"

    @property
    def subject(self) -> Setting:
        """The setting of the rule that the report is about."""
        return self.settings[self.decision.subject.setting]

    @property
    def baseline_params(self) -> Params | None:
        """As the config names the setting in use, whether or not it was found."""
        if self.saved_rule:
            return self.saved_rule.setting
        return self.config.baseline.params if self.config.baseline else None

    @property
    def is_priced(self) -> bool:
        """Whether the config says anything of costs."""
        return "cost" in self.objective.asked or "costs" in self.config.recommend.model_fields_set

    @lazy
    def names(self) -> Names:
        return Names(setting.params for setting in self.settings if not setting.flipped)

    @lazy
    def numbers(self) -> Numbers:
        gates = (gate.condition for gate in self.config.gates if gate.factor is None)
        return Numbers([*self.objective.conditions, *self.objective.limits, *gates])

    @lazy
    def ranked(self) -> list[Setting]:
        return [self.settings[setting] for setting in self.standings]

    @lazy
    def n_settings(self) -> int:
        return sum(not setting.flipped for setting in self.settings)

    @lazy
    def n_tried(self) -> int:
        """The settings that the choice was among."""
        return sum(not setting.id.flipped for setting in self.contenders)

    @property
    def is_threshold_fixed(self) -> bool:
        objective = self.objective
        return bool(objective.fixed) or objective.fixed_by_class.keys() >= self.winner.performance.by_target.keys()

    @property
    def chose_threshold(self) -> bool:
        objective = self.objective
        chose_review = objective.metric_params.review and not objective.fixed_review
        return self.winner.has_curve and (chose_review or not (self.is_threshold_fixed or objective.top))

    @property
    def had_a_choice(self) -> bool:
        return len(self.contenders) > 1 or self.chose_threshold

    @property
    def indistinguishable(self) -> list[Setting]:
        """The other contenders that these rows cannot tell from the winner."""
        return [setting for setting in self.contenders if self.standings[setting.id].could_trail_by is not None]

    def row_counts(self, rule: Assessment) -> dict[str, int]:
        """Of its setting. Rows are ignored for their label, for no weight, or for being in neither part of a split."""
        provenance, held_out = self.settings[rule.setting].provenance, rule.held_out.rows if rule.held_out else 0
        read, dropped, used = provenance.n_read, provenance.n_dropped, rule.observed.rows + held_out
        return {"read": read, "dropped": dropped, "ignored": read - dropped - used, "used": used, "held_out": held_out}

    @property
    def period(self) -> str:
        """The dates covered, if the config goes by dates."""
        dates = sorted(self.winner.provenance.dates, key=self.winner.provenance.dates.__getitem__)
        return " to ".join(dict.fromkeys(dates[:1] + dates[-1:]))
