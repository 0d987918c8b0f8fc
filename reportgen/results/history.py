"""What each run leaves behind for the next. Users store records, so they may only gain fields, with defaults."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from reportgen.deploy.policy import Cutoff
from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import FLIPPED
from reportgen.stats.intervals import Estimate
from reportgen.values import Params, plain_params

FORMAT = 1
FOLLOWED = ("recall", "fpr", "precision")


@dataclass(frozen=True)
class Topic:
    """What a run measured. Runs on different topics share no trend."""

    labels: list[str]  # the column of each model
    positive: str  # empty with several classes
    scores: list[str]  # of each model, as the config names them
    by: str
    policy: str = ""  # empty for plain thresholds

    def matches(self, other: "Topic") -> bool:
        """Models may come and go."""
        is_same_data = set(self.labels) & set(other.labels) and set(self.scores) & set(other.scores)
        return bool(is_same_data) and (self.positive, self.by, self.policy) == (other.positive, other.by, other.policy)


@dataclass(frozen=True)
class Record:
    """The figures are of that run's best new rule, whatever was decided."""

    format: int
    fingerprint: str  # of the inputs, the config and the outcome
    started: datetime
    period: str  # the dates that it covered, if it went by dates
    passed: bool
    status: str
    name: str
    params: Params
    cutoffs: dict[str, Cutoff]  # by class; none if nothing was feasible
    settings: int
    rows: int
    auc: Estimate
    threshold: Estimate  # with its range over the resamples; none with several classes
    metrics: dict[str, Estimate]
    baseline: dict[str, float | None]  # the same metrics for the rule in use
    action: str | None = None
    reasons: list[str] = field(default_factory=list)
    topic: Topic | None = None  # a record that does not say joins every trend
    failed_gates: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, evaluation: Evaluation, topic: Topic, fingerprint: str, started: datetime) -> Self:
        winner, decision = evaluation.winner, evaluation.decision
        cutoffs = {} if winner.shortfall else winner.policy.cutoffs
        followed = dict.fromkeys([*FOLLOWED, *evaluation.objective.headline_metrics])
        return cls(
            format=FORMAT,
            fingerprint=fingerprint,
            started=started,
            period=evaluation.period,
            passed=decision.exit_code == 0,
            status=evaluation.status,
            name=evaluation.names.setting(winner.id),
            params=plain_params(winner.id.params),
            cutoffs=cutoffs,
            settings=evaluation.n_settings,
            rows=winner.performance.rows,
            auc=winner.auc,
            threshold=Estimate(
                winner.point.threshold if len(cutoffs) == 1 else None, *evaluation.threshold_range or ()
            ),
            metrics={name: evaluation.expected.metrics[name] for name in followed if cutoffs},
            baseline={name: decision.in_use.performance.mean(name) for name in followed if decision.in_use},
            action=decision.action,
            reasons=list(decision.reasons),
            topic=topic,
            failed_gates=[result.gate.text for result in decision.gates if not result.passed],
        )

    @property
    def is_flipped(self) -> bool:
        return self.name.endswith(FLIPPED)

    @property
    def day(self) -> str:
        return self.period or self.started.date().isoformat()


@dataclass(frozen=True)
class Past:
    records: list[Record] = field(default_factory=list)  # oldest first
    damaged: list[str] = field(default_factory=list)  # file names
    later: list[str] = field(default_factory=list)  # those in a format that this version does not know

    def is_repeated_by(self, today: Record) -> bool:
        return bool(self.records) and self.records[-1].fingerprint == today.fingerprint

    def before(self, today: Record) -> list[Record]:
        """An immediate rerun sees what its first run saw."""
        return self.records[:-1] if self.is_repeated_by(today) else self.records

    def trend(self, today: Record) -> list[Record]:
        """The earlier runs on today's topic, and then today's."""
        topic = today.topic
        return [*(run for run in self.before(today) if not (run.topic and topic) or run.topic.matches(topic)), today]
