"""What each run leaves behind for the next. These shapes are stored, so a change to them needs a new format."""

from dataclasses import dataclass, field
from datetime import datetime

from reportgen.deploy.policy import Cutoff
from reportgen.stats.intervals import Estimate
from reportgen.values import Params

FORMAT = 1
FOLLOWED = ("recall", "fpr", "precision")


@dataclass(frozen=True)
class Record:
    format: int
    fingerprint: str  # of the inputs and the config
    started: datetime
    period: str  # the dates that it covered, if it went by dates
    passed: bool  # so that its rule may serve as the baseline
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

    @property
    def day(self) -> str:
        return self.period or self.started.date().isoformat()


@dataclass(frozen=True)
class Past:
    records: list[Record] = field(default_factory=list)  # oldest first
    damaged: list[str] = field(default_factory=list)  # file names
    later: list[str] = field(default_factory=list)  # those in a format that this version does not know

    def before(self, fingerprint: str) -> list[Record]:
        """A rerun sees what its first run saw."""
        records = self.records
        return records[:-1] if records and records[-1].fingerprint == fingerprint else records
