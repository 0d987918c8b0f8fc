"""An operating point: which rows are flagged, and how that turns out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.arrays import defined
from reportgen.deploy.policy import Cutoff
from reportgen.stats.counts import Counts
from reportgen.stats.metrics import MetricParams, all_metrics


@dataclass(frozen=True)
class Point(Cutoff):
    """The counts are sums of weights where there are weights. An undefined metric is None."""

    tp: int | float
    fp: int | float
    fn: int | float
    tn: int | float
    reviewed_pos: int | float
    reviewed_neg: int | float
    spent: float
    volume: float | None
    metrics: dict[str, float | None]

    @classmethod
    def of(cls, cutoff: Cutoff, counts: Counts, metric_params: MetricParams) -> Self:
        cells = (counts.tp, counts.fp, counts.fn, counts.tn, counts.reviewed_pos, counts.reviewed_neg)
        tp, fp, fn, tn, reviewed_pos, reviewed_neg = (_whole(float(count)) for count in cells)
        return cls(
            *(cutoff.kind, cutoff.threshold, cutoff.direction),
            *(tp, fp, fn, tn, reviewed_pos, reviewed_neg),
            spent=float(counts.spent),
            volume=defined(counts.volume),
            metrics=all_metrics(counts, metric_params),
            review=cutoff.review,
        )

    @property
    def counts(self) -> Counts:
        positives, negatives = self.tp + self.reviewed_pos + self.fn, self.fp + self.reviewed_neg + self.tn
        rest = (self.reviewed_pos, self.reviewed_neg, self.spent, self.volume or np.nan)
        return Counts(*map(np.float64, (self.tp, self.fp, positives, negatives, *rest)))

    def value(self, metric: str) -> float:
        """A metric, with NaN where it is undefined."""
        value = self.metrics.get(metric)
        return np.nan if value is None else value


def _whole(count: float) -> float:
    return int(count) if count.is_integer() and count < 2**53 else count
