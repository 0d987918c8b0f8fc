"""An operating point: which rows are flagged, and how that turns out."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from reportgen.stats.arrays import Bools, Floats
from reportgen.stats.metrics import Counts, Stakes, all_metrics
from reportgen.stats.thresholds import in_precision_of

Kind = Literal["threshold", "none", "all", "answers"]
Direction = Literal[">=", "<="]
ANSWER_CUT = 0.5  # yes/no answers are held as scores of 1 and 0


@dataclass(frozen=True)
class Cutoff:
    """The part of a rule that turns scores into flags."""

    kind: Kind
    threshold: float | None
    direction: Direction

    def flags(self, scores: Floats) -> Bools:
        if self.kind in ("none", "all"):
            return np.full(len(scores), self.kind == "all")
        cut = in_precision_of(scores, ANSWER_CUT if self.threshold is None else self.threshold)
        return scores >= cut if self.direction == ">=" else scores <= cut


@dataclass(frozen=True)
class Point(Cutoff):
    """The counts are sums of weights where there are weights. An undefined metric is None."""

    tp: int | float
    fp: int | float
    fn: int | float
    tn: int | float
    metrics: dict[str, float | None]

    @classmethod
    def of(cls, cutoff: Cutoff, counts: Counts, stakes: Stakes) -> Self:
        tp, fp, fn, tn = (_whole(float(count)) for count in (counts.tp, counts.fp, counts.fn, counts.tn))
        return cls(cutoff.kind, cutoff.threshold, cutoff.direction, tp, fp, fn, tn, all_metrics(counts, stakes))

    @property
    def counts(self) -> Counts:
        return Counts(*map(np.float64, (self.tp, self.fp, self.tp + self.fn, self.fp + self.tn)))

    @property
    def rates(self) -> tuple[float, float]:
        return self.value("recall"), self.value("fpr")

    def value(self, metric: str) -> float:
        """A metric, with NaN where it is undefined."""
        value = self.metrics[metric]
        return np.nan if value is None else value


def _whole(count: float) -> float:
    return int(count) if count.is_integer() else count
